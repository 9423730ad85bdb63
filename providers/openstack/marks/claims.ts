// Which clusters a record names, by any producer's marks or by the tag that cloudreap writes itself.
import { type Claim, STAMP_KEY } from 'cloudreap/plugin';
import type { BaseRecord, Records, Scope } from '../client/records.ts';
import { producers } from '../producers/index.ts';
import { claimOwnership, matchMetadata, matchTagsInDescription } from '../producers/shared/patterns.ts';
import { listLabels } from './facts.ts';

const OWN_TAG = new RegExp(`^${STAMP_KEY}=(.+)$`, 's');
const TAGS = [OWN_TAG, ...producers.flatMap(({ tag }) => tag ?? [])];
const DESCRIPTION_READERS = producers.flatMap(({ readDescription }) => readDescription ?? []);
const CLAIM_READERS = producers.flatMap(({ claims }) => claims ?? []);
const HINT_READERS = producers.flatMap(({ readHints }) => readHints ?? []);
/** A backup copies a volume's description, and an image's is free text, so the other kinds' descriptions are not read. */
const DESCRIBED_KINDS: ReadonlySet<Scope> = new Set([
  'server',
  'network',
  'subnet',
  'subnet-pool',
  'router',
  'port',
  'trunk',
  'floating-ip',
  'security-group',
  'load-balancer',
]);

/** All of a record's marks and name patterns. */
export function readClaims<Kind extends Scope>(kind: Kind, record: Records[Kind]): Claim[] {
  return [
    ...readTags(record.tags),
    ...readKindClaims(kind, record),
    ...readOwnMetadata(record),
    ...(DESCRIBED_KINDS.has(kind) ? readDescription(kind, record) : []),
  ];
}

/** Its tags and description, without name patterns. */
export function readOwnershipTags(kind: Scope, record: BaseRecord): Claim[] {
  return [...readTags(record.tags), ...readDescription(kind, record)];
}

export function readTags(tags: readonly string[] | null | undefined): Claim[] {
  const claims: Claim[] = [];
  for (const tag of tags ?? []) {
    const pattern = TAGS.find((candidate) => candidate.test(tag));
    if (pattern) claims.push(...claimOwnership(pattern.exec(tag)?.[1], `tag ${tag}`));
  }
  return claims;
}

export function readDescription(kind: Scope, { description }: BaseRecord): Claim[] {
  if (!description) return [];
  // Where a cloud refuses our tag, we write it as the description.
  const ownClaims = matchTagsInDescription(description, OWN_TAG);
  for (const read of DESCRIPTION_READERS) {
    const claims = read(description, kind);
    if (claims.length) return [...claims, ...ownClaims];
  }
  return ownClaims;
}

/** The metadata and name patterns that producers use for this kind. */
export function readKindClaims<Kind extends Scope>(kind: Kind, record: Records[Kind]): Claim[] {
  return CLAIM_READERS.flatMap((readers) => readers[kind]?.(record) ?? []);
}

/** The ownership metadata that cloudreap wrote. */
export function readOwnMetadata(record: BaseRecord): Claim[] {
  return matchMetadata(record, STAMP_KEY);
}

/** A hint on a server shows that a cluster runs. Any other hint shows no cluster by itself. */
export function readHints(kind: Scope, record: BaseRecord): Claim[] {
  const labels = listLabels(record);
  const hints = HINT_READERS.flatMap((read) => read(record, labels, kind));
  return hints.map(({ cluster, evidence, isGuess }) => ({
    cluster,
    strength: 'hint',
    evidence,
    ...(kind === 'server' && { probable: true }),
    ...((isGuess || kind !== 'server') && { onlyIfKnown: true }),
  }));
}

/** Whether a bare name is all that says whose the resource is. */
export function isLocal(claims: readonly Claim[]): boolean {
  return claims.length > 0 && claims.every(({ nameKind }) => nameKind === 'local');
}

// This file finds the clusters that a record names, through any producer's tags or cloudreap's own ownership tag.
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
/**
 * Only these kinds' descriptions are evidence. A backup copies its volume's description, and an image's is free text.
 */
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
  'dns-record',
  'share-network',
  'volume-group',
  'volume-transfer',
  'vpn-service',
  'vpn-connection',
  'vpn-endpoint-group',
]);

/** Reads every claim on a record, from its tags, metadata, description and name. */
export function readClaims<Kind extends Scope>(kind: Kind, record: Records[Kind]): Claim[] {
  return [
    ...readTags(record.tags),
    ...readKindClaims(kind, record),
    ...readOwnMetadata(record),
    ...(DESCRIBED_KINDS.has(kind) ? readDescription(kind, record) : []),
  ];
}

/** Reads the claims in a record's tags and description, and ignores name patterns. */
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
  // If a cloud refuses cloudreap's ownership tag, cloudreap writes it as the description.
  const ownClaims = matchTagsInDescription(description, OWN_TAG);
  for (const read of DESCRIPTION_READERS) {
    const claims = read(description, kind);
    if (claims.length) return [...claims, ...ownClaims];
  }
  return ownClaims;
}

/** Reads the claims from the metadata and name patterns that producers use for this kind. */
export function readKindClaims<Kind extends Scope>(kind: Kind, record: Records[Kind]): Claim[] {
  return CLAIM_READERS.flatMap((readers) => readers[kind]?.(record) ?? []);
}

/** Reads the ownership metadata that cloudreap wrote. */
export function readOwnMetadata(record: BaseRecord): Claim[] {
  return matchMetadata(record, STAMP_KEY);
}

/**
 * A hint on a server shows that a cluster is running. On any other kind, it counts only for a cluster already known.
 */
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

/** Whether the only evidence of ownership is a cluster name without its namespace. */
export function isLocal(claims: readonly Claim[]): boolean {
  return claims.length > 0 && claims.every(({ nameKind }) => nameKind === 'local');
}

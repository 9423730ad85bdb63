import { BORROWED_DELETING_PREFIX, type Claim, copyWith, STAMP_KEY } from 'cloudreap/plugin';
import { type ArmRecord, getTag } from '../client/records.ts';
import { producers } from '../producers/index.ts';
import type { TaggedRecord } from '../producers/producer.ts';

const CLUSTER_PREFIXES = producers.flatMap(({ ownershipTagPrefixes = [] }) => ownershipTagPrefixes);
const TAG_READERS = producers.flatMap(({ readTag }) => readTag ?? []);

export interface Ownership {
  claims: Claim[];
  /** For each cluster that only borrows the resource, the tags that name it. */
  shared?: Map<string, Record<string, string>>;
}

/** Reads the ownership tags and `shared` tags of a resource. `clusterId` is the cluster that the command names. */
export function readOwnership(record: TaggedRecord, clusterId?: string): Ownership {
  const { tags } = record;
  const found: { key: string; claim: Claim }[] = [];
  const shared = new Map<string, Record<string, string>>();
  for (const [key, value] of Object.entries(tags)) {
    const lower = key.toLowerCase();
    const evidence = `tag ${key}=${value}`;
    const addClaim = (claim: Omit<Claim, 'evidence'>): void => {
      found.push({ key, claim: copyWith(claim, { evidence }) });
    };
    const addSharedTag = (cluster: string): void => {
      if (cluster) shared.set(cluster, { ...shared.get(cluster), [key]: value });
    };
    const prefix = CLUSTER_PREFIXES.find((candidate) => lower.startsWith(candidate));
    if (prefix) {
      const cluster = readCluster(key, prefix, clusterId);
      if (value === 'owned') addClaim({ cluster, strength: 'mark', nameKind: 'id' });
      else if (value === 'shared') addSharedTag(cluster);
      else addClaim({ cluster, strength: 'hint', onlyIfKnown: true });
    } else if (lower.startsWith(BORROWED_DELETING_PREFIX)) {
      addSharedTag(readCluster(key, BORROWED_DELETING_PREFIX, clusterId));
    } else if (lower === STAMP_KEY) {
      addClaim({ cluster: value, strength: 'mark', nameKind: 'id' });
    } else {
      for (const readTag of TAG_READERS) {
        const claim = readTag(lower, value, record);
        if (claim) addClaim(claim);
      }
    }
  }
  // A `shared` tag overrides an `owned` tag for the same cluster. Both are removed together, because otherwise the next
  // scan would believe the `owned` tag.
  const claims: Claim[] = [];
  for (const { key, claim } of found) {
    const sharedTags = shared.get(claim.cluster);
    if (sharedTags) sharedTags[key] = tags[key] ?? '';
    else claims.push(claim);
  }
  return { claims, shared: shared.size ? shared : undefined };
}

/** Azure may change the case of a tag's name, and no producer makes an id with capitals. */
function readCluster(key: string, prefix: string, clusterId: string | undefined): string {
  const cluster = key.slice(prefix.length);
  return cluster === clusterId ? cluster : cluster.toLowerCase();
}

/** Whether the claim comes from the ownership tag that cloudreap itself writes during a teardown. */
export function isWrittenByCloudreap({ evidence }: Claim): boolean {
  return evidence.toLowerCase().startsWith(`tag ${STAMP_KEY}=`);
}

export function listOwners({ claims }: Pick<Ownership, 'claims'>): string[] {
  return [...new Set(claims.filter(({ strength }) => strength === 'mark').map(({ cluster }) => cluster))];
}

/** Finds the keep tag of Azure's own rg-cleanup tool. */
export function findKeepTag(record: Pick<ArmRecord, 'tags'>): string | undefined {
  return getTag(record, 'do-not-delete') === undefined ? undefined : 'the tag DO-NOT-DELETE';
}

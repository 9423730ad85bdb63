import type { Claim } from '../resource.ts';

/** The tag or metadata key that we write on a resource whose other evidence has to go first. */
export const STAMP_KEY = 'cloudreap-cluster';
export const KEEP_KEY = 'cloudreap-keep';
export const EXPIRES_KEY = 'cloudreap-expires';
/** Unlike an expiry, it only ever postpones. */
export const NOT_BEFORE_KEY = 'cloudreap-not-before';
/** Shows that a teardown by pattern has begun, so that the same command finishes it. */
export const DELETING_KEY = 'cloudreap-deleting';
/** On a borrowed resource, which several clusters may share, that tag's key goes on with the cluster's id. */
export const BORROWED_DELETING_PREFIX = `${DELETING_KEY}.`;

const GENERATED_ID = /^[A-Za-z0-9-]{1,21}-[bcdfghjklmnpqrstvwxz2456789]{5}$/;

/** Whether the OpenShift installer could have made this id. Other ids are valid too. */
export function looksGenerated(id: string): boolean {
  return GENERATED_ID.test(id);
}

/**
 * One name claim for each way to read `name` as `<id>-<rest>` where `rest` fits. An id that does not look generated
 * counts only when it is known, since plenty of things are called `something-master`.
 */
export function claimsByName(name: string, fits: (rest: string) => boolean, evidence = `name ${name}`): Claim[] {
  const claims: Claim[] = [];
  for (let dash = name.indexOf('-', 1); dash !== -1; dash = name.indexOf('-', dash + 1)) {
    if (!fits(name.slice(dash + 1))) continue;
    const cluster = name.slice(0, dash);
    claims.push({ cluster, strength: 'name', evidence, onlyIfKnown: !looksGenerated(cluster) });
  }
  return claims;
}

/** The labels with this key, each as its key and value. Keys ignore case, since Swift and Azure do not preserve it. */
export function labelsUnder(
  labels: readonly string[] | undefined,
  key: string,
): { label: string; name: string; value: string }[] {
  const found = [];
  for (const label of labels ?? []) {
    const equals = label.indexOf('=');
    const name = equals === -1 ? label : label.slice(0, equals);
    const bare = name.trim();
    if (bare.length === key.length && bare.toLowerCase() === key)
      found.push({ label, name, value: label.slice(name.length + 1) });
  }
  return found;
}

/** The teardowns that a borrowed resource's tags tell of. Each `label` is what the cluster's tie has to show. */
export function readDeletingTags(tags: readonly string[]): { tag: string; cluster: string; label: string }[] {
  return tags.flatMap((tag) => {
    const equals = tag.indexOf('=');
    if (equals === -1 || !tag.toLowerCase().startsWith(BORROWED_DELETING_PREFIX)) return [];
    const cluster = tag.slice(BORROWED_DELETING_PREFIX.length, equals);
    return { tag, cluster, label: DELETING_KEY + tag.slice(equals) };
  });
}

/** Turns a tag or metadata map into `Resource.labels`. */
export function labelsOf(pairs: Readonly<Record<string, unknown>> | null | undefined): string[] {
  return Object.entries(pairs ?? {}).map(
    ([key, value]) => `${key}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
}

import type { Claim } from '../claims.ts';

/**
 * The key of the ownership tag that cloudreap writes on a resource before it deletes the other evidence of who owns it.
 */
export const STAMP_KEY = 'cloudreap-cluster';
export const KEEP_KEY = 'cloudreap-keep';
export const EXPIRES_KEY = 'cloudreap-expires';
/** Unlike an expiry tag, this tag can only postpone a deletion, and never makes a cluster due. */
export const NOT_BEFORE_KEY = 'cloudreap-not-before';
/** Records that a teardown by pattern has begun, so that rerunning the same command finishes it. */
export const DELETING_KEY = 'cloudreap-deleting';
/**
 * Several clusters may share a borrowed resource, so there the key of the deleting tag is this prefix followed by the
 * cluster's id.
 */
export const BORROWED_DELETING_PREFIX = `${DELETING_KEY}.`;

const GENERATED_ID = /^[A-Za-z0-9-]{1,21}-[bcdfghjklmnpqrstvwxz2456789]{5}$/;

/** Whether the OpenShift installer could have made this id. Other ids are valid too. */
export function looksGenerated(id: string): boolean {
  return GENERATED_ID.test(id);
}

/**
 * Returns one name claim for each way to split `name` into `<id>-<rest>` such that `fits(rest)` is true. An id that
 * does not look generated counts only if it is known from elsewhere, because many unrelated resources are called
 * `something-master`.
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

/**
 * Returns the labels that have this key, split into name and value. Keys are compared without case, because Swift and
 * Azure do not preserve it.
 */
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

/**
 * Returns the teardowns in progress that are recorded in a borrowed resource's tags. Report each `label` in the
 * `labels` of that cluster's attachment.
 */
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

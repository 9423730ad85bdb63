// The syntax of cluster ids: how to validate one, and how namespaces appear in it.
import { UsageError } from '../../plugin/index.ts';

const MAX_ID_LENGTH = 230;

/** Whether this is a default that controllers write when they are configured with no cluster name. */
export function isDefaultName(name: string): boolean {
  return name === '' || name === 'kubernetes';
}

/** Removes the namespace that OpenShift's controllers put before the id, as in `openshift-machine-api-<id>`. */
export function stripNamespace(name: string): string {
  if (!name.startsWith('openshift-')) return name;
  return name.replace(/^openshift-(?:machine-api|cluster-api-guests)-(?=.)/s, '');
}

/** Whether `id` could be `<namespace>-<name>`. */
export function isNamespacedFormOf(id: string, name: string): boolean {
  return id.endsWith(`-${name}`);
}

/** Lists each suffix of the id that follows a dash. For `team-a-demo`, these are `a-demo` and `demo`. */
export function listNameSuffixes(id: string): string[] {
  return [...id.matchAll(/-(?=.)/gs)].map(({ index }) => id.slice(index + 1));
}

export function isPattern(id: string): boolean {
  return /[*?[]/.test(id);
}

export function isList(id: string): boolean {
  return /[,;|]|\S\s+\S/.test(id);
}

/** Whether a command accepts this as one cluster's id. */
export function isSingleId(id: string): boolean {
  return !isPattern(id) && !isList(id) && validateClusterId(id) === undefined;
}

/**
 * Returns what is wrong with the id, if anything. It refuses ids that could match the wrong resources, and ids that
 * look like the next flag because the value was left out.
 */
export function validateClusterId(id: string, what = 'cluster id'): string | undefined {
  if (id.trim() === '') return `the ${what} is empty`;
  if (isDefaultName(stripNamespace(id)))
    return `"${id}" cannot be used as a ${what}, because it is the default name that the controllers of every cluster use`;
  if (id.startsWith('-'))
    return `the ${what} "${id}" starts with "-", so it looks like a flag. Check that the value was not left out`;
  if (/[\s\p{Cc}]/u.test(id)) return `the ${what} ${JSON.stringify(id)} contains a space or a control character`;
  return id.length > MAX_ID_LENGTH ? `the ${what} is longer than ${MAX_ID_LENGTH} characters` : undefined;
}

export function checkClusterId(id: string, what?: string): string {
  const fault = validateClusterId(id, what);
  if (fault !== undefined) throw new UsageError(fault);
  return id;
}

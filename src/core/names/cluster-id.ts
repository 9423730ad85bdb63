import { UsageError } from '../../plugin/index.ts';

const MAX_ID_LENGTH = 230;

/** Controllers that were given no cluster name write one of these. */
export function namesNobody(name: string): boolean {
  return name === '' || name === 'kubernetes';
}

/** OpenShift's controllers put their namespace before the id. */
export function stripNamespace(name: string): string {
  if (!name.startsWith('openshift-')) return name;
  return name.replace(/^openshift-(?:machine-api|cluster-api-guests)-(?=.)/s, '');
}

/** Whether `id` could be `<namespace>-<name>`. */
export function isNamespacedFormOf(id: string, name: string): boolean {
  return id.endsWith(`-${name}`);
}

/** Every name that `id` ends in. */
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

/** For an id that could match the wrong things, or that is a swallowed flag. */
export function validateClusterId(id: string, what = 'cluster id'): string | undefined {
  if (id.trim() === '') return `the ${what} is empty`;
  if (namesNobody(stripNamespace(id)))
    return `"${id}" is the default name of every cluster's controllers, so it cannot be a ${what}`;
  if (id.startsWith('-')) return `the ${what} "${id}" starts with "-"; is its value missing?`;
  if (/[\s\p{Cc}]/u.test(id)) return `the ${what} ${JSON.stringify(id)} holds a space or a control character`;
  return id.length > MAX_ID_LENGTH ? `the ${what} is longer than ${MAX_ID_LENGTH} characters` : undefined;
}

export function checkClusterId(id: string, what?: string): string {
  const fault = validateClusterId(id, what);
  if (fault !== undefined) throw new UsageError(fault);
  return id;
}

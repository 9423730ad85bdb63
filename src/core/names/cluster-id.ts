import { UsageError } from '../../plugin/index.ts';

const LONGEST_ID = 230;

/** Controllers that were given no cluster name write one of these. */
export function namesNobody(name: string): boolean {
  return name === '' || name === 'kubernetes';
}

/** OpenShift's controllers put their namespace before the id. */
export function plainId(name: string): string {
  return name.replace(/^openshift-(?:machine-api|cluster-api-guests)-(?=.)/s, '');
}

/** Whether `id` could be `<namespace>-<name>`. */
export function endsIn(id: string, name: string): boolean {
  return id.endsWith(`-${name}`);
}

/** Every name that `id` ends in. */
export function endingsOf(id: string): string[] {
  return [...id.matchAll(/-(?=.)/gs)].map(({ index }) => id.slice(index + 1));
}

/** Refuses an id that could match the wrong things, or that is a swallowed flag. */
export function checkClusterId(id: string, what = 'cluster id'): string {
  if (id.trim() === '') throw new UsageError(`the ${what} is empty`);
  if (namesNobody(plainId(id))) {
    throw new UsageError(`"${id}" is the default name of every cluster's controllers, so it cannot be a ${what}`);
  }
  if (id.startsWith('-')) throw new UsageError(`the ${what} "${id}" starts with "-"; is its value missing?`);
  if (/[\s\p{Cc}]/u.test(id)) {
    throw new UsageError(`the ${what} ${JSON.stringify(id)} holds a space or a control character`);
  }
  if (id.length > LONGEST_ID) throw new UsageError(`the ${what} is longer than ${LONGEST_ID} characters`);
  return id;
}

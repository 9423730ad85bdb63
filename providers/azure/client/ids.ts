/** These functions parse resource ids. Azure ignores their letter case, and spells the same id in several ways. */

const GROUP_TYPE = 'microsoft.resources/resourcegroups';
/** Matches the id of a resource that is directly in a group. Most ids are such, and a scan parses each many times. */
const TOP_LEVEL_ID =
  /^\/subscriptions\/[^/]+\/resourcegroups\/[^/]+\/providers\/([^/]+\/(?!providers\/)[^/]+)\/[^/]+$/i;

/** Returns the index of the id's last `providers` segment, or -1. A resource may itself be named "providers". */
function findProviderIndex(segments: readonly string[]): number {
  for (let at = segments.length - 1 - (segments.length % 2); at > 0; at -= 2) {
    if (segments[at]?.toLowerCase() === 'providers') return at;
  }
  return -1;
}

/** Returns the type in lower case, such as `microsoft.network/virtualnetworks/subnets`. */
export function parseType(id: string): string {
  const topLevel = TOP_LEVEL_ID.exec(id)?.[1];
  if (topLevel !== undefined) return topLevel.toLowerCase();
  const segments = id.toLowerCase().split('/');
  const at = findProviderIndex(segments);
  if (at === -1) return segments.length === 5 && segments[3] === 'resourcegroups' ? GROUP_TYPE : '';
  return [segments[at + 1], ...segments.slice(at + 2).filter((_, index) => index % 2 === 0)].join('/');
}

export function parseGroupId(id: string): string | undefined {
  return /^\/subscriptions\/[^/]+\/resourcegroups\/[^/]+/i.exec(id)?.[0];
}

/** Returns the id of the resource that this one is nested in, or undefined if it is directly in a group. */
export function parseParentId(id: string): string | undefined {
  if (TOP_LEVEL_ID.test(id)) return undefined;
  const segments = id.split('/');
  const at = findProviderIndex(segments);
  if (at === -1) return undefined;
  if (segments.length > at + 4) return segments.slice(0, -2).join('/');
  return at > 5 ? segments.slice(0, at).join('/') : undefined;
}

export function parseName(id: string): string {
  return id.slice(id.lastIndexOf('/') + 1);
}

export function isSameId(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && a.toLowerCase() === b?.toLowerCase();
}

/** Lists the id and each scope above it, in lower case, nearest first. */
export function listEnclosingScopes(id: string): string[] {
  const lower = id.toLowerCase();
  const scopes: string[] = [];
  for (let end = lower.length; end > 0; end = lower.lastIndexOf('/', end - 1)) scopes.push(lower.slice(0, end));
  return scopes;
}

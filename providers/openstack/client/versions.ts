import { CloudError, isRecord } from 'cloudreap/plugin';
import type { ServiceSpec } from './services.ts';

export interface Endpoint {
  base: string;
  headers: Record<string, string>;
  microversion?: string;
  /** No version document was found, so the lack of a microversion says nothing about the service's age. */
  versionsUnread?: boolean;
}

/** Reads a version document. Undefined if there is none at that URL. */
export type ReadVersions = (url: string) => Promise<unknown>;

const VERSIONED = /^(?<root>.*\/\/.*)\/(?<version>v\d+(?:\.\d+)?)(?<project>\/[^/]+)?$/;

export function isAtLeast(version: string | undefined, least: string): boolean {
  const [major = 0, minor = 0] = parseVersion(version);
  const [leastMajor = 0, leastMinor = 0] = parseVersion(least);
  return major === leastMajor ? minor >= leastMinor : major > leastMajor;
}

function parseVersion(version = ''): number[] {
  return version.split('.').map(Number);
}

/** Links in a version document are never followed, so a token goes only where the catalog points. */
export async function discover(
  spec: ServiceSpec,
  catalogUrl: string,
  projectId: string,
  read: ReadVersions,
): Promise<Endpoint> {
  const url = catalogUrl.replace(/\/+$/, '');
  if (!spec.version) return { base: url, headers: {} };
  const parts = VERSIONED.exec(url)?.groups;
  const root = parts?.root ?? url;
  const defaultProject = spec.projectInPath ? `/${projectId}` : '';
  const project = parts ? (parts.project ?? '') : defaultProject;
  const listed: Endpoint = { base: `${root}/${parts?.version ?? spec.version}${project}`, headers: {} };
  if (!spec.microversions) return listed;

  // The catalog may name an old API version. The current one is usually served beside it, so that is tried first.
  const { wanted, needed, headers } = spec.microversions;
  const entries = readEntries(await read(`${root}/${spec.version}/`));
  if (findHighestVersion(entries, wanted) === undefined) entries.push(...readEntries(await read(`${root}/`)));
  const highest = findHighestVersion(entries, wanted);
  if (needed !== undefined && !isAtLeast(highest, needed)) {
    const offered = highest === undefined ? 'reports no microversions' : `supports microversions only up to ${highest}`;
    throw new CloudError('fatal', `${root} ${offered}. cloudreap needs ${needed} to read tags, including keep tags`);
  }
  if (highest === undefined) return entries.length ? listed : { ...listed, versionsUnread: true };
  const microversion = isAtLeast(highest, wanted) ? wanted : highest;
  return { base: `${root}/${spec.version}${project}`, headers: headers(microversion), microversion };
}

function readEntries(document: unknown): Record<string, unknown>[] {
  if (!isRecord(document)) return [];
  const { version, versions } = document;
  const entries: unknown[] = [version, isRecord(versions) ? versions.values : versions].flat();
  return entries.filter(isRecord);
}

function findHighestVersion(entries: readonly Record<string, unknown>[], like: string): string | undefined {
  return entries
    .map((entry) => entry.max_version ?? entry.version)
    .find(
      (value): value is string =>
        typeof value === 'string' && /^\d+\.\d+$/.test(value) && parseVersion(value)[0] === parseVersion(like)[0],
    );
}

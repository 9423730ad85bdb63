import { existsSync } from 'node:fs';
import type { Host } from '../host.ts';

/**
 * Whether a credential file exists, for searching the default locations. If the login came with `Host.files`, the disk
 * is ignored, so that two logins are never mixed.
 */
export function findsFile(name: string, host: Host): boolean {
  const path = host.resolvePath(name);
  return host.files ? host.files.has(path) : existsSync(path);
}

// Limits a config that was only found in the current folder. Somebody else may have written it, as in a cloned
// repository, so it must not run code, write files, redirect credentials or widen what a command deletes. The lists name
// what is allowed, so that a new key is refused until somebody has judged it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { KeyPath } from '../files/document.ts';
import type { ProviderEntry } from '../plugin/index.ts';
import type { Problem } from './problems.ts';
import type { ConfigFile, TargetSection } from './schema.ts';

const SAFE_TOP_KEYS = ['version', 'targets', 'keep', 'limits', 'owners', 'prices', 'schedule', 'daemon'];
const SAFE_TARGET_KEYS = ['name', 'provider', 'skip', 'rate', 'concurrency', 'sweep'];
/**
 * OpenStack's login reads these files from the current folder and merges them with the user's own. Together with a
 * target, one of them could send the user's password to any address.
 */
const OPENSTACK_LOGIN_FILES = ['clouds', 'secure', 'clouds-public'].flatMap((stem) =>
  ['yaml', 'yml', 'json'].map((suffix) => `${stem}.${suffix}`),
);

export const TRUST_ADVICE = 'If you trust the file, name it with --config';

export function refuseKey(path: KeyPath): Problem {
  return { path, message: `is not allowed in a config that was only found in the current folder. ${TRUST_ADVICE}` };
}

export function findUnsafeKeys(
  top: ConfigFile,
  targets: readonly TargetSection[],
  providers: readonly ProviderEntry[],
  folder: string,
): Problem[] {
  return [
    ...listOtherKeys(top, SAFE_TOP_KEYS).map((key) => refuseKey([key])),
    // A path could name any of the user's files, and an error would quote its keys.
    ...(typeof top.prices === 'string' ? [refuseKey(['prices'])] : []),
    ...targets.flatMap((target, index) => findUnsafeTargetKeys(target, ['targets', index], providers, folder)),
  ];
}

function findUnsafeTargetKeys(
  target: TargetSection,
  path: KeyPath,
  providers: readonly ProviderEntry[],
  folder: string,
): Problem[] {
  const settings = providers.find(({ name }) => name === target.provider)?.settings ?? [];
  // These settings only choose among what the user's own login already reaches.
  const choices = settings.filter(({ picksPlace, every }) => picksPlace || every).map(({ key }) => key);
  const problems = listOtherKeys(target, [...SAFE_TARGET_KEYS, ...choices]).map((key) => refuseKey([...path, key]));
  if (target.sweep?.prune?.kubeconfigs.length) problems.push(refuseKey([...path, 'sweep', 'prune', 'kubeconfigs']));
  if (target.sweep?.purge) problems.push(refuseKey([...path, 'sweep', 'purge']));

  const loginFiles = target.provider === 'openstack' ? OPENSTACK_LOGIN_FILES : [];
  const loginFile = loginFiles.find((name) => existsSync(join(folder, name)));
  if (loginFile !== undefined) {
    const message = `would log in with ${loginFile}, and both files were only found in the current folder. ${TRUST_ADVICE}`;
    problems.push({ path, message });
  }
  return problems;
}

function listOtherKeys(section: object, allowed: readonly string[]): string[] {
  return Object.entries(section)
    .filter(([key, value]) => value !== undefined && value !== null && !allowed.includes(key))
    .map(([key]) => key);
}

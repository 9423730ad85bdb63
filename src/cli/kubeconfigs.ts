import { findInstallKubeconfig } from '../kubernetes/kubeconfig-files.ts';

/** Lists the kubeconfigs as inputs for `checkResultFiles`, so that no result overwrites one. */
export function listKubeconfigFiles(files: readonly string[]): Record<string, string> {
  return Object.fromEntries([...new Set(files)].map((file) => [`the kubeconfig ${file}`, file]));
}

/** Like `listKubeconfigFiles`, but adds the kubeconfig that a teardown finds beside its metadata.json. */
export function listKubeconfigInputs(given: readonly string[] = [], metadataFile?: string): Record<string, string> {
  const found = findInstallKubeconfig(metadataFile);
  return listKubeconfigFiles(found === undefined ? given : [...given, found]);
}

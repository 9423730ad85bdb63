import { findInstallKubeconfig } from '../kubernetes/kubeconfig-files.ts';

/** For `checkResultFiles`. */
export function listKubeconfigFiles(files: readonly string[]): Record<string, string> {
  return Object.fromEntries([...new Set(files)].map((file) => [`the kubeconfig ${file}`, file]));
}

/** The same for a teardown, which also reads the kubeconfig beside its metadata.json. */
export function listKubeconfigInputs(given: readonly string[] = [], metadataFile?: string): Record<string, string> {
  const found = findInstallKubeconfig(metadataFile);
  return listKubeconfigFiles(found === undefined ? given : [...given, found]);
}

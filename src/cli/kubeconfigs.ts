import type { ReadRoots } from '../operations/prune/plan.ts';
import { findInstallKubeconfig } from '../kubernetes/kubeconfig-files.ts';
import { UsageError } from '../plugin/index.ts';
import type { Context } from './context.ts';

/** For `checkResultFiles`. */
export function kubeconfigFiles(files: readonly string[]): Record<string, string> {
  return Object.fromEntries([...new Set(files)].map((file) => [`the kubeconfig ${file}`, file]));
}

/** The same for a teardown, which also reads the kubeconfig beside its metadata.json. */
export function listKubeconfigInputs(given: readonly string[] = [], metadataFile?: string): Record<string, string> {
  const found = findInstallKubeconfig(metadataFile);
  return kubeconfigFiles(found === undefined ? given : [...given, found]);
}

/** Loads the files before any cloud is asked, so that a bad one changes nothing. With none, it loads no code either. */
export async function withKubeconfigs<Result>(
  context: Context,
  files: readonly string[],
  work: (readRoots: ReadRoots | undefined) => Promise<Result>,
): Promise<Result> {
  if (!files.length) return work(undefined);
  if (files.includes('')) throw new UsageError('--kubeconfig is empty');
  const { KubernetesClient } = await import('../kubernetes/client.ts');
  const { Kubeconfigs } = await import('../kubernetes/roots/kubeconfigs.ts');
  const sources = [...new Set(files)].map((kubeconfig) => ({
    name: kubeconfig,
    open: (signal: AbortSignal) => KubernetesClient.open({ kubeconfig }, context, signal),
  }));
  const kubeconfigs = new Kubeconfigs(sources, context);
  try {
    await kubeconfigs.logIn(context.io.signal);
    return await work(kubeconfigs.readRoots);
  } finally {
    await kubeconfigs.close();
  }
}

// Opens the kubeconfig files of one command. They are loaded before any cloud is asked, so that a bad one changes nothing.
import type { ReadRoots } from '../engine/guards/ports.ts';
import type { Operation, Readers } from '../engine/operation.ts';
import { UsageError } from '../plugin/index.ts';
import type { Runtime } from '../targets/runtime.ts';
import { formatKubeconfigName, type GivenKubeconfig, toChoices } from './kubeconfig-choice.ts';
import { type KubeconfigFiles, loadKubeconfigFiles } from './kubeconfig-files.ts';

/** Lends an operation the kubeconfigs in the form that it reads. */
export async function withKubernetes<Result>(
  { reads }: Pick<Operation<never>, 'reads'>,
  files: KubeconfigFiles,
  runtime: Runtime,
  signal: AbortSignal,
  work: (readers: Readers) => Promise<Result>,
): Promise<Result> {
  if (reads === 'guards') return work({ kubeconfigs: await loadKubeconfigFiles(files, runtime, signal) });
  return withReferences(files.given ?? [], runtime, signal, (readRoots) => work({ readRoots }));
}

/** With no file, it loads no Kubernetes code either. */
export async function withReferences<Result>(
  given: readonly GivenKubeconfig[],
  runtime: Runtime,
  signal: AbortSignal,
  work: (readRoots: ReadRoots | undefined) => Promise<Result>,
): Promise<Result> {
  const choices = toChoices(given);
  if (!choices.length) return work(undefined);
  if (choices.some(({ kubeconfig }) => kubeconfig === '')) throw new UsageError('--kubeconfig is empty');
  const { KubernetesClient } = await import('./client.ts');
  const { Kubeconfigs } = await import('./roots/kubeconfigs.ts');
  const sources = choices.map((choice) => ({
    name: formatKubeconfigName(choice),
    open: (life: AbortSignal) => KubernetesClient.open(choice, runtime, life),
  }));
  const kubeconfigs = new Kubeconfigs(sources, runtime);
  try {
    await kubeconfigs.logIn(signal);
    return await work(kubeconfigs.readRoots);
  } finally {
    await kubeconfigs.close();
  }
}

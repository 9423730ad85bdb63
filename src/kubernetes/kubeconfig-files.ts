import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Kubeconfig } from '../engine/guards/ports.ts';
import { loadDocument } from '../files/document.ts';
import { resolvePath } from '../files/paths.ts';
import { UsageError } from '../plugin/index.ts';
import type { Runtime } from '../targets/runtime.ts';
import { type GivenKubeconfig, toChoices } from './kubeconfig-choice.ts';

export interface KubeconfigFiles {
  given?: readonly GivenKubeconfig[];
  /** The metadata.json of an install folder, and the cluster in it. */
  install?: { metadataFile: string; cluster: string };
}

/** Where openshift-install leaves the admin kubeconfig. */
export function findInstallKubeconfig(metadataFile: string | undefined): string | undefined {
  const path = metadataFile === undefined ? undefined : join(dirname(metadataFile), 'auth', 'kubeconfig');
  return path !== undefined && existsSync(path) ? path : undefined;
}

/**
 * Loads a teardown's kubeconfigs before any cloud request is sent. If there are none, the Kubernetes code is not even
 * imported.
 */
export async function loadKubeconfigFiles(
  { given = [], install }: KubeconfigFiles,
  runtime: Runtime,
  signal: AbortSignal,
): Promise<Kubeconfig[]> {
  const choices = toChoices(given);
  if (choices.some(({ kubeconfig }) => kubeconfig === '')) throw new UsageError('--kubeconfig is empty');
  const found = findInstallKubeconfig(install?.metadataFile);
  if (!given.length && found === undefined) return [];
  const { loadGivenKubeconfig, toFoundKubeconfig } = await import('./teardown-kubeconfigs.ts');
  const kubeconfigs: Kubeconfig[] = [];
  for (const choice of choices) kubeconfigs.push(await loadGivenKubeconfig(choice, runtime, signal));
  const isAlsoGiven = choices.some(({ kubeconfig }) => resolvePath(kubeconfig, runtime) === found);
  if (!install || found === undefined || isAlsoGiven) return kubeconfigs;
  const source = { name: found, expected: install.cluster, where: 'an install folder, unless --kubeconfig names it' };
  return [...kubeconfigs, toFoundKubeconfig(source, () => loadDocument(found), runtime)];
}

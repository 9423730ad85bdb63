import { join } from 'node:path';
import { openKubernetes, type Setup } from '../endpoint.ts';
import { FileStore } from './file-store.ts';
import { KubernetesStore } from './kubernetes-store.ts';
import { stateDir, type StateStore } from './store.ts';

/** `residentFor` lists a daemon's targets. */
export async function openStore(setup: Setup, residentFor?: readonly string[]): Promise<StateStore> {
  const { kubernetes } = setup.config.state;
  if (!kubernetes) return new FileStore(stateDir(setup));
  return new KubernetesStore(await openKubernetes(kubernetes, setup), kubernetes.leaseDuration, residentFor);
}

/** Undefined for stderr: a pod's files die with it, and its log does not. */
export function journalPath(setup: Setup): string | undefined {
  const { journal, kubernetes } = setup.config.state;
  if (journal !== undefined) return setup.config.resolve(journal);
  return kubernetes ? undefined : join(stateDir(setup), 'journal.jsonl');
}

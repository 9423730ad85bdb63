import { join } from 'node:path';
import { openKubernetes, type Setting } from '../endpoint.ts';
import { FileStore } from './file-store.ts';
import { KubernetesStore } from './kubernetes-store.ts';
import { stateDir, type StateStore } from './store.ts';

/** `residentFor` lists a daemon's targets. */
export async function openStore(setting: Setting, residentFor?: readonly string[]): Promise<StateStore> {
  const { kubernetes } = setting.config.state;
  if (!kubernetes) return new FileStore(stateDir(setting));
  return new KubernetesStore(await openKubernetes(kubernetes, setting), kubernetes.leaseDuration, residentFor);
}

/** Undefined for stderr: a pod's files die with it, and its log does not. */
export function journalPath(setting: Setting): string | undefined {
  const { journal, kubernetes } = setting.config.state;
  if (journal !== undefined) return setting.config.resolve(journal);
  return kubernetes ? undefined : join(stateDir(setting), 'journal.jsonl');
}

import type { Documents } from '../../engine/sweep/ports.ts';
import { stateDir } from '../../journal/location.ts';
import { openKubernetes, type Setup } from '../endpoint.ts';
import { FileStore } from './file-store.ts';
import { KubernetesStore } from './kubernetes-store.ts';

/** The sole right to sweep one target. */
export interface TargetLock {
  documents: Documents;
  /** Aborts when the right is lost. */
  signal: AbortSignal;
  release(): Promise<void>;
}

export interface StateStore {
  /** Gives a sentence that names the holder if the target is someone else's. */
  take(target: string, signal: AbortSignal): Promise<TargetLock | string>;
  /** For a dry run, which takes no lock and writes nothing. */
  peek(target: string, signal: AbortSignal): Documents;
  close(): Promise<void>;
}

/** `residentFor` lists a daemon's targets. */
export async function openStore(setup: Setup, residentFor?: readonly string[]): Promise<StateStore> {
  const { kubernetes } = setup.config.state;
  if (!kubernetes) return new FileStore(stateDir(setup.runtime, setup.config));
  return new KubernetesStore(await openKubernetes(kubernetes, setup), kubernetes.leaseDuration, residentFor);
}

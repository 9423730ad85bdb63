import { isAbsolute, join } from 'node:path';
import type { Documents } from '../../engine/sweep/ports.ts';
import { resolvePath } from '../../files/paths.ts';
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

export function stateDir({ runtime, config }: Setup): string {
  if (config.state.dir !== undefined) return config.resolve(config.state.dir);
  const { XDG_STATE_HOME: home = '' } = runtime.env;
  // The XDG specification says to ignore a relative path.
  return join(isAbsolute(home) ? home : resolvePath('~/.local/state', runtime), 'cloudreap');
}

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

import { resolveStateDir } from '../../journal/location.ts';
import { openKubernetes, type Setup } from '../endpoint.ts';
import { FileStore } from './file-store.ts';
import { KubernetesStore } from './kubernetes-store.ts';
import type { StateStore } from './types.ts';

/** `daemonTargets` lists a daemon's targets. */
export async function openStore(setup: Setup, daemonTargets?: readonly string[]): Promise<StateStore> {
  const { kubernetes } = setup.config.state;
  if (!kubernetes) return new FileStore(resolveStateDir(setup.runtime, setup.config));
  return new KubernetesStore(await openKubernetes(kubernetes, setup), kubernetes.leaseDuration, daemonTargets);
}

/** For a command that only reads the state, and may never need it. A store that cannot be opened fails each read. */
export function openStoreLazily(setup: Setup): Pick<StateStore, 'peek' | 'close'> {
  let opening: Promise<StateStore> | undefined;
  return {
    peek: (target, signal) => ({
      where: (name) => `the ${name} document of ${target}`,
      async read(name): Promise<string | undefined> {
        opening ??= openStore(setup);
        return (await opening).peek(target, signal).read(name);
      },
      write: () => Promise.reject(new Error('only a sweep writes its state')),
    }),
    async close(): Promise<void> {
      await (await opening?.catch(() => undefined))?.close();
    },
  };
}

// The kubeconfigs that a teardown reads.
import type { Referrer } from '../core/ask/answer.ts';
import type { Subject } from '../core/prune/roots.ts';
import type { Kubeconfig } from '../engine/guards/ports.ts';
import type { Document } from '../files/document.ts';
import type { Runtime } from '../targets/runtime.ts';
import { KubernetesClient } from './client.ts';
import { fromKubeconfig, type KubernetesAccess } from './kubeconfig.ts';
import { findAccess } from './login.ts';
import { REFERRER_READERS } from './referrers.ts';
import { ROOT_LISTS, type RootList } from './roots/lists.ts';
import { readRoots, type RootSource } from './roots/read.ts';

const SUBJECTS: readonly Subject[] = ['identity', 'machines', 'infrastructure', 'services', 'data', 'copies'];
const OWN_SUBJECTS: readonly Subject[] = ['identity', 'services', 'data', 'copies'];

/** A cluster's pods and claims say nothing about its own teardown, and a large cluster has many. */
function isOwnList({ subject, kind }: RootList): boolean {
  return subject === 'identity' || kind in REFERRER_READERS || kind === 'CnsVSphereVolumeMigration';
}

/** Each read has a connection of its own, so there is nothing to close. */
export function toKubeconfig(source: RootSource, origin: Kubeconfig['origin'], { secrets }: Runtime): Kubeconfig {
  const read: Kubeconfig['read'] = async (depth, signal) => {
    const referrers: Referrer[] = [];
    const lists = ROOT_LISTS.filter((list) => depth === 'all' || isOwnList(list)).map(
      (list): RootList => ({
        ...list,
        note(object, roots): void {
          list.note?.(object, roots);
          referrers.push(...(REFERRER_READERS[list.kind]?.(object) ?? []));
        },
      }),
    );
    let client: KubernetesClient | undefined;
    const open = async (): Promise<KubernetesClient> => {
      client = await source.open(signal);
      return client;
    };
    try {
      const subjects = depth === 'all' ? SUBJECTS : OWN_SUBJECTS;
      const roots = await readRoots({ ...source, open }, subjects, (text) => secrets.redact(text), signal, lists);
      return { roots, referrers };
    } finally {
      await client?.close();
    }
  };
  return { name: source.name, expected: source.expected, origin, read };
}

/** It logs in now and sends no request, so that a bad file changes nothing. */
export async function loadGivenKubeconfig(file: string, runtime: Runtime, signal: AbortSignal): Promise<Kubeconfig> {
  const access = await findAccess({ kubeconfig: file }, runtime, signal);
  return toKubeconfig({ name: file, open: async () => new KubernetesClient(access, runtime) }, 'given', runtime);
}

/** Nobody has vouched for it, so it may neither run a program nor have a local file sent to its server. */
export function toFoundKubeconfig(
  { name, expected, where }: { name: string; expected: string; where: string },
  load: () => Promise<Document>,
  runtime: Runtime,
): Kubeconfig {
  const logIn = async (signal: AbortSignal): Promise<KubernetesAccess> =>
    fromKubeconfig([{ ...(await load()), path: name }], { isUntrusted: true, foundIn: where, signal });
  const open = async (signal: AbortSignal): Promise<KubernetesClient> =>
    new KubernetesClient(await logIn(signal), runtime);
  return toKubeconfig({ name, expected, open }, 'found', runtime);
}

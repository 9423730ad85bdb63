// The kubeconfigs that a teardown reads.
import type { Subject } from '../core/prune/roots.ts';
import type { Kubeconfig } from '../engine/guards/ports.ts';
import type { Document } from '../files/document.ts';
import type { Runtime } from '../targets/runtime.ts';
import { KubernetesClient } from './client.ts';
import { formatKubeconfigName, type KubeconfigChoice } from './kubeconfig-choice.ts';
import { fromKubeconfig, type KubernetesAccess } from './kubeconfig.ts';
import { findAccess } from './login.ts';
import { REFERRER_READERS } from './referrers.ts';
import { ROOT_LISTS, type RootList } from './roots/lists.ts';
import { IN_TREE_VSPHERE } from './roots/objects.ts';
import { readRoots, type RootSource } from './roots/read.ts';

const SUBJECTS: readonly Subject[] = ['identity', 'machines', 'infrastructure', 'services', 'data', 'copies'];
const OWN_SUBJECTS: readonly Subject[] = ['identity', 'services', 'data', 'copies'];

/** What a teardown lists. deploy/prune/ grants exactly these. */
export const TEARDOWN_LISTS: readonly RootList[] = [
  ...ROOT_LISTS,
  { kind: 'Backup', group: 'velero.io', plural: 'backups', subject: 'copies' },
];

/** A cluster's pods and claims say nothing about its own teardown, and a large cluster has many. */
function isOwnList({ subject, kind }: RootList): boolean {
  return subject === 'identity' || kind in REFERRER_READERS || kind === 'CnsVSphereVolumeMigration';
}

/**
 * Reading another cluster fails if its in-tree vSphere volumes cannot be mapped to ids. The cluster that is being torn
 * down needs no such mapping, because its volumes are matched by their PersistentVolumes' names.
 */
function ignoreInTreeVolumes(list: RootList): RootList {
  const read: RootList['read'] = (object) => {
    const mentions = list.read?.(object);
    return { ...mentions, words: mentions?.words?.filter((word) => word !== IN_TREE_VSPHERE) };
  };
  return { ...list, read };
}

/** Each read has a connection of its own, so there is nothing to close. */
export function toKubeconfig(source: RootSource, origin: Kubeconfig['origin'], { secrets }: Runtime): Kubeconfig {
  const read: Kubeconfig['read'] = async (depth, onReferrer, signal) => {
    const wanted = depth === 'all' ? TEARDOWN_LISTS : TEARDOWN_LISTS.filter(isOwnList).map(ignoreInTreeVolumes);
    const lists = wanted.map(
      (list): RootList => ({
        ...list,
        note(object, roots): void {
          list.note?.(object, roots);
          for (const referrer of REFERRER_READERS[list.kind]?.(object) ?? []) onReferrer(referrer);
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
      return await readRoots({ ...source, open }, subjects, (text) => secrets.redact(text), signal, lists);
    } finally {
      await client?.close();
    }
  };
  return { name: source.name, expected: source.expected, origin, read };
}

/**
 * Loads a kubeconfig that the user named. It logs in now, without a request to the API server, so that a bad file fails
 * before anything changes.
 */
export async function loadGivenKubeconfig(
  choice: KubeconfigChoice,
  runtime: Runtime,
  signal: AbortSignal,
): Promise<Kubeconfig> {
  const access = await findAccess(choice, runtime, signal);
  return toKubeconfig(
    { name: formatKubeconfigName(choice), open: async () => new KubernetesClient(access, runtime) },
    'given',
    runtime,
  );
}

/**
 * Wraps a kubeconfig that cloudreap found by itself. It is untrusted, so it may neither run a program nor have a local
 * file sent to its server.
 */
export function toFoundKubeconfig(
  { name, expected, where, trustsOnlyCa }: { name: string; expected: string; where: string; trustsOnlyCa?: boolean },
  load: () => Promise<Document>,
  runtime: Runtime,
): Kubeconfig {
  const logIn = async (signal: AbortSignal): Promise<KubernetesAccess> =>
    fromKubeconfig([{ ...(await load()), path: name }], { isUntrusted: true, foundIn: where, signal });
  const open = async (signal: AbortSignal): Promise<KubernetesClient> => {
    const access = await logIn(signal);
    return new KubernetesClient({ ...access, tls: { ...access.tls, trustsOnlyCa } }, runtime);
  };
  return toKubeconfig({ name, expected, open }, 'found', runtime);
}

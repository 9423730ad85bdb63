import { z } from 'zod';
import type { Roots, Subject } from '../../core/prune/roots.ts';
import { hasStatus, messageOf, orNothing } from '../../plugin/index.ts';
import type { KubernetesClient } from '../client.ts';
import { discoverPaths } from '../discovery.ts';
import { ROOT_LISTS, type RootList } from './lists.ts';
import { addNames, type NamedObject } from './names.ts';
import { IN_TREE_VSPHERE } from './objects.ts';

const object = z.looseObject({
  metadata: z.looseObject({ name: z.string(), namespace: z.string().optional(), uid: z.string().optional() }),
});

/** An API server to read. If `open` fails, that is reported like any other failed listing. */
export interface RootSource {
  name: string;
  expected?: string;
  open(signal: AbortSignal): Promise<KubernetesClient>;
}

/** Lists everything at cluster scope, with no selector and no resourceVersion, so that nothing is filtered or stale. */
export async function readRoots(
  source: RootSource,
  subjects: readonly Subject[],
  redact: (text: string) => string,
  signal: AbortSignal,
  candidates: readonly RootList[] = ROOT_LISTS,
): Promise<Roots> {
  const { name, expected } = source;
  const empty = {
    nodes: [],
    machines: [],
    clusters: [],
    references: new Map(),
    bindings: new Map(),
    failures: new Map(),
  };
  const roots: Roots = { source: name, expected, ...empty, read: new Set(subjects) };
  const fail = (subject: Subject, error: unknown): void => {
    signal.throwIfAborted();
    roots.read.delete(subject);
    roots.failures.set(subject, redact(messageOf(error)));
  };
  try {
    const client = await source.open(signal);
    const lists = candidates.filter(({ subject }) => subjects.includes(subject));
    const paths = await discoverPaths(client, lists, signal);
    roots.uid = await readClusterUid(client, signal);
    const named: NamedObject[] = [];
    for (const list of lists) {
      const path = paths.get(list);
      if (path === undefined && list.isEssential) recordMissingDefinition(roots, list);
      if (path !== undefined && roots.read.has(list.subject))
        await readList(client, path, list, { roots, named }, signal).catch((error: unknown) =>
          fail(list.subject, error),
        );
    }
    addNames(roots, named);
    if (roots.read.has('services') && !roots.references.has('service default/kubernetes'))
      fail(
        'services',
        new Error(
          'the list of Services does not include default/kubernetes, so it must be filtered and cannot be trusted',
        ),
      );
    const canMap = lists.some((list) => list.kind === 'CnsVSphereVolumeMigration' && paths.has(list));
    if (roots.references.has(IN_TREE_VSPHERE) && !canMap)
      fail(
        'data',
        new Error(
          'the cluster has in-tree vSphere volumes, but no definition of CnsVSphereVolumeMigration with which to identify them',
        ),
      );
  } catch (error) {
    roots.read.clear();
    fail('identity', error);
  }
  return roots;
}

/** A prune never deletes snapshots, so it is not a failure if the snapshot CRDs are missing. */
function recordMissingDefinition(roots: Roots, { subject, kind }: RootList): void {
  roots.read.delete(subject);
  if (subject !== 'copies') roots.failures.set(subject, `the API server has no definition of ${kind}`);
}

/**
 * Returns the uid of the kube-system namespace, which serves as the cluster's id, or undefined if the login may not
 * read it.
 */
export async function readClusterUid(client: KubernetesClient, signal: AbortSignal): Promise<string | undefined> {
  const namespace = z.object({ metadata: z.object({ uid: z.string().optional() }).optional() });
  const found = await client
    .get('/api/v1/namespaces/kube-system', namespace, signal)
    .catch(orNothing((error) => hasStatus(error, 403, 404)));
  return found?.metadata?.uid;
}

/**
 * If the listing restarts, the references found so far are kept, because an extra reference can only prevent a
 * deletion.
 */
async function readList(
  client: KubernetesClient,
  path: string,
  list: RootList,
  { roots, named }: { roots: Roots; named: NamedObject[] },
  signal: AbortSignal,
): Promise<void> {
  const add = ({ references }: Roots, item: z.output<typeof object>): void => {
    const { namespace, name } = item.metadata;
    const label = `${list.kind} ${namespace ? `${namespace}/` : ''}${name}`;
    const { words = [], names } = list.read?.(item) ?? {};
    for (const word of words) if (!references.has(word)) references.set(word, label);
    if (names) named.push({ ...names, object: label });
    list.note?.(item, roots);
  };
  const { resourceVersion } = await client.fold(path, object, () => roots, add, signal);
  if (list.kind === 'Service') roots.resourceVersion = resourceVersion;
}

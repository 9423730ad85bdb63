import { CloudError, hasCode } from 'cloudreap/plugin';
import { parseEmbeddedFault } from './faults.ts';
import type { Call, Soap } from './soap.ts';
import type { Tasks } from './tasks.ts';
import { element, leaf, parseTime, type Xml } from './xml.ts';

const PAGE_SIZE = 100;
const MAX_RESTARTS = 3;

export interface Volume {
  id: string;
  name: string;
  clusters: string[];
  /** The labels of the volume's PersistentVolume and PersistentVolumeClaim. */
  labels: string[];
  /** The names of its PersistentVolumes. */
  volumeNames?: string[];
  /** The types of the clusters that use the volume, such as `VANILLA`. */
  flavors?: string[];
  /** One of the pods that CNS records as using it, as `namespace/name`. */
  pod?: string;
  /** Whether this is a file share that pods mount over the network, and not a disk. */
  isFileVolume?: boolean;
  policyId?: string;
  capacityMb: number;
}

export interface Snapshot {
  id: string;
  volumeId: string;
  name: string;
  createdAt?: string;
}

export function buildCnsCall(method: string, args: string[], signal: AbortSignal): Call {
  return { service: 'volumes', method, on: { type: 'CnsVolumeManager', id: 'cns-volume-manager' }, args, signal };
}

export function buildIdElement(name: string, id: string): string {
  return element(name, leaf('id', id));
}

/** All volumes, or those with these ids. */
export async function readVolumes(soap: Soap, signal: AbortSignal, ids: readonly string[] = []): Promise<Volume[]> {
  const filter = ids.map((id) => buildIdElement('volumeIds', id));
  return readPages('volumes', parseVolume, async (cursor) => {
    const call = buildCnsCall('CnsQueryVolume', [element('filter:CnsQueryFilter', filter, cursor)], signal);
    return (await soap.call(call)).need('returnval');
  });
}

/**
 * Sets one label on the volume's PersistentVolume entity, or removes the label if `value` is undefined. CNS replaces
 * all labels of each entity that it is sent, so the other labels are sent back unchanged. For a block volume, CNS
 * refuses an update with two entities of one type, such as two pods, so each changed entity is sent by itself.
 */
export async function labelVolume(
  { soap, tasks }: { soap: Soap; tasks: Tasks },
  id: string,
  key: string,
  value: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const query = buildCnsCall(
    'CnsQueryVolume',
    [element('filter:CnsQueryFilter', buildIdElement('volumeIds', id))],
    signal,
  );
  const volume = (await soap.call(query)).at('returnval.volumes');
  if (!volume) throw new CloudError('fatal', 'the volume is not listed in Cloud Native Storage (CNS)');
  const metadata = volume.need('metadata');
  const entities = metadata.all('entityMetadata');
  const added = value === undefined ? '' : element('labels', leaf('key', key), leaf('value', value));
  const persistent = entities.find((entity) => entity.textAt('entityType') === 'PERSISTENT_VOLUME');
  const isOurs = (field: Xml): boolean => field.name === 'labels' && field.textAt('key')?.toLowerCase() === key;
  const buildFields = (entity: Xml): string[] =>
    entity.children
      .filter((field) => !isOurs(field))
      .map((field) => toText(field) + (entity === persistent && field.name === 'entityName' ? added : ''));
  const name = volume.textAt('name');
  const cluster = metadata.textAt('containerCluster.clusterId');
  const made = [leaf('entityName', name), added, leaf('clusterId', cluster), leaf('entityType', 'PERSISTENT_VOLUME')];
  const changed = entities.filter((entity) => (added && entity === persistent) || entity.children.some(isOurs));
  for (const fields of [...changed.map(buildFields), ...(persistent || !added ? [] : [made])]) {
    const update = element(
      'metadata',
      metadata.all('containerCluster').map(toText),
      element('entityMetadata:CnsKubernetesEntityMetadata', fields),
      metadata.all('containerClusterArray').map(toText),
    );
    const spec = element('updateSpecs', buildIdElement('volumeId', id), update);
    await tasks.run(buildCnsCall('CnsUpdateVolumeMetadata', [spec], signal));
  }
}

function toText({ name, text, children }: Xml): string {
  return children.length ? element(name, children.map(toText)) : leaf(name, text);
}

/**
 * Reads a volume's creation time, which listings omit. It is undefined for a file volume, which has no backing disk.
 */
export async function readCreationTime(tasks: Tasks, id: string, signal: AbortSignal): Promise<string | undefined> {
  const result = await tasks.run(buildCnsCall('CnsQueryVolumeInfo', [buildIdElement('volumes', id)], signal));
  return parseTime(result?.textAt('volumeResults.volumeInfo.vStorageObject.config.createTime'));
}

export function readSnapshots(tasks: Tasks, signal: AbortSignal): Promise<Snapshot[]> {
  return readPages('entries', parseSnapshot, async (cursor) => {
    const result = await tasks.run(buildCnsCall('CnsQuerySnapshots', [element('snapshotQueryFilter', cursor)], signal));
    // A result that vCenter hides is absent or empty, and must not be mistaken for an empty list of snapshots.
    if (!result?.children.length) throw new CloudError('transient', 'CnsQuerySnapshots: its task has no result');
    return result;
  });
}

/**
 * CNS pages by offset, so a deletion between two pages hides an item. If the total shrinks, the listing starts again.
 */
async function readPages<Item>(
  name: string,
  digest: (item: Xml) => Item[],
  readPage: (cursor: string) => Promise<Xml>,
): Promise<Item[]> {
  let items: Item[] = [];
  let offset = 0;
  let restarts = 0;
  let previousTotal = 0;
  for (;;) {
    const page = await readPage(element('cursor', leaf('offset', offset), leaf('limit', PAGE_SIZE)));
    const total = Number(page.textAt('cursor.totalRecords') ?? 0);
    if (offset && total < previousTotal) {
      if (++restarts > MAX_RESTARTS)
        throw new CloudError('transient', 'the listing kept changing while its pages were being read');
      items = [];
      offset = 0;
      continue;
    }
    const found = page.all(name);
    items.push(...found.flatMap(digest));
    previousTotal = total;
    offset += found.length;
    if (offset >= total) return items;
    if (!found.length) throw new CloudError('transient', `the listing ended after ${offset} of ${total} records`);
  }
}

function parseVolume(volume: Xml): Volume[] {
  const metadata = volume.at('metadata');
  const clusters = ['containerCluster', 'containerClusterArray'].flatMap((name) => metadata?.all(name) ?? []);
  const entities = metadata?.all('entityMetadata') ?? [];
  const labels = entities.flatMap((entity) => entity.all('labels'));
  const named = entities.filter((entity) => entity.textAt('entityType') === 'PERSISTENT_VOLUME');
  const pod = entities.find((entity) => entity.textAt('entityType') === 'POD');
  return [
    {
      id: volume.need('volumeId.id').text,
      name: volume.textAt('name') ?? '',
      clusters: [...new Set(clusters.flatMap((cluster) => cluster.textAt('clusterId') || []))].sort(),
      labels: labels.map((label) => `${label.textAt('key')}=${label.textAt('value') ?? ''}`),
      volumeNames: named.flatMap((entity) => entity.textAt('entityName') ?? []),
      flavors: [...new Set(clusters.flatMap((cluster) => cluster.textAt('clusterFlavor') || []))],
      pod: pod && [pod.textAt('namespace'), pod.textAt('entityName')].filter(Boolean).join('/'),
      isFileVolume: volume.textAt('volumeType') === 'FILE',
      policyId: volume.textAt('storagePolicyId'),
      capacityMb: Number(volume.textAt('backingObjectDetails.capacityInMb') ?? 0),
    },
  ];
}

function parseSnapshot(entry: Xml): Snapshot[] {
  const fault = entry.at('error') && parseEmbeddedFault('CnsQuerySnapshots', entry.at('error'));
  if (hasCode(fault, 'CnsVolumeNotFoundFault', 'CnsSnapshotNotFoundFault')) return [];
  if (fault) throw fault;
  return [
    {
      id: entry.need('snapshot.snapshotId.id').text,
      volumeId: entry.need('snapshot.volumeId.id').text,
      name: entry.textAt('snapshot.description') ?? '',
      createdAt: parseTime(entry.textAt('snapshot.createTime')),
    },
  ];
}

import {
  type Claim,
  copyWith,
  type FreshFacts,
  type Idleness,
  type Inheritance,
  looksGenerated,
  PRUNE_KEY,
  type Purpose,
  type Resource,
  resourceKey,
  STAMP_KEY,
} from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import type { Server, Volume } from '../client/records.ts';
import { isLocal, readClaims, readHints, readKindClaims, readOwnershipTags, readOwnMetadata } from '../marks/claims.ts';
import { readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import { isRootVolumeName, readDisk, readMachineName } from '../marks/machines.ts';
import { findStorageDriver } from '../marks/producers.ts';
import type { Disk } from '../producers/producer.ts';
import type { Cloud } from '../scan/context.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import { findPortsOfMachine, inheritFromPorts } from '../scan/machines.ts';
import { ATTACHED, deleteStaleAttachments, findReservations, listReservations } from './shared/attachments.ts';
import { idleIf, linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { createMetadataLabeller } from './shared/labellers.ts';
import {
  createStorageActions,
  describePersistentVolume,
  describeUse,
  type LastRead,
  listStored,
  showStored,
  type Store,
} from './shared/storage.ts';

interface Data extends LastRead {
  /** This is false if compute is absent or skipped. */
  serversReadable: boolean;
}

const VOLUMES: Store = { scope: 'volume', plural: 'volumes', singular: 'volume' };
const FIRST_DISK = /^\/dev\/(vd|sd|xvd|hd)a$/;

const listAttachments = (server: Server): NonNullable<Server['os-extended-volumes:volumes_attached']> =>
  server['os-extended-volumes:volumes_attached'] ?? [];
const findServersWithVolume = indexBy('server', (server) => listAttachments(server).map(({ id }) => id));

export const volume: OpenStackKind<Data> = {
  name: 'volume',
  service: 'block-storage',
  reportsIdle: true,
  systemTags: /^(attached_mode|readonly|src_backup_id)$/,
  lists: {
    volume: ({ api, cloud, signal }) => listStored<Volume>(api, cloud, VOLUMES, signal),
    attachment: listReservations,
  },
  describe: (listings) => listings.all('volume').map((record) => describe(listings, record)),
  actions: (api, cloud) => ({
    ...createStorageActions<Volume, Data>(api, cloud, VOLUMES, {
      describe: describeFresh,
      release: async (fresh, { serversReadable }, signal) =>
        serversReadable && ATTACHED.test(fresh.status ?? '') && deleteStaleAttachments(api, cloud, fresh, signal),
    }),
    labeller: createMetadataLabeller(api, VOLUMES.plural),
    async stamp({ id }, { cluster, signal }): Promise<void> {
      const call = {
        method: 'POST',
        path: path`/volumes/${id}/metadata`,
        body: { metadata: { [STAMP_KEY]: cluster } },
      };
      await ignoreNotFound(api.call(call, signal));
    },
  }),
};

export async function rereadVolume(cloud: Cloud, id: string, signal: AbortSignal): Promise<FreshFacts<never>[]> {
  const fresh = await showStored<Volume>(cloud.api('block-storage'), VOLUMES, id, signal);
  return fresh ? [describeFresh(fresh)] : [];
}

function describeFresh(record: Volume): FreshFacts<never> {
  const claims = combineClaims(record, [
    ...readKindClaims('volume', record),
    ...readMachineClaims(record, readDisk(record)),
  ]);
  const servers = (record.attachments ?? []).map(({ server_id }) => server_id);
  return readFreshFacts(
    'volume',
    record,
    claims,
    linkFrom('server', servers, 'uses', resourceKey('volume', record.id)),
  );
}

/** Returns the name of the machine that the disk was created for, unless the disk has been renamed since. */
function findMachine(disk: Disk | undefined): string | undefined {
  return disk?.isRenamed ? undefined : disk?.machine;
}

/** Whether a user has renamed this root volume. One that Nova created has no name, which is not a rename. */
function isRenamedRoot(record: Volume, disk: Disk | undefined, server: Server | undefined): boolean {
  const name = record.name ?? '';
  if (disk?.isRoot || disk?.isRenamed) return disk.isRenamed;
  if (name === '' || name === record.id) return false;
  return server ? !isRootVolumeName(name, server.name ?? '') : !readMachineName(name, '').length;
}

/**
 * Whether the volume was restored from a backup. A restore copies the original volume's metadata, and also its name and
 * description unless a new name is given, so those no longer prove ownership.
 */
function isRestored({ metadata }: Volume): boolean {
  return Boolean(metadata?.src_backup_id);
}

function combineClaims(record: Volume, byProducers: readonly Claim[]): Claim[] {
  const weigh = (claim: Claim): Claim =>
    isRestored(record) && !contradictsOwnTag(record, claim) ? downgradeToHint(claim) : claim;
  return [...byProducers.map(weigh), ...readOwnMetadata(record)];
}

/**
 * Whether a CSI driver's metadata has the id of another cluster than cloudreap's own ownership tag does. It may have
 * been set after that tag, so it counts as a second owner even on a restored volume.
 */
function contradictsOwnTag({ metadata }: Volume, { cluster, nameKind }: Claim): boolean {
  const tagged = metadata?.[STAMP_KEY];
  return tagged !== undefined && tagged !== cluster && nameKind === 'controller' && looksGenerated(cluster);
}

/**
 * A user who renames a root volume wants to keep its data, so a renamed volume is only suspected to be the cluster's.
 */
function readMachineClaims({ description }: Volume, disk: Disk | undefined): Claim[] {
  if (disk?.machine === undefined) return [];
  const evidence = `description "${description}"`;
  if (!disk.isRenamed) return readMachineName(disk.machine, evidence);
  return readMachineName(disk.machine, `${evidence}, but it was renamed`).map((claim) => ({
    ...claim,
    strength: 'hint',
  }));
}

function describe(listings: Listings, record: Volume): Resource<Data> {
  const facts = readCommonFacts('volume', record);
  const servers = findServersWithVolume(listings, record.id);
  const attachedTo = [
    ...(record.attachments ?? []).map(({ server_id }) => server_id),
    ...findReservations(listings, record.id).map(({ instance }) => instance),
  ];
  const diesWith = servers.filter((server) =>
    listAttachments(server).some((attached) => attached.id === record.id && attached.delete_on_termination),
  );
  const disk = readDisk(record);
  const machine = findMachine(disk);
  const driver = findStorageDriver('volume', record);
  // After its server is deleted, only cloudreap's ownership tag shows that a nameless volume was a root volume.
  const wasRoot =
    machine === undefined && record.bootable === 'true' && record.metadata?.[STAMP_KEY] !== undefined && !driver;
  const booting = servers.find((server) => bootsFrom(server, record));
  const isRoot = wasRoot || booting !== undefined || disk?.isRoot === true;
  const renamed = isRoot && isRenamedRoot(record, disk, booting);
  const inheritFromServer = (server: Server, evidence: string): Inheritance => ({
    from: [resourceKey('server', server.id)],
    evidence,
    outlives: true,
  });
  const machinePorts = findPortsOfMachine(listings, machine);
  const { ports } = machinePorts;
  // Several producers use the same disk description, but only one gives its ports a cluster name without a namespace.
  const byPort = ports.some((port) => isLocal(readOwnershipTags('port', port))) ? machinePorts.producer : undefined;
  // Several cluster ids can match a machine's name. The tags of the machine and its ports show which one is meant.
  const machineClaims = [
    ...ports.flatMap((port) => readOwnershipTags('port', port)),
    ...servers.filter(({ name }) => name === machine).flatMap((server) => readClaims('server', server)),
  ];
  const isMeant = ({ cluster }: Claim): boolean =>
    !machineClaims.length ||
    machineClaims.some((claim) => claim.nameKind !== 'local' && `-${claim.cluster}`.endsWith(`-${cluster}`));
  const byProducers = [...readKindClaims('volume', record), ...readMachineClaims(record, disk).filter(isMeant)];
  const copied = isRestored(record) ? byProducers : [];
  return copyWith(facts, {
    producer: facts.producer ?? (machine === undefined ? undefined : (byPort ?? disk?.producer)),
    claims: [...combineClaims(record, byProducers), ...readHints('volume', record)],
    userTags: isRestored(record) ? 'copied' : undefined,
    // Nova silently leaves a volume behind if it cannot delete it with the server, so the volume is tagged first.
    inherits: [
      ...diesWith
        .filter((server) => bootsFrom(server, record))
        .map((server) => inheritFromServer(server, 'root volume that is deleted together with')),
      ...servers
        .filter(({ name }) => name === machine)
        .map((server) => inheritFromServer(server, 'created by Cluster API as a disk of')),
      ...(ports.length && !servers.length
        ? [
            inheritFromPorts(
              { ports, isCertain: machinePorts.isCertain && !isRestored(record) },
              'created by Cluster API for the same machine as',
            ),
          ]
        : []),
      ...servers.flatMap((server) => [
        ...copied.map(({ cluster }) => ({
          ...inheritFromServer(server, 'it was restored from a backup with its ownership tag, and is attached to'),
          only: cluster,
        })),
        ...(driver === 'csi'
          ? [copyWith(inheritFromServer(server, 'CSI volume attached to'), { onlySuspects: true })]
          : []),
      ]),
    ],
    links: [
      ...linkFrom('server', attachedTo, 'uses', facts.key),
      ...linkTo('precedes', 'snapshot', [record.snapshot_id]),
      ...linkTo(isRoot ? 'uses' : 'precedes', 'image', [record.volume_image_metadata?.image_id]),
    ],
    needs: requireListings({
      snapshot: true,
      'volume-group': record.group_id,
      'volume-transfer': record.status === 'awaiting-transfer',
      attachment: record.status === 'reserved',
      port: machine !== undefined && !servers.length,
      server: record.status === 'reserved' || attachedTo.some((id) => !listings.get('server', id)),
    }),
    // A user who detaches and renames a root volume wants to keep its data.
    holdsData: !isRoot || (renamed && !booting),
    idle: record.status === 'available' ? 'it is not attached to a server' : undefined,
    idleUnlessUsed: describeIdleness(listings, record, attachedTo),
    // Detaching a volume updates it.
    idleSince: attachedTo.length ? undefined : (facts.changedAt ?? facts.createdAt),
    usage: { diskGb: record.size },
    billing: { diskType: record.volume_type ?? undefined },
    purpose: driver ? describePersistentVolume(record) : describePurpose(record, servers, { machine, isRoot, renamed }),
    data: { serversReadable: listings.has('server') },
  });
}

/** An attachment that names no listed server may be that of a bare-metal host, or of another project's server. */
function describeIdleness(
  listings: Listings,
  { status }: Volume,
  attachedTo: readonly (string | null | undefined)[],
): Idleness | undefined {
  if (!attachedTo.length) return idleIf(status === 'error', 'its status is error, and it is not attached to a server');
  return idleIf(
    attachedTo.every((id) => listings.get('server', id)),
    'it is attached only to a server that is not running',
  );
}

function describePurpose(
  record: Volume,
  [server]: readonly Server[],
  { machine, isRoot, renamed }: { machine?: string; isRoot: boolean; renamed: boolean },
): Purpose | undefined {
  if (isRoot && server) return { type: 'machine-part', partOf: resourceKey('server', server.id), renamed };
  if (!isRoot && machine === undefined) return undefined;
  // Cinder shows a volume as attached for a moment after its server has been deleted. The tag shows that an interrupted
  // prune deleted that server, so the rerun has to finish the job.
  const isLeftByPrune = isRoot && ATTACHED.test(record.status ?? '') && record.metadata?.[PRUNE_KEY] !== undefined;
  return {
    type: isRoot ? 'machine-part' : 'data',
    machines: [machine ?? record.name ?? ''],
    inUse: isLeftByPrune ? undefined : describeUse(record),
    renamed,
  };
}

function downgradeToHint(claim: Claim): Claim {
  return { ...claim, strength: 'hint', evidence: `${claim.evidence}, but it was restored from a backup` };
}

/** Nova does not tell a member which disk is the root. It is the first disk of a server that has no image. */
function bootsFrom(server: Server, { attachments = [] }: Volume): boolean {
  if (server.image) return false;
  const device = attachments.find(({ server_id }) => server_id === server.id)?.device;
  return listAttachments(server).length === 1 || FIRST_DISK.test(device ?? '');
}

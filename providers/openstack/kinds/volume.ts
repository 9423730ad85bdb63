import {
  type Claim,
  type FreshFacts,
  type Inheritance,
  type Purpose,
  type Resource,
  resourceKey,
  STAMP_KEY,
} from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import { unlessMissing } from '../client/errors.ts';
import type { Server, Volume } from '../client/records.ts';
import { CLUSTER_TAG, INSTALLER_DESCRIPTION, isLocal, metadataClaims, tagClaims } from '../marks/claims.ts';
import { factsOf, freshFacts, withFacts } from '../marks/facts.ts';
import { installerNames, machineNames, namesLike } from '../marks/names.ts';
import { otherInstallersHints } from '../marks/other-installers.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import { portsOfMachine, vouchedForBy } from '../scan/machines.ts';
import { ATTACHED, dropDeadAttachments, listReservations, reservationsOf } from './shared/attachments.ts';
import { type Cloud, linksFrom, linksTo, needs, type OpenStackKind } from './shared/kind.ts';
import { metadataLabeller } from './shared/labellers.ts';
import { neutronClaims } from './shared/neutron.ts';
import {
  CINDER_CLUSTER_KEY,
  CINDER_CSI_DESCRIPTION,
  claimPurpose,
  type LastRead,
  listStored,
  showStored,
  type Store,
  storedActions,
  useOf,
} from './shared/storage.ts';

interface Data extends LastRead {
  /** False where compute is absent or skipped. */
  serversReadable: boolean;
}

const VOLUMES: Store = { scope: 'volume', plural: 'volumes', singular: 'volume' };
const MACHINE_DISK = /^(?:Root volume|Additional block device) for (?<machine>\S+)$/;
const IN_TREE_NAME = /^dynamic-pvc-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const INSTALLER_ROOT = /^(master-\d+|bootstrap)$/;
const FIRST_DISK = /^\/dev\/(vd|sd|xvd|hd)a$/;

const attachmentsOf = (server: Server): NonNullable<Server['os-extended-volumes:volumes_attached']> =>
  server['os-extended-volumes:volumes_attached'] ?? [];
const serversWith = indexBy('server', (server) => attachmentsOf(server).map(({ id }) => id));

export const volume: OpenStackKind<Data> = {
  name: 'volume',
  service: 'block-storage',
  reportsIdle: true,
  lists: {
    volume: ({ api, cloud, signal }) => listStored<Volume>(api, cloud, VOLUMES, signal),
    attachment: listReservations,
  },
  *describe(listings) {
    for (const record of listings.all('volume')) yield describe(listings, record);
  },
  actions: (api, cloud) => ({
    ...storedActions<Volume, Data>(api, cloud, VOLUMES, {
      describe: freshly,
      release: async (fresh, { serversReadable }, signal) =>
        serversReadable && ATTACHED.test(fresh.status ?? '') && dropDeadAttachments(api, cloud, fresh, signal),
    }),
    labeller: metadataLabeller(api, VOLUMES.plural),
    async stamp({ id }, { cluster, signal }): Promise<void> {
      const call = {
        method: 'POST',
        path: path`/volumes/${id}/metadata`,
        body: { metadata: { [STAMP_KEY]: cluster } },
      };
      await unlessMissing(api.call(call, signal));
    },
  }),
};

export async function rereadVolume(cloud: Cloud, id: string, signal: AbortSignal): Promise<FreshFacts<never>[]> {
  const fresh = await showStored<Volume>(cloud.api('block-storage'), VOLUMES, id, signal);
  return fresh ? [freshly(fresh)] : [];
}

function freshly(record: Volume): FreshFacts<never> {
  const claims = claimsOn(record, producersClaims(record));
  const servers = (record.attachments ?? []).map(({ server_id }) => server_id);
  return freshFacts('volume', record, claims, linksFrom('server', servers, 'uses', resourceKey('volume', record.id)));
}

/** The machine that Cluster API or the machine API made it for. */
function diskOf(record: Volume): { machine?: string } {
  const disk = MACHINE_DISK.exec(record.description ?? '')?.groups;
  return disk && record.name?.startsWith(`${disk.machine}-`) && findSetAsideRoot(record) === undefined ? disk : {};
}

/** The machine whose root volume it was made as, whatever its name is now. */
function rootOf({ description }: Volume): string | undefined {
  return /^Root volume for (\S+)$/.exec(description ?? '')?.[1];
}

/** The same machine, if the volume no longer has the name that it was made with. */
function findSetAsideRoot(record: Volume): string | undefined {
  const machine = rootOf(record);
  return record.name === `${machine}-root` ? undefined : machine;
}

/** Nova gives a root volume no name, Cluster API `<machine>-root`, and older producers the name of the machine. */
function isRenamedRoot(record: Volume, server: Server | undefined): boolean {
  const name = record.name ?? '';
  if (rootOf(record) !== undefined) return findSetAsideRoot(record) !== undefined;
  if (record.description === INSTALLER_DESCRIPTION) return !installerNames(record, INSTALLER_ROOT).length;
  if (name === '' || name === record.id) return false;
  return server ? name !== server.name && name !== `${server.name}-root` : !machineNames(name, '').length;
}

/** A restore brings the metadata of whichever volume was backed up, and its name and description unless given a name. */
function isRestored({ metadata }: Volume): boolean {
  return Boolean(metadata?.src_backup_id);
}

/** All that it bears but our stamp. */
function producersClaims(record: Volume, byMachine = claimsByMachine(record)): Claim[] {
  const marks = metadataClaims(record.metadata, CINDER_CLUSTER_KEY, 'controller');
  return [
    ...marks.filter(({ nameKind }) => nameKind === 'controller'),
    ...installerNames(record, INSTALLER_ROOT),
    ...namesLike(record, IN_TREE_NAME, 'controller'),
    ...byMachine,
  ];
}

function claimsOn(record: Volume, byProducers: readonly Claim[]): Claim[] {
  return [...(isRestored(record) ? byProducers.map(restored) : byProducers), ...metadataClaims(record.metadata)];
}

/** Someone who renames a root volume wants what is on it, so it is then only suspected to be the cluster's. */
function claimsByMachine(record: Volume): Claim[] {
  const evidence = `description "${record.description}"`;
  const setAside = findSetAsideRoot(record);
  if (setAside !== undefined)
    return machineNames(setAside, `${evidence}, but it was renamed`).map((claim) => ({ ...claim, strength: 'hint' }));
  const { machine } = diskOf(record);
  return machine === undefined ? [] : machineNames(machine, evidence);
}

function describe(listings: Listings, record: Volume): Resource<Data> {
  const facts = factsOf('volume', record);
  const servers = serversWith(listings, record.id);
  const attachedTo = [
    ...(record.attachments ?? []).map(({ server_id }) => server_id),
    ...reservationsOf(listings, record.id).map(({ instance }) => instance),
  ];
  const diesWith = servers.filter((server) =>
    attachmentsOf(server).some((disk) => disk.id === record.id && disk.delete_on_termination),
  );
  const { machine } = diskOf(record);
  // Once its server has gone, only our stamp shows that a nameless volume was its root.
  const wasRoot = machine === undefined && record.bootable === 'true' && record.metadata?.[STAMP_KEY] !== undefined;
  const booting = servers.find((server) => bootsFrom(server, record));
  const isRoot =
    wasRoot ||
    booting !== undefined ||
    installerNames(record, INSTALLER_ROOT).length > 0 ||
    rootOf(record) !== undefined;
  const renamed = isRoot && isRenamedRoot(record, booting);
  const heir = (server: Server, evidence: string): Inheritance => ({
    from: [resourceKey('server', server.id)],
    evidence,
    outlives: true,
  });
  const ports = portsOfMachine(listings, machine);
  const isUpstream = ports.some((port) => isLocal(neutronClaims(port, 'local')));
  // Several ids can fit a machine's name. The marks on the machine and its ports say which is meant.
  const marked = [
    ...ports.flatMap((port) => neutronClaims(port, 'local')),
    ...servers
      .filter(({ name }) => name === machine)
      .flatMap(({ tags, metadata }) => [...tagClaims(tags), ...metadataClaims(metadata, CLUSTER_TAG)]),
  ];
  const isMeant = ({ cluster }: Claim): boolean =>
    !marked.length || marked.some((mark) => mark.nameKind !== 'local' && `-${mark.cluster}`.endsWith(`-${cluster}`));
  const byProducers = producersClaims(record, claimsByMachine(record).filter(isMeant));
  const copied = isRestored(record) ? byProducers : [];
  const isCsi = record.description === CINDER_CSI_DESCRIPTION || record.metadata?.[CINDER_CLUSTER_KEY] !== undefined;
  return withFacts(facts, {
    producer:
      facts.producer ??
      (machine
        ? isUpstream
          ? 'cluster-api'
          : 'machine-api'
        : record.metadata?.[CINDER_CLUSTER_KEY]
          ? 'cinder-csi'
          : undefined),
    claims: [...claimsOn(record, byProducers), ...otherInstallersHints(record)],
    userTags: isRestored(record) ? 'copied' : undefined,
    // Nova leaves such a volume behind without a word if it cannot delete it, so it is stamped first.
    inherits: [
      ...diesWith
        .filter((server) => bootsFrom(server, record))
        .map((server) => heir(server, 'root volume that dies with')),
      ...servers
        .filter(({ name }) => name === machine)
        .map((server) => heir(server, 'made by Cluster API as a disk of')),
      ...(ports.length && !servers.length
        ? [{ ...vouchedForBy(ports, 'made by Cluster API for the machine of'), onlySuspects: isRestored(record) }]
        : []),
      ...servers.flatMap((server) => [
        ...copied.map(({ cluster }) => ({ ...heir(server, 'restored with its mark, and carried by'), only: cluster })),
        ...(isCsi ? [{ onlySuspects: true, ...heir(server, 'a CSI volume on') }] : []),
      ]),
    ],
    links: [
      ...linksFrom('server', attachedTo, 'uses', facts.key),
      ...linksTo('precedes', 'snapshot', [record.snapshot_id]),
      ...linksTo(isRoot ? 'uses' : 'precedes', 'image', [record.volume_image_metadata?.image_id]),
    ],
    needs: needs({
      snapshot: true,
      attachment: record.status === 'reserved',
      port: machine !== undefined && !servers.length,
      server: record.status === 'reserved' || attachedTo.some((id) => !listings.get('server', id)),
    }),
    // Someone who detaches and renames a root volume wants what is on it.
    holdsData: !isRoot || (renamed && !booting),
    idle: record.status === 'available' ? 'is attached to nothing' : undefined,
    usage: { diskGb: record.size },
    purpose: purposeOf(record, servers, { isCsi, isRoot, renamed }),
    data: { serversReadable: listings.has('server') },
  });
}

function purposeOf(
  record: Volume,
  [server]: readonly Server[],
  { isCsi, isRoot, renamed }: Record<'isCsi' | 'isRoot' | 'renamed', boolean>,
): Purpose | undefined {
  const { machine } = diskOf(record);
  if (isCsi || namesLike(record, IN_TREE_NAME).length) return claimPurpose(record);
  if (isRoot && server) return { type: 'machine-part', partOf: resourceKey('server', server.id), renamed };
  if (!isRoot && machine === undefined) return undefined;
  return {
    type: isRoot ? 'machine-part' : 'data',
    machines: [machine ?? record.name ?? ''],
    inUse: useOf(record),
    renamed,
  };
}

function restored(claim: Claim): Claim {
  return { ...claim, strength: 'hint', evidence: `${claim.evidence}, but it was restored from a backup` };
}

/** A member is not told which disk is the root, but it is the first one of a server that has no image. */
function bootsFrom(server: Server, { attachments = [] }: Volume): boolean {
  if (server.image) return false;
  const device = attachments.find(({ server_id }) => server_id === server.id)?.device;
  return attachmentsOf(server).length === 1 || FIRST_DISK.test(device ?? '');
}

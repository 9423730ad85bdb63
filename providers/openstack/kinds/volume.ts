import { type Claim, type Inheritance, type Resource, resourceKey, STAMP_KEY } from '../../../src/plugin/index.ts';
import { ATTACHED, dropDeadAttachments } from '../attachments.ts';
import { path } from '../client/api.ts';
import { unlessMissing } from '../client/errors.ts';
import { linksFrom, linksTo, needs, type OpenStackKind } from '../kind.ts';
import { portsOfMachine, vouchedForBy } from '../machines.ts';
import { isLocal, metadataClaims } from '../marks/claims.ts';
import { factsOf } from '../marks/facts.ts';
import { installerNames, machineNames, namesLike } from '../marks/names.ts';
import { otherInstallersHints } from '../marks/other-installers.ts';
import { neutronClaims } from '../neutron.ts';
import { indexBy, type Project } from '../project.ts';
import type { Server, Volume } from '../records.ts';
import { CINDER_CLUSTER_KEY, CINDER_CSI_DESCRIPTION, listStored, type Store, storedActions } from '../storage.ts';

interface Data {
  /** False where compute is absent or skipped. */
  serversReadable: boolean;
}

const STORE: Store = { scope: 'volume', plural: 'volumes', singular: 'volume' };
const MACHINE_DISK = /^(?<use>Root volume|Additional block device) for (?<machine>\S+)$/;
const IN_TREE_NAME = /^dynamic-pvc-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const FIRST_DISK = /^\/dev\/(vd|sd|xvd|hd)a$/;

const attachmentsOf = (server: Server): NonNullable<Server['os-extended-volumes:volumes_attached']> =>
  server['os-extended-volumes:volumes_attached'] ?? [];
const serversWith = indexBy('server', (server) => attachmentsOf(server).map(({ id }) => id));

export const volume: OpenStackKind<Data> = {
  name: 'volume',
  service: 'block-storage',
  lists: { volume: ({ api, cloud, signal }) => listStored<Volume>(api, cloud, STORE, signal) },
  describe: (project) => project.all('volume').map((record) => describe(project, record)),
  actions: (api, cloud) => ({
    ...storedActions<Data>(api, cloud, STORE, async (fresh, { serversReadable }, signal) =>
      serversReadable && ATTACHED.test(fresh.status ?? '') ? dropDeadAttachments(api, cloud, fresh, signal) : false,
    ),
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

function describe(project: Project, record: Volume): Resource<Data> {
  const facts = factsOf('volume', record);
  const servers = serversWith(project, record.id);
  const attachedTo = (record.attachments ?? []).map(({ server_id }) => server_id);
  const diesWith = servers.filter((server) =>
    attachmentsOf(server).some((disk) => disk.id === record.id && disk.delete_on_termination),
  );
  const disk = MACHINE_DISK.exec(record.description ?? '')?.groups;
  const machine = disk?.machine !== undefined && facts.name.startsWith(`${disk.machine}-`) ? disk.machine : undefined;
  const installerRoot = installerNames(record, /^(master-\d+|bootstrap)$/);
  // Once its server has gone, only our stamp shows that a nameless volume was its root.
  const wasRoot = machine === undefined && record.bootable === 'true' && record.metadata?.[STAMP_KEY] !== undefined;
  const isRoot =
    wasRoot ||
    servers.some((server) => bootsFrom(server, record)) ||
    installerRoot.length > 0 ||
    (machine !== undefined && disk?.use === 'Root volume');
  const heir = (server: Server, evidence: string): Inheritance => ({
    from: [resourceKey('server', server.id)],
    evidence,
    outlives: true,
  });
  const marks = metadataClaims(record.metadata, CINDER_CLUSTER_KEY, 'controller');
  // A restore brings the metadata of whichever volume was backed up.
  const copied = record.metadata?.src_backup_id ? marks.filter(({ nameKind }) => nameKind === 'controller') : [];
  const ports = portsOfMachine(project, machine);
  const isUpstream = ports.some((port) => isLocal(neutronClaims(port, 'local')));
  const isCsi = record.description === CINDER_CSI_DESCRIPTION || record.metadata?.[CINDER_CLUSTER_KEY] !== undefined;
  return {
    ...facts,
    producer:
      facts.producer ??
      (machine
        ? isUpstream
          ? 'cluster-api'
          : 'machine-api'
        : record.metadata?.[CINDER_CLUSTER_KEY]
          ? 'cinder-csi'
          : undefined),
    claims: [
      ...marks.map((claim) => (copied.includes(claim) ? restored(claim) : claim)),
      ...installerRoot,
      ...namesLike(record, IN_TREE_NAME, 'controller'),
      ...(machine && !isUpstream ? machineNames(machine, `description "${record.description}"`) : []),
      ...otherInstallersHints(record),
    ],
    // Nova leaves such a volume behind without a word if it cannot delete it, so it is stamped first.
    inherits: [
      ...diesWith
        .filter((server) => bootsFrom(server, record))
        .map((server) => heir(server, 'root volume that dies with')),
      ...servers
        .filter(({ name }) => name === machine)
        .map((server) => heir(server, 'made by Cluster API as a disk of')),
      ...(ports.length && !servers.length ? [vouchedForBy(ports, 'made by Cluster API for the machine of')] : []),
      ...servers.flatMap((server) => [
        ...copied.map(({ cluster }) => ({ ...heir(server, 'restored with its mark, and carried by'), only: cluster })),
        ...(isCsi ? [{ ...heir(server, 'a CSI volume on'), onlySuspects: true }] : []),
      ]),
    ],
    links: [
      ...linksFrom('server', attachedTo, 'uses', facts.key),
      ...linksTo(
        'keeps',
        'server',
        diesWith.map(({ id }) => id),
      ),
      ...linksTo('precedes', 'snapshot', [record.snapshot_id]),
      ...linksTo(isRoot ? 'uses' : 'precedes', 'image', [record.volume_image_metadata?.image_id]),
    ],
    needs: needs({
      snapshot: true,
      server: record.status === 'reserved' || attachedTo.some((id) => !project.get('server', id)),
    }),
    holdsData: !isRoot,
    idle: record.status === 'available' ? 'is attached to nothing' : undefined,
    usage: { diskGb: record.size },
    data: { serversReadable: project.has('server') },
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

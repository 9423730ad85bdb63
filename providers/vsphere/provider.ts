import {
  CloudError,
  Compactor,
  type ConnectRequest,
  type Host,
  messageOf,
  type Provider,
  type Resource,
  ScanLog,
  type Session,
  UsageError,
} from '../../src/plugin/index.ts';
import { listSetting, resolveLogins } from './auth/credentials.ts';
import { VCenter } from './client/vcenter.ts';
import { describeLooseDisks, diskAttachment, sharedDiskLinks } from './kinds/disk-attachment.ts';
import { drsRule, vmGroup } from './kinds/drs.ts';
import { describeFixtures, folder } from './kinds/folder.ts';
import { TASK_SERVICE, type VsphereKind } from './kinds/shared/entity.ts';
import { storagePolicy } from './kinds/storage-policy.ts';
import { tag, tagAttachment, tagCategory, tieTagsTogether } from './kinds/tag.ts';
import { template, vm } from './kinds/vm.ts';
import { namesakesOf, volume } from './kinds/volume.ts';
import { volumeSnapshot } from './kinds/volume-snapshot.ts';
import { NamedMarks } from './marks/named.ts';
import { CloneWatch } from './scan/clones.ts';
import { GROUP_SERVICE, type Survey, survey } from './scan/listings.ts';

const kinds: readonly VsphereKind<unknown>[] = [
  vm,
  template,
  diskAttachment,
  folder,
  volume,
  volumeSnapshot,
  storagePolicy,
  vmGroup,
  drsRule,
  tagAttachment,
  tag,
  tagCategory,
];

export const provider: Provider = {
  name: 'vsphere',
  services: {
    inventory: { rate: 200, concurrency: 16 },
    tags: { rate: 200, concurrency: 16 },
    volumes: { rate: 50, concurrency: 8 },
    policies: { rate: 20, concurrency: 4 },
    [GROUP_SERVICE]: { rate: 200, concurrency: 16 },
    [TASK_SERVICE]: { rate: 200, concurrency: 512 },
  },
  serviceAliases: {
    vim: 'inventory',
    tagging: 'tags',
    cns: 'volumes',
    pbm: 'policies',
    spbm: 'policies',
    drs: GROUP_SERVICE,
  },
  connect,
};

async function connect(request: ConnectRequest, host: Host): Promise<Session> {
  const named = namedMarks(request, host);
  const vcenters = (await resolveLogins(request, host)).map((login) => new VCenter(login, host));
  const close = async (): Promise<void> => {
    await Promise.all(vcenters.map((vcenter) => vcenter.close()));
  };
  try {
    const up = await logIn(vcenters, request.signal);
    await named?.check(up, up.length === vcenters.length, request.signal);
    // By address, since a vCenter that is down cannot say who it is.
    const names = vcenters.map(({ name }) => name).sort();
    const label = (name: string): string => (up.some((one) => one.name === name) ? name : `${name} (not answering)`);
    const clones = new CloneWatch(request.clusterId, host.log);
    return {
      place: { id: names.join(','), label: `vCenter${names.length > 1 ? 's' : ''} ${names.map(label).join(', ')}` },
      kinds,
      vitalServices: ['inventory', 'tags'],
      async scan(scan) {
        const { log, surveys } = await clones.around(scan, async () => {
          const log = new ScanLog(scan);
          return { log, surveys: await Promise.all(vcenters.map((vcenter) => survey(vcenter, log, scan, named))) };
        });
        const { clusterId } = request;
        for (const name of clusterId === undefined ? [] : surveys.flatMap((found) => namesakesOf(clusterId, found))) {
          log.warn(`volumes with the CNS cluster id ${name} may be this cluster's; they go only with --alias ${name}`);
        }
        const resources = surveys.flatMap(describe);
        tieTagsTogether(resources);
        return log.inventory(resources);
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function describe(found: Survey): Resource[] {
  const compactor = new Compactor();
  const resources = kinds.flatMap((kind) => Array.from(kind.describe(found), (one) => compactor.resource(one)));
  const shared = sharedDiskLinks(found);
  for (const { key, links } of resources) links.push(...(shared.get(key) ?? []));
  return [...resources, ...describeLooseDisks(found), ...describeFixtures(found)];
}

function namedMarks({ settings, clusterId }: ConnectRequest, { log }: Host): NamedMarks | undefined {
  const [tags, folders] = [listSetting(settings, 'vmTag'), listSetting(settings, 'vmFolder')];
  if (!tags.length && !folders.length) return undefined;
  if (clusterId !== undefined) return new NamedMarks(clusterId, tags, folders);
  log.warn({}, '--vm-tag and --vm-folder count only together with --cluster-id');
  return undefined;
}

/** Resolves to those that are up. One that is down becomes a gap in each scan; a refusal is the user's to mend. */
async function logIn(vcenters: readonly VCenter[], signal: AbortSignal): Promise<VCenter[]> {
  const results = await Promise.allSettled(vcenters.map(({ soap }) => soap.session.get(signal)));
  signal.throwIfAborted();
  return vcenters.filter(({ name }, index) => {
    const result = results[index];
    if (result?.status !== 'rejected') return true;
    const error: unknown = result.reason;
    if (!(error instanceof CloudError)) throw error;
    const isRetired = error.code === 'ENOTFOUND' && vcenters.length > 1;
    if (error.kind === 'transient' || error.kind === 'throttled' || isRetired) return false;
    throw new UsageError(`cannot log in to the vCenter ${name}: ${messageOf(error)}${adviceFor(error)}`);
  });
}

function adviceFor({ kind, message }: CloudError): string {
  if (kind === 'denied') return '; check the user and the password';
  return message.includes('not trusted') ? '; set GOVC_TLS_CA_CERTS, or pass --vcenter-ca or --vcenter-thumbprint' : '';
}

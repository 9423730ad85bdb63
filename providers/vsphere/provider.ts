import type { ConnectRequest, Host, Provider, Session } from 'cloudreap/plugin';
import { listSetting, resolveLogins } from './auth/credentials.ts';
import { logIn } from './auth/login.ts';
import { GROUP_SERVICE, TASK_SERVICE } from './client/services.ts';
import { VCenter } from './client/vcenter.ts';
import { CATEGORY_RULES } from './marks/categories.ts';
import { VmSelection } from './marks/vm-selection.ts';
import { CloneWatch } from './scan/clones.ts';
import { CreationTimes } from './scan/creation-times.ts';
import { kinds, scan } from './scan/scan.ts';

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
  const selection = readVmSelection(request, host);
  const vcenters = (await resolveLogins(request, host)).map((login) => new VCenter(login, host, CATEGORY_RULES));
  const close = async (): Promise<void> => {
    await Promise.all(vcenters.map((vcenter) => vcenter.close()));
  };
  try {
    const up = await logIn(vcenters, request.signal);
    await selection?.check(up, up.length === vcenters.length, request.signal);
    // vCenters are identified by address, because one that is down cannot report its own identity.
    const names = vcenters.map(({ name }) => name).sort();
    const label = (name: string): string => (up.some((one) => one.name === name) ? name : `${name} (not responding)`);
    const { clusterId, userClaims } = request;
    const clones = new CloneWatch(clusterId, host.log);
    const cloud = { vcenters, clusterId, userClaims, selection, clones, creationTimes: new CreationTimes() };
    return {
      place: { id: names.join(','), label: `vCenter${names.length > 1 ? 's' : ''} ${names.map(label).join(', ')}` },
      address: { vcenter: names },
      kinds: kinds.map(({ name, service, actions }) => ({ name, service, ...actions })),
      vitalServices: ['inventory', 'tags'],
      scan: (scanRequest) => scan(cloud, scanRequest),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function readVmSelection({ settings, clusterId }: ConnectRequest, { log }: Host): VmSelection | undefined {
  const tags = listSetting(settings, 'vmTag');
  const folders = listSetting(settings, 'vmFolder');
  if (!tags.length && !folders.length) return undefined;
  if (clusterId !== undefined) return new VmSelection(clusterId, tags, folders);
  log.warn({}, '--vm-tag and --vm-folder have no effect without --cluster-id');
  return undefined;
}

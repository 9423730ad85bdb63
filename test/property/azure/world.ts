import {
  addEventTopic,
  addPrivateShare,
  addServiceLink,
  addVeleroSnapshot,
  connectPartner,
} from '../../../simulators/azure/add-ons.ts';
import { addCluster } from '../../../simulators/azure/cluster.ts';
import { addLock, addRoleAssignment, forService, Group, owned, ref } from '../../../simulators/azure/parts.ts';
import { listBlockers } from '../../../simulators/azure/rules.ts';
import { ENV, FLAGS } from '../../providers/azure/in-memory.ts';
import type { World } from '../harness/world.ts';
import { changerOf } from './changes.ts';
import { cloudFor } from './cloud.ts';
import { watchRemovals } from './removals.ts';
import type { Spec, Twist } from './spec.ts';
import { type Facts, fateOf, snapshotOf } from './truth.ts';

const ID = 'ci-7-x7k2p';
const NEIGHBOURS = { longer: `${ID}b`, extended: `${ID}-9fz4w`, shorter: 'ci-7', 'same name': 'ci-7-9fz4w' };
const KEEP = { 'cloudreap-keep': 'yes' };
const lower = (id: string) => id.toLowerCase();

export function build(spec: Spec): World {
  const cloud = cloudFor(spec);
  // Without its group's tag, next to nothing of 4.12 could be proven.
  const release = spec.release === 12 && spec.group === 'untagged' ? 13 : spec.release;
  const common = new Group(cloud, 'Common');
  const zone = common.zone('example.com');
  const network = spec.borrows ? common.add('Network/virtualNetworks/hub') : undefined;
  const { unmarkedRecords } = spec;
  const machines = {
    partTags: spec.untaggedParts ? {} : undefined,
    deleteOption: spec.partsDieWithMachine ? 'Delete' : 'Detach',
  } as const;
  const dead = addCluster(cloud, {
    id: ID,
    name: 'ci-7',
    release,
    zone,
    network,
    unmarkedRecords,
    machines,
    workers: spec.workers,
  });
  const tookOver = spec.neighbour === 'same name';
  const live = addCluster(cloud, {
    id: NEIGHBOURS[spec.neighbour],
    name: tookOver ? 'ci-7' : 'theirs',
    release,
    zone,
    network,
    unmarkedRecords,
    machines,
    workers: 1,
  });
  const { group, volumes, workers, masters, subnets } = dead;

  const inGroup = [group.id, ...cloud.store.listDescendants(lower(group.id)).map(({ id }) => id)];
  const records = tookOver ? [] : dead.publicRecords;
  const facts: Facts = {
    cluster: ID,
    ours: new Set([...inGroup, ...records, ...dead.roleAssignments].map(lower)),
    kept: new Set(),
    stuck: new Set(),
    along: [],
    borrowed: network && { network: lower(network), subnets: subnets.map(lower), isTagged: (release ?? 15) >= 15 },
  };
  const own = (...ids: string[]) => ids.forEach((id) => facts.ours.add(lower(id)));
  const disown = (...ids: string[]) => ids.forEach((id) => facts.ours.delete(lower(id)));
  const tag = (id: string, tags) =>
    cloud.add(id, { ...cloud.get(id).body, tags: { ...cloud.get(id).body.tags, ...tags } });
  const keep = (id: string, ...parts: string[]) =>
    [tag(id, KEEP), ...parts].forEach((one) => facts.kept.add(lower(one)));
  const lock = (id: string) => addLock(cloud, id) && facts.stuck.add(lower(id));
  const attach = (machine: string, disk: string, deleteOption = 'Detach') => {
    const { body } = cloud.get(machine) as any;
    body.properties.storageProfile.dataDisks.push({
      lun: 7,
      createOption: 'Attach',
      managedDisk: ref(disk),
      deleteOption,
    });
    cloud.add(machine, body);
  };
  // With another cluster in the group, nothing says whose the CSI disks are.
  const unproven = [...volumes, ...(release === 12 ? dead.accounts : [])];
  let isShared = spec.group === 'untagged';
  const shareGroup = () => {
    isShared = true;
  };

  const twists: Record<Twist, () => unknown> = {
    'foreign database in its group': () => group.add('Sql/servers/orders'),
    'look-alike disk in its group': () => group.disk(`${ID}-backup`),
    'kept volume': () => keep(volumes[0]),
    'kept OS disk': () => keep(masters[1].disk),
    'kept machine': () => keep(masters[2].id, ...(spec.untaggedParts ? [masters[2].nic, masters[2].disk] : [])),
    'locked volume': () => lock(volumes[1]),
    'locked machine': () => lock(workers[0].id),
    'keep mark set to false': () => tag(masters[0].id, { 'cloudreap-keep': 'false' }),
    'foreign disk that detaches': () => attach(masters[0].id, common.disk('on-loan')),
    'foreign disk that dies with a machine': () => attach(workers.at(-1).id, common.disk('precious'), 'Delete'),
    'foreign machine on its subnet': () => common.machine('bastion', { subnet: subnets[0] }),
    "neighbour's machine in its group": () => [group.machine('lodger', { tags: owned(live.id) }), shareGroup()],
    'neighbour uses its volume': () => [attach(live.workers[0].id, volumes[1]), shareGroup()],
    'disk that two clusters claim': () => {
      const disk = common.disk('contested', { ...owned(ID), ...owned(live.id) });
      own(disk);
      facts.stuck.add(lower(disk));
    },
    'stray machine with untagged parts': () =>
      own(...Object.values(common.machine('stray', { tags: owned(ID), partTags: {} }))),
    'stray address and cache': () =>
      own(common.add('Network/publicIPAddresses/a', forService(ID)), common.add('Cache/redis/c', owned(ID))),
    'role outside its group': () => own(addRoleAssignment(cloud, common.id, `principal-${ID}`)),
    'look-alike group': () => new Group(cloud, `${ID}-oidc`).disk(`${ID}-master-0_OSDisk`),
    'marked disk in another subscription': () =>
      cloud.add('/subscriptions/other/resourceGroups/x/providers/Microsoft.Compute/disks/far', { tags: owned(ID) }),
    'reserved address with no Service tag': () =>
      common.add('Network/publicIPAddresses/reserved', { 'k8s-azure-cluster-name': ID }),
    "Velero's snapshot in its group": () => addVeleroSnapshot(cloud, group, volumes[1]),
    "Velero's snapshot elsewhere": () => addVeleroSnapshot(cloud, common, masters[0].disk),
    'private file share': () => {
      if (network || spec.group !== 'owned' || spec.twists.some((twist) => /neighbour|on its subnet/.test(twist)))
        return;
      const share = addPrivateShare(group, dead.network, subnets[1]);
      own(...Object.values(share));
      facts.along.push([lower(dead.network), lower(share.link)], [lower(share.endpoint), lower(share.nic)]);
    },
    'event topics': () => {
      const topic = addEventTopic(group, dead.accounts[1]);
      own(topic);
      if (release === 12) unproven.push(topic);
      facts.along.push([lower(dead.accounts[1]), lower(topic)]);
      addEventTopic(common, common.add('Storage/storageAccounts/payroll'));
    },
    'service in its subnet': () => {
      addServiceLink(cloud, subnets[1]);
      if (!network) facts.stuck.add(lower(subnets[1]));
    },
    "partner's endpoint on its account": () => facts.stuck.add(lower(connectPartner(cloud, dead.accounts[1]))),
    'API record repointed': () => {
      if (release) disown(common.alias(zone, 'api.ci-7', 'ci-7-9fz4w.westus.cloudapp.azure.com'));
    },
    'many private zones': () => {
      const zones = Array.from({ length: 14 }, (_, index) => common.add(`Network/privateDnsZones/zone${index}.corp`));
      common.child(zones[3], 'virtualNetworkLinks/live', { virtualNetwork: ref(live.network) });
    },
  };
  if (spec.group === 'gone') {
    for (const subnet of network ? subnets : []) cloud.add(subnet, {});
    cloud.jobs.erase(cloud.get(group.id));
    disown(...inGroup, ...dead.roleAssignments, ...(unmarkedRecords ? records.slice(release ? 1 : 0) : []));
  }
  for (const twist of spec.twists)
    if (spec.group !== 'gone' || /stray|two clusters|look-alike group|reserved|repointed/.test(twist)) twists[twist]();
  if (spec.group === 'untagged') disown(cloud.add(group.id, {}));
  if (isShared) disown(...unproven);

  const { goes, suspected, exitCode } = fateOf(cloud, facts);
  // A running machine that should go and cannot may need any of its cluster's data, even what is made later.
  const holdsData = watchRemovals(cloud)
    .listMachines()
    .some((key) => facts.ours.has(key) && !facts.kept.has(key) && !goes.has(key));
  let remade = 0;
  return {
    simulator: cloud,
    cluster: ID,
    env: ENV,
    flags: FLAGS,
    ...watchRemovals(cloud),
    snapshot: () => snapshotOf(cloud),
    goes,
    suspected,
    exitCode,
    expireTokens: () => cloud.directory.expireTokens(),
    recreate() {
      const disk = lower(common.disk(`remade-${remade++}`, owned(ID)));
      if (!holdsData) goes.add(disk);
    },
    startAgain: () => lower(new Group(cloud, 'Again').machine('again', { tags: owned(ID) }).id),
    changer: changerOf(cloud),
    keyOf: ({ id }) => lower(id).replace(/#.*\//, '#'),
    checkOrder({ method, url, body }) {
      const path = lower(decodeURIComponent(url.pathname));
      const left = (ids: string[]) => ids.filter((id) => goes.has(lower(id)) && cloud.get(id));
      if (method === 'PATCH' && body.includes('"Delete"')) {
        return left([...masters, ...workers].map(({ nic }) => nic)).map(
          (nic) => `the shared tag goes before ${nic}`,
        )[0];
      }
      const target = method === 'DELETE' ? cloud.get(path) : undefined;
      if (!target) return undefined;
      const isEvidence = path === lower(group.id) || path === lower(dead.privateZone);
      const before = [
        ...listBlockers(cloud.store, target).map(({ id }) => id),
        ...left(isEvidence && unmarkedRecords ? records.slice(release ? 1 : 0) : []),
      ];
      if (path === lower(group.id) || path === lower(dead.identity)) before.push(...left(dead.roleAssignments));
      return before.length ? `it goes before ${before[0]}` : undefined;
    },
  };
}

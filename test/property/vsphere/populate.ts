import { generateSuffix } from '../../../simulators/vsphere/seed.ts';
import type { VCenterState } from '../../../simulators/vsphere/state.ts';
import { GOING, HELD, type VCenterSpec } from './specs.ts';

export const CLONE_MS = 40_000;
/** Nothing else says whose these volumes are. */
const SUSPECTED_ON_A_NODE = ["a generated id's", 'left out by CNS'];

/** A VM takes its root disk along, and what is on something that goes, goes. */
export function addParts(state: VCenterState, goes: Set<string>) {
  for (const id of goes) {
    const root = state.entities.get(id)?.vm?.disks[0];
    if (root) goes.add(root.file);
  }
  for (const key of state.snapshot().keys()) if (goes.has(key.split(' on ')[1])) goes.add(key);
}

/** Whether one of the cluster's running VMs should go and cannot. It may need any of the data, in any vCenter. */
export function hasSurvivingMachine({ vms, blocks }: VCenterSpec) {
  return vms.some(({ who, power, hasSnapshot, foreignDisk }) => {
    const isPinned = GOING.some((one) => one === who) && hasSnapshot && foreignDisk && blocks;
    return power === 'poweredOn' && (isPinned || who === 'tagged by two clusters');
  });
}

/** Fills one vCenter, and says what a destroy must do there. `index` goes only if no vCenter has a block. */
export function populate(
  state: VCenterState,
  cluster: string,
  spec: VCenterSpec,
  { skipsGroups, holdsData }: Record<'skipsGroups' | 'holdsData', boolean>,
) {
  const [neighbour, longer] = ['demo-9qzvt', `${cluster}-2-bcdfg`];
  const goes = new Set<string>();
  const suspected: string[] = [];
  const suspectedInAGap: string[] = [];
  let blocked = false;
  const owned = (id: string, stays: boolean) => (stays ? (blocked = true) : goes.add(id));

  const category = state.category(`openshift-${cluster}`);
  const tag = state.tag(cluster, category);
  const neighboursTag = state.tag(neighbour, state.category(`openshift-${neighbour}`));
  const billing = state.category('billing');
  const [sameName, keep] = [state.tag(cluster, billing), state.tag('cloudreap-keep', billing)];
  // With a chosen id on it, a machine is probably the cluster's once only volumes are left.
  const neighboursName = state.tag(neighbour, billing);
  if (spec.strangersTag) state.tag('theirs', category);
  const folder = state.folder(cluster);
  const places = { folder, subfolder: state.folder('sub', folder), elsewhere: state.folder('team') };
  if (!spec.usersFolder) state.attachTag(tag, folder);
  if (spec.taggedDatastore) for (const one of [tag, neighboursTag]) state.attachTag(one, state.datastore);
  const template = state.vm(`${cluster}-rhcos-zone1`, { folder, template: true });
  goes.add(template);

  const policy = state.policy(`openshift-storage-policy-${cluster}`);
  state.policy(`openshift-storage-policy-${longer}`);
  const volumes = spec.volumes.map(({ who, usesPolicy, snapshots }, n) => {
    const clusters = {
      "a neighbour's": [neighbour],
      "a longer id's": [longer],
      "a generated id's": ['5d1f3c1e-8a52-4c7e-9f0b-2b6f4e7a9c10'],
      shared: [cluster, neighbour],
    }[who];
    const unlisted = who === 'left out by CNS' ? 'always' : undefined;
    const labels = who === 'kept' ? { 'cloudreap-keep': 'true' } : {};
    const onPolicy = usesPolicy && !unlisted && (spec.blocks || who === 'ours');
    const id = state.volume(`pvc-${n}`, {
      clusters: clusters ?? [cluster],
      labels,
      unlisted,
      policy: onPolicy ? policy : undefined,
    });
    const parts = [
      state.volumes.get(id).file,
      ...Array.from({ length: snapshots }, () => state.volumeSnapshot('s', id)),
    ];
    return { id, who, onPolicy, parts, attached: false, stays: who !== 'ours' || holdsData };
  });

  const vms = spec.vms.map(({ who, power, ...wish }, n) => {
    const isFree = GOING.some((one) => one === who);
    const ours = isFree || HELD.some((one) => one === who);
    const pinned = wish.hasSnapshot && wish.foreignDisk && spec.blocks;
    const going = isFree && !pinned;
    const volume = volumes[wish.volume];
    const isBare = !wish.foreignDisk && !volume;
    const worker = `worker-0-${generateSuffix(n)}`;
    const [name, ...tags] = {
      tagged: [`${cluster}-master-${n}`, tag],
      'tagged, with any name': [`node-${n}`, tag],
      'never tagged': [`${cluster}-${worker}`],
      'kept by a tag': [`${cluster}-${worker}`, tag, keep],
      'kept by an attribute': [`${cluster}-${worker}`, tag],
      'tagged by two clusters': [`${cluster}-${worker}`, tag, neighboursTag],
      foreign: [`database-${n}`],
      'similar name': [
        [`${cluster}-master-${n}-backup`, `my${cluster}-master-${n}`, `${cluster}-worker-${n}-clone`][n % 3],
      ],
      'same tag in another category': [`billed-${n}`, cluster === 'prod' ? neighboursName : sameName],
      "a neighbour's, with the cluster's name": [`${cluster}-${worker}`, neighboursTag],
      "a neighbour's, never tagged": [`${neighbour}-${worker}`],
      "a longer id's, never tagged": [`${longer}-${worker}`],
    }[who];
    const mayBlock = going || spec.blocks;
    const place = mayBlock || spec.usersFolder ? wish.place : 'elsewhere';
    const id = state.vm(name, { folder: places[place], power, hasSnapshot: pinned || (wish.hasSnapshot && isBare) });
    // A stranger's clone cannot be read at first. The cluster's has its name, so that a dry run can foresee it.
    if (wish.cloning && isBare && going) state.startCloning(id, 0, CLONE_MS);
    if (wish.cloning && isBare && !ours && place === 'elsewhere' && !wish.inGroup) state.startCloning(id, CLONE_MS);
    for (const one of tags) state.attachTag(one, id);
    if (who === 'kept by an attribute') state.setAttribute(id, 'cloudreap-keep', 'yes');
    if (wish.foreignDisk) state.attachDisk(id, `[LocalDS_0] finance/ledger-${n}.vmdk`);
    if (volume && !volume.attached && (mayBlock || volume.who !== 'ours')) {
      state.attachVolume(id, volume.id);
      if (going && SUSPECTED_ON_A_NODE.includes(volume.who)) suspected.push(volume.id);
      // Only its storage policy may show that such a cluster exists.
      if (going && volume.who === "a longer id's") suspectedInAGap.push(volume.id);
      Object.assign(volume, { attached: true, stays: volume.stays || !going });
    }
    // One that stays holds the tag that it bears.
    if (ours) owned(id, !going);
    return { id, place, going, ours, inGroup: wish.inGroup };
  });

  const staying = vms.filter(({ going }) => !going).map(({ place }) => place);
  if (!spec.usersFolder) {
    owned(places.subfolder, staying.includes('subfolder'));
    owned(folder, staying.includes('subfolder') || staying.includes('folder'));
  }
  for (const { id, who, parts, stays } of volumes) {
    if (who === 'ours' || who === 'shared') for (const part of [id, ...parts]) owned(part, stays);
  }
  owned(
    policy,
    volumes.some(({ stays, onPolicy }) => stays && onPolicy),
  );

  const members = vms.filter(({ inGroup }) => inGroup);
  const group = state.vmGroup(
    `${cluster}-zone1`,
    members.map(({ id }) => id),
  );
  const rule = state.rule(group, group);
  if (skipsGroups) state.viewOnlyHostCluster('finance');
  else if (members.every(({ ours }) => ours))
    for (const id of [group, rule])
      owned(
        id,
        members.some(({ going }) => !going),
      );
  for (const name of [`my${cluster}-zone1`, `${longer}-zone1`]) state.rule(name, state.vmGroup(name, []));
  if (cluster === 'prod') state.rule('prod-licensed', state.vmGroup('prod-databases', []));

  addParts(state, goes);
  const index = [
    tag,
    ...(spec.strangersTag ? [] : [category]),
    ...(spec.taggedDatastore ? [`${tag} on ${state.datastore}`] : []),
  ];
  return { goes, index, suspected, suspectedInAGap, category: [category], blocked };
}

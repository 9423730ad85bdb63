import type { VCenterState } from '../../../simulators/vsphere/state.ts';
import type { ResourceReport } from '../../../src/index.ts';
import { type Changer, NEWCOMER } from '../harness/changes.ts';

type Change = (state: VCenterState, resource: ResourceReport) => string[] | undefined;

/** The installer's tag for a cluster, made if it is not there. */
export function tagOf(state: VCenterState, cluster: string) {
  const name = `openshift-${cluster}`;
  const [category = state.category(name)] = [...state.categories].find(([, one]) => one === name) ?? [];
  const [known] = [...state.tags].find(([, tag]) => tag.name === cluster && tag.category === category) ?? [];
  return known ?? state.tag(cluster, category);
}

const CHANGES: Record<string, Change> = {
  'keep mark'(state, { id }) {
    const volume = state.volumes.get(id);
    if (volume) volume.labels = { ...volume.labels, 'cloudreap-keep': 'true' };
    else if (state.entities.has(id)) state.setAttribute(id, 'cloudreap-keep', 'true');
    else return undefined;
    return [id];
  },
  "another cluster's mark"(state, { id }) {
    const volume = state.volumes.get(id);
    if (volume) volume.clusters = [...volume.clusters, NEWCOMER];
    else if (state.entities.has(id)) state.attachTag(tagOf(state, NEWCOMER), id);
    else return undefined;
    return [id];
  },
  'foreign user'(state, { id }) {
    const entity = state.entities.get(id);
    if (entity?.type === 'Folder') return [id, state.vm('late', { folder: id })];
    if (entity?.vm && !entity.vm.template) {
      const file = `[LocalDS_0] finance/late-${id}.vmdk`;
      state.attachDisk(id, file);
      return [file];
    }
    if (!state.volumes.has(id) || state.isAttached(id)) return undefined;
    const vm = state.vm('late');
    state.attachVolume(vm, id);
    return [id, vm, `${state.volumes.get(id).file} on ${vm}`];
  },
  'made again'(state, { id, name }) {
    if (state.entities.get(id)?.vm?.disks.length !== 1) return undefined;
    state.destroy(id);
    const vm = state.vm(name);
    state.attachTag(tagOf(state, NEWCOMER), vm);
    return [vm];
  },
};

/** A resource's key names its vCenter, and so does each key of the snapshot. */
export function changerOf(stateOf: (host: string) => VCenterState): Changer {
  const inItsVCenter = (change: Change) => (resource: ResourceReport) => {
    const host = resource.key.split('/')[1];
    return change(stateOf(host), resource)?.map((id) => `${host}/${id}`);
  };
  return Object.fromEntries(Object.entries(CHANGES).map(([type, change]) => [type, inItsVCenter(change)]));
}

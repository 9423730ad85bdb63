import type { VCenterState } from '../../../simulators/vsphere/state.ts';
import { addParts, CLONE_MS } from './populate.ts';
import type { ClusterApiSpec } from './specs.ts';

/** Clusters of one name, each in its namespace's folder and with its tag. The first is the one to destroy. */
export function populateClusterApi(state: VCenterState, spec: ClusterApiSpec) {
  const { cluster, namedBy, withAlias } = spec;
  const goes = new Set<string>();
  const category = state.category('clusters');
  const suspected: string[] = [];
  const grouped: string[] = [];

  const [ours] = spec.namespaces.map(({ vms, idleVolumes, cnsId: style }, team) => {
    const isOurs = team === 0;
    // The others' folder names start with ours.
    const folder = state.folder(spec.folder + '-2'.repeat(team));
    const [subfolder, tag] = [state.folder('workers', folder), state.tag(`team${team}`, category)];
    const cnsId = style === 'generated' ? `5d1f3c1e-8a52-4c7e-9f0b-00000000000${team}` : `team${team}/${cluster}`;
    const addVolume = (unlisted?: 'always') => {
      const id = state.volume('pvc', { clusters: [cnsId], unlisted });
      if (isOurs && withAlias && !unlisted) goes.add(id).add(state.volumes.get(id).file);
      return id;
    };
    const addMachine = (name: string, parent = folder) => {
      const id = state.vm(name, { folder: parent });
      state.attachTag(tag, id);
      return id;
    };
    state.vm('ubuntu-kube', { folder, template: true });
    for (let n = 0; n < idleVolumes; n++) addVolume();
    for (const [n, { shape, inSubfolder, inGroup, cloning, volume }] of vms.entries()) {
      const id = addMachine(`${cluster}-${shape}${n}`, inSubfolder ? subfolder : folder);
      if (isOurs) goes.add(id);
      if (inGroup) grouped.push(id);
      if (volume !== 'none') {
        const attached = addVolume(volume === 'listed' ? undefined : 'always');
        state.attachVolume(id, attached);
        if (isOurs && !goes.has(attached)) suspected.push(attached);
      } else if (cloning) state.startCloning(id, isOurs ? 0 : CLONE_MS, CLONE_MS);
    }
    return { cnsId, addMachine: (suffix: string) => addMachine(`${cluster}-md-1-${suffix}`) };
  });
  for (const [name, members] of [
    [`${cluster}-zone-a`, grouped],
    [`${cluster}-databases`, []],
  ] as const) {
    state.rule(name, state.vmGroup(name, members));
  }

  addParts(state, goes);
  const where = namedBy === '--vm-tag' ? 'clusters/team0' : `/DC0/vm/${spec.folder.replace('/', '%2f')}`;
  return {
    goes,
    suspected,
    flags: [namedBy, where, ...(withAlias ? ['--alias', ours.cnsId] : [])],
    addMachine: ours.addMachine,
  };
}

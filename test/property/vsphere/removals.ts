import { parseXml } from '../../../providers/vsphere/client/xml.ts';
import { readSoapMethod, type SimulatedVCenter } from '../../../simulators/vsphere/simulator.ts';
import type { SimEntity } from '../../../simulators/vsphere/state.ts';
import type { Removal, RemovalWatcher } from '../harness/removals.ts';

/** For each method that removes something: where the request has its id, and what that is unless it is a machine. */
const REMOVING_METHODS: Record<string, [path: string, type: Removal['type']]> = {
  PowerOffVM_Task: ['_this', 'other'],
  ReconfigVM_Task: ['_this', 'other'],
  Destroy_Task: ['_this', 'other'],
  PbmDelete: ['profileId.uniqueId', 'other'],
  CnsDeleteVolume: ['volumeIds.id', 'data'],
  CnsDeleteSnapshots: ['snapshotDeleteSpecs.snapshotId.id', 'data'],
  DeleteVStorageObject_Task: ['id.id', 'data'],
};

const isMachine = (entity?: SimEntity) => entity?.vm?.template === false;

/** `prefix` comes before each id in the snapshot's keys. */
export function watchRemovals(simulator: SimulatedVCenter, prefix = ''): RemovalWatcher {
  const { entities } = simulator.state;
  return {
    listRemovals(write) {
      if (write.method === 'DELETE') {
        const id = decodeURIComponent(write.url.pathname).replace(/^.*\/(id:)?/, '');
        return [{ key: prefix + id, type: 'other' }];
      }
      const method = readSoapMethod(write) ?? '';
      if (!REMOVING_METHODS[method]) return [];
      const [path, type] = REMOVING_METHODS[method];
      const id = parseXml(write.body).need(`Body.${method}.${path}`).text;
      return [{ key: prefix + id, type: isMachine(entities.get(id)) ? 'machine' : type }];
    },
    listMachines() {
      simulator.advance();
      return [...entities.values()].filter(isMachine).map(({ id }) => prefix + id);
    },
  };
}

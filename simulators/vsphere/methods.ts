import { element, leaf, reference, type Xml } from '../../providers/vsphere/client/xml.ts';
import { Fault } from './faults.ts';
import { isCloning, isHidden, type SimEntity, type VCenterState } from './state.ts';
import type { TaskList } from './tasks.ts';

export interface MethodContext {
  state: VCenterState;
  tasks: TaskList;
  pageSize: number;
}

/** Gives the content of the response, or throws a `Fault`. */
export type Method = (call: Xml, site: MethodContext) => string;

function requireSubject(call: Xml, { state }: MethodContext): SimEntity {
  const entity = state.entities.get(call.need('_this').text);
  if (!entity || isHidden(entity))
    throw new Fault('ManagedObjectNotFound', 'It is deleted, or not completely created.');
  if (isCloning(entity)) throw new Fault('TaskInProgress', 'It is being cloned.');
  if (entity.vm?.question) throw new Fault('QuestionPending', entity.vm.question);
  return entity;
}

function requireFirstClassDisk(call: Xml, { state }: MethodContext): string {
  const id = call.need('id.id').text;
  if (!state.volumes.has(id) || call.need('datastore').text !== state.datastore) throw new Fault('NotFound');
  return id;
}

function isRunning(entity: SimEntity, state: VCenterState): boolean {
  return entity.vm?.power === 'poweredOn' || [...entity.children].some((id) => isRunning(state.entity(id), state));
}

export const inventoryMethods: Readonly<Record<string, Method>> = {
  PowerOffVM_Task: (call, site) =>
    site.tasks.start('powerOff', requireSubject(call, site).id, () => {
      const { vm } = requireSubject(call, site);
      if (!vm || vm.power === 'poweredOff') throw new Fault('InvalidPowerState', 'It is powered off.');
      vm.power = 'poweredOff';
      vm.poweredOffAt = new Date().toISOString();
    }),

  QueryEvents(call, { state }) {
    const vm = state.entities.get(call.need('filter.entity.entity').text)?.vm;
    const types = call
      .need('filter')
      .all('eventTypeId')
      .map(({ text }) => text);
    return Object.entries({ VmClonedEvent: vm?.clonedAt, VmPoweredOffEvent: vm?.poweredOffAt })
      .filter(([type, time]) => time && types.includes(type))
      .map(([type, time], key) => element(`returnval:${type}`, leaf('key', key + 1), leaf('createdTime', time)))
      .join('');
  },

  Destroy_Task(call, site) {
    const { id, vm } = requireSubject(call, site);
    if (vm?.disabledBy) throw new Fault('MethodDisabled', 'The method is disabled.', leaf('source', vm.disabledBy));
    return site.tasks.start(vm ? 'destroyVm' : 'destroyFolder', id, () => {
      if (isRunning(requireSubject(call, site), site.state)) throw new Fault('InvalidPowerState', 'It is powered on.');
      site.state.destroy(id);
    });
  },

  ReconfigVM_Task: (call, site) =>
    site.tasks.start('reconfigure', requireSubject(call, site).id, () => {
      const { vm } = requireSubject(call, site);
      if (!vm || vm.template) throw new Fault('NotSupported', 'A template cannot be reconfigured.');
      for (const change of call.need('spec').all('deviceChange')) {
        const disk = vm.disks.find(({ key }) => String(key) === change.textAt('device.key'));
        if (!disk || change.textAt('operation') !== 'remove') throw new Fault('InvalidDeviceSpec');
        vm.disks = vm.disks.filter((other) => other !== disk);
        if (change.textAt('fileOperation') === 'destroy') site.state.files.delete(disk.file);
      }
    }),

  AddCustomFieldDef(call, { state: { fields } }) {
    const name = call.need('name').text;
    if (fields.includes(name)) throw new Fault('DuplicateName', name);
    return element('returnval', leaf('key', fields.push(name) - 1), leaf('name', name));
  },

  SetField(call, { state }) {
    const id = call.need('entity').text;
    const name = state.fields[Number(call.need('key').text)];
    if (!state.entities.has(id)) throw new Fault('ManagedObjectNotFound');
    if (name === undefined) throw new Fault('InvalidArgument', 'key');
    state.setAttribute(id, name, call.need('value').text);
    return '';
  },

  RetrieveVStorageObject: (call, site) =>
    element('returnval', element('config', element('id', leaf('id', requireFirstClassDisk(call, site))))),

  DeleteVStorageObject_Task: (call, site) =>
    site.tasks.start('deleteVolume', call.need('id.id').text, () => {
      const id = requireFirstClassDisk(call, site);
      const { state } = site;
      if (state.isAttached(id)) throw new Fault('InvalidState', 'The disk is attached.');
      state.files.delete(state.volumes.get(id)?.file ?? '');
      state.volumes.delete(id);
    }),

  ReconfigureComputeResource_Task: (call, site) =>
    site.tasks.start('reconfigure', requireSubject(call, site).id, () => {
      const { groups, rules } = site.state;
      if (call.textAt('modify') !== 'true') for (const entries of [groups, rules]) entries.clear();
      for (const change of call.need('spec').children) {
        const entries = change.name === 'rulesSpec' ? rules : groups;
        if (!entries.delete(change.need('removeKey').text)) throw new Fault('InvalidArgument', 'removeKey');
      }
    }),
};

function renderPage<Item>(
  items: Item[],
  render: (item: Item) => string,
  cursor: Xml | undefined,
  { pageSize }: MethodContext,
): string {
  const offset = Number(cursor?.textAt('offset') ?? 0);
  const limit = Math.min(pageSize, Number(cursor?.textAt('limit') ?? pageSize));
  const end = Math.min(items.length, offset + limit);
  const next = element('cursor', leaf('offset', end), leaf('limit', limit), leaf('totalRecords', items.length));
  return items.slice(offset, end).map(render).join('') + next;
}

/** A CNS task succeeds, and reports a refusal in its result. */
function renderBatchResult(fault?: Fault): string {
  return element('result:CnsVolumeOperationBatchResult', element('volumeResults', fault?.embed('fault') ?? ''));
}

function findVolumeRefusal(state: VCenterState, id: string): Fault | undefined {
  if (!state.cnsKnows(id)) return new Fault('NotFound', 'The volume does not exist.');
  if ([...state.snapshots.values()].some(({ volume }) => volume === id))
    return new Fault('CnsFault', 'It has snapshots.');
  return state.isAttached(id) ? new Fault('ResourceInUse', 'The volume is attached.') : undefined;
}

export const volumeMethods: Readonly<Record<string, Method>> = {
  CnsQueryVolume(call, site) {
    const filter = call.need('filter');
    const ids = filter.all('volumeIds').map((id) => id.textAt('id'));
    const volumes = [...site.state.volumes].filter(
      ([id]) => (!ids.length || ids.includes(id)) && site.state.cnsKnows(id),
    );
    const render = ([id, volume]: (typeof volumes)[number]): string => {
      const { name, policy, clusters, labels = {}, pods = [], flavors = {}, isFileVolume } = volume;
      const clusterFields = (cluster = ''): string[] => [
        leaf('clusterId', cluster),
        leaf('clusterFlavor', flavors[cluster] ?? 'VANILLA'),
      ];
      const pairs = Object.entries(labels).map(([key, value]) =>
        element('labels', leaf('key', key), leaf('value', value)),
      );
      return element(
        'volumes',
        [element('volumeId', leaf('id', id)), leaf('name', name), leaf('storagePolicyId', policy)],
        leaf('volumeType', isFileVolume ? 'FILE' : 'BLOCK'),
        element(
          'metadata',
          element('containerCluster', clusterFields(clusters[0])),
          element('entityMetadata', leaf('entityName', name), pairs, leaf('entityType', 'PERSISTENT_VOLUME')),
          pods.map((pod) =>
            element('entityMetadata', leaf('entityName', pod), leaf('entityType', 'POD'), leaf('namespace', 'shop')),
          ),
          clusters.map((cluster) => element('containerClusterArray', clusterFields(cluster))),
        ),
        element('backingObjectDetails', leaf('capacityInMb', 10_240)),
      );
    };
    return element('returnval', renderPage(volumes, render, filter.at('cursor'), site));
  },

  CnsQueryVolumeInfo: (call, { tasks, state }) =>
    tasks.start('query', undefined, () => {
      const id = call.need('volumes.id').text;
      if (!state.cnsKnows(id)) return renderBatchResult(new Fault('NotFound', 'The volume does not exist.'));
      const disk = element('vStorageObject', element('config', leaf('createTime', state.volumes.get(id)?.createdAt)));
      return element('result:CnsVolumeOperationBatchResult', element('volumeResults', element('volumeInfo', disk)));
    }),

  CnsUpdateVolumeMetadata: (call, { tasks, state }) =>
    tasks.start('query', undefined, () => {
      const id = call.need('updateSpecs.volumeId.id').text;
      const metadata = call.need('updateSpecs.metadata');
      const volume = state.volumes.get(id);
      if (!volume || !state.cnsKnows(id)) return renderBatchResult(new Fault('NotFound', 'The volume does not exist.'));
      if (!metadata.textAt('containerCluster.clusterId')) throw new Fault('InvalidArgument', 'containerCluster');
      const entities = metadata.all('entityMetadata');
      const byType = new Map(entities.map((entity) => [entity.textAt('entityType'), entity]));
      if (!volume.isFileVolume && byType.size < entities.length)
        throw new Fault('InvalidArgument', 'Duplicated entity for each entity type in one cluster is found');
      const labels = byType.get('PERSISTENT_VOLUME')?.all('labels');
      if (!labels) return renderBatchResult();
      volume.labels = Object.fromEntries(labels.map((label) => [label.need('key').text, label.need('value').text]));
      return renderBatchResult();
    }),

  CnsQuerySnapshots: (call, site) =>
    site.tasks.start('query', undefined, () => {
      const items = [...site.state.snapshots].map(([id, { name, volume }]) => {
        const ids = [element('snapshotId', leaf('id', id)), element('volumeId', leaf('id', volume))];
        return element('entries', element('snapshot', ids, leaf('description', name)));
      });
      return element(
        'result:CnsSnapshotQueryResult',
        renderPage(items, String, call.at('snapshotQueryFilter.cursor'), site),
      );
    }),

  CnsDeleteVolume(call, { tasks, state }) {
    if (call.all('volumeIds').length !== 1) throw new Fault('InvalidArgument', 'volumeIds');
    const id = call.need('volumeIds.id').text;
    return tasks.start('deleteVolume', id, () => {
      const refusal = findVolumeRefusal(state, id);
      if (refusal) return renderBatchResult(refusal);
      if (call.textAt('deleteDisk') === 'true') state.files.delete(state.volumes.get(id)?.file ?? '');
      state.volumes.delete(id);
      return renderBatchResult();
    });
  },

  CnsDeleteSnapshots(call, { tasks, state }) {
    const spec = call.need('snapshotDeleteSpecs');
    return tasks.start('deleteSnapshot', spec.need('volumeId.id').text, () =>
      renderBatchResult(state.snapshots.delete(spec.need('snapshotId.id').text) ? undefined : new Fault('NotFound')),
    );
  },
};

export const policyMethods: Readonly<Record<string, Method>> = {
  PbmRetrieveServiceContent: () =>
    element('returnval', reference('profileManager', { type: 'PbmProfileProfileManager', id: 'ProfileManager' })),

  PbmQueryProfile: (_call, { state }) =>
    [...state.policies.keys()].map((id) => element('returnval', leaf('uniqueId', id))).join(''),

  PbmRetrieveContent: (call, { state }) =>
    call
      .all('profileIds')
      .map((profile) => {
        const id = profile.need('uniqueId').text;
        const policy = state.policies.get(id);
        if (!policy) throw new Fault('InvalidArgument', 'profileId');
        const fields = [leaf('name', policy.name), leaf('creationTime', policy.createdAt)];
        return element('returnval', element('profileId', leaf('uniqueId', id)), fields);
      })
      .join(''),

  PbmDelete(call, { state }) {
    const id = call.need('profileId.uniqueId').text;
    const inUse = [...state.volumes.values()].some(({ policy }) => policy === id);
    if (!inUse && state.policies.delete(id)) return '';
    return element('returnval', new Fault(inUse ? 'PbmResourceInUse' : 'InvalidArgument').embed('fault'));
  },
};

import { element, leaf, type Ref, reference, type Xml } from '../../providers/vsphere/client/xml.ts';
import { Fault } from './faults.ts';
import { buildBiosUuid, isCloning, isHidden, type SimDisk, type SimEntity, type VCenterState } from './state.ts';
import type { TaskList } from './tasks.ts';

const SUPERTYPES: Readonly<Record<string, string>> = { ClusterComputeResource: 'ComputeResource' };
const NEEDS_READ = new Set(['customValue', 'configurationEx']);
const DATACENTER_FOLDER = /^(vm|host|datastore|network)Folder$/;

/** Hands out a long retrieval a page at a time. */
export class Pages {
  readonly #size: number;
  readonly #rest = new Map<string, string[]>();
  #tokens = 0;

  constructor(size: number) {
    this.#size = size;
  }

  first(objects: string[]): string {
    if (!objects.length) return '';
    const token = objects.length > this.#size ? String(++this.#tokens) : undefined;
    if (token) this.#rest.set(token, objects.slice(this.#size));
    return element('returnval', leaf('token', token), objects.slice(0, this.#size));
  }

  /** A token works once. */
  next(token: string): string {
    const objects = this.#rest.get(token);
    if (!objects) throw new Fault('InvalidArgument', 'A specified parameter was not correct: token');
    this.#rest.delete(token);
    return this.first(objects);
  }
}

/** The property collector. */
export class Collector {
  readonly #state: VCenterState;
  readonly #tasks: TaskList;

  constructor(state: VCenterState, tasks: TaskList) {
    this.#state = state;
    this.#tasks = tasks;
  }

  /** Gives the `objects` elements. Without a session it still succeeds, with every property in `missingSet`. */
  retrieve(spec: Xml, hasSession: boolean, soapAction: string): string[] {
    const found = new Map<string, Ref>();
    for (const start of spec.all('objectSet')) {
      const { ref } = start.need('obj');
      found.set(ref.id, ref);
      const steps = new Map(start.all('selectSet').map((step) => [step.textAt('name'), step]));
      this.#walk(this.#state.entities.get(ref.id), start, steps, found);
    }
    const wanted = spec.all('propSet').map((set) => ({ type: set.need('type').text, paths: set.all('pathSet') }));
    return [...found.values()].map((ref) => {
      const missing = (path: string, type: string): string =>
        element('missingSet', leaf('path', path), new Fault(type).embed('fault'));
      const entity = this.#state.entities.get(ref.id);
      if (!((entity && !isHidden(entity)) || this.#tasks.infos.has(ref.id) || ref.type === 'CustomFieldsManager')) {
        if (spec.textAt('reportMissingObjectsInResults') !== 'true') throw new Fault('ManagedObjectNotFound');
        return element('objects', reference('obj', ref), missing('', 'ManagedObjectNotFound'));
      }
      const paths = wanted
        .filter(({ type }) => (entity ? isA(entity, type) : type === ref.type))
        .flatMap((set) => set.paths);
      const properties = paths.map(({ text: path }) => {
        if (!hasSession) return missing(path, 'NotAuthenticated');
        if (entity?.viewOnly && NEEDS_READ.has(path)) return missing(path, 'NoPermission');
        if (entity && isCloning(entity) && path.startsWith('config.')) return '';
        const value = entity ? this.#renderProperty(entity, path) : this.#renderManagerProperty(ref, path, soapAction);
        return value && element('propSet', leaf('name', path), value);
      });
      return element('objects', reference('obj', ref), properties);
    });
  }

  #walk(from: SimEntity | undefined, spec: Xml, steps: Map<string | undefined, Xml>, found: Map<string, Ref>): void {
    for (const selection of spec.all('selectSet')) {
      const step = steps.get(selection.textAt('name'));
      if (!step) throw new Fault('InvalidArgument', 'undefined TraversalSpec name');
      if (!from || !isA(from, step.need('type').text)) continue;
      const path = step.need('path').text;
      const folder = DATACENTER_FOLDER.exec(path)?.[1];
      for (const child of [...from.children].map((id) => this.#state.entity(id))) {
        if (isHidden(child) || (path !== 'childEntity' && child.name !== folder)) continue;
        found.set(child.id, child);
        this.#walk(child, step, steps, found);
      }
    }
  }

  #renderManagerProperty({ type, id }: Ref, path: string, soapAction: string): string {
    if (type === 'Task' && path === 'info') {
      const info = this.#tasks.infos.get(id) ?? '';
      // vCenter hides a result whose type is in the vsan namespace from a caller that uses another namespace.
      const shown = soapAction.includes('urn:vsan/') ? info : info.replace(/<result xsi:type="Cns.*<\/result>/s, '');
      return element('val:TaskInfo', shown);
    }
    if (path !== 'field') throw new Fault('InvalidProperty', path);
    const fields = this.#state.fields.map((name, key) =>
      element('CustomFieldDef', leaf('key', key), leaf('name', name)),
    );
    return element('val:ArrayOfCustomFieldDef', fields);
  }

  #renderProperty({ id, name, parent, children, attributes, vm }: SimEntity, path: string): string {
    const state = this.#state;
    const val = (value: string | number | boolean | undefined): string => leaf('val', value);
    switch (path) {
      case 'name':
        return val(escapeName(name));
      case 'parent':
        return parent ? reference('val', state.entity(parent)) : '';
      case 'childEntity':
        return element(
          'val',
          ...[...children].map((child) => reference('ManagedObjectReference', state.entity(child))),
        );
      case 'customValue':
        return element(
          'val',
          [...attributes].map(([field, value]) =>
            element('CustomFieldValue', leaf('key', state.fields.indexOf(field)), leaf('value', value)),
          ),
        );
      case 'configurationEx':
        return this.#renderConfiguration();
      case 'runtime.powerState':
        return val(isCloning(state.entity(id)) ? 'poweredOff' : vm?.power);
      case 'runtime.connectionState':
        return val('connected');
      case 'runtime.question':
        return vm?.question ? element('val:VirtualMachineQuestionInfo', leaf('id', 1), leaf('text', vm.question)) : '';
      case 'config.template':
        return val(vm?.template);
      case 'config.uuid':
        return val(buildBiosUuid(id));
      case 'config.instanceUuid':
        return val(buildBiosUuid(id).replace(/^42/, '50'));
      case 'config.createDate':
        return val(vm?.createdAt);
      case 'config.managedBy':
        return vm?.managedBy
          ? element('val:ManagedByInfo', leaf('extensionKey', vm.managedBy), leaf('type', vm.managedAs ?? 'vm'))
          : '';
      case 'config.files.vmPathName':
        return val(`[LocalDS_0] ${id}/${vm?.fileName}.${vm?.template ? 'vmtx' : 'vmx'}`);
      case 'config.hardware.device':
        return element(
          'val',
          vm?.disks.map((disk) => renderDisk(disk, state.entity(state.datastore))) ?? [],
          vm?.iso ? renderCdrom(`[LocalDS_0] ${id}/${vm.iso}`) : '',
        );
      case 'config.hardware.numCPU':
        return val(4);
      case 'config.hardware.memoryMB':
        return val(16_384);
      case 'snapshot.currentSnapshot':
        return '';
      case 'snapshot.rootSnapshotList':
        return vm?.hasSnapshot ? element('val', element('VirtualMachineSnapshotTree', leaf('name', 'before'))) : '';
      default:
        throw new Fault('InvalidProperty', path);
    }
  }

  #renderConfiguration(): string {
    const { groups, rules, entities } = this.#state;
    const members = (ids: string[]): string[] =>
      ids.filter((id) => entities.has(id)).map((id) => reference('vm', { type: 'VirtualMachine', id }));
    return element(
      'val:ClusterConfigInfoEx',
      [...rules].map(([key, { name, group }]) =>
        element('rule:ClusterVmHostRuleInfo', leaf('key', key), leaf('name', name), leaf('vmGroupName', group)),
      ),
      [...groups].map(([name, ids]) => element('group:ClusterVmGroup', leaf('name', name), members(ids))),
    );
  }
}

export function escapeName(name: string): string {
  return name.replace(/[%/\\]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
}

function isA(entity: SimEntity, type: string): boolean {
  return type === 'ManagedEntity' || type === entity.type || type === SUPERTYPES[entity.type];
}

function renderCdrom(file: string): string {
  const backing = element('backing:VirtualCdromIsoBackingInfo', leaf('fileName', file));
  return element('VirtualDevice:VirtualCdrom', leaf('key', 3000), backing);
}

function renderDisk({ key, file, volumeId }: SimDisk, datastore: Ref): string {
  return element(
    'VirtualDevice:VirtualDisk',
    leaf('key', key),
    element('backing:VirtualDiskFlatVer2BackingInfo', leaf('fileName', file), reference('datastore', datastore)),
    [leaf('controllerKey', 1000), leaf('unitNumber', key - 2000), leaf('capacityInKB', 120 * 2 ** 20)],
    volumeId ? element('vDiskId', leaf('id', volumeId)) : '',
  );
}

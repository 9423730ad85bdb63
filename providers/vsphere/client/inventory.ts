import { chunks, CloudError } from 'cloudreap/plugin';
import { buildObjectSet, type Content, retrieve } from './collector.ts';
import type { Soap } from './soap.ts';
import { element, leaf, parseTime, type Ref, type Xml } from './xml.ts';

export interface Disk {
  key: string;
  /** The path, as `[datastore] folder/name.vmdk`. It is empty for a disk that has no file. */
  file: string;
  /** The parent files, if this is a delta disk. */
  parents: string[];
  /** This is set for a first-class disk. A CNS volume is such a disk, and has the same id. */
  volumeId?: string;
  datastore?: Ref;
  capacityKb: number;
  controllerKey?: string;
  unitNumber?: string;
}

export interface Machine {
  powerState: string;
  connectionState: string;
  isTemplate: boolean;
  /** This is undefined if vCenter cannot read the VM's configuration. */
  disks?: Disk[];
  vmx: string;
  /** Its BIOS UUID, which is in a `providerID`, and its instance UUID, which is its Machine's uid. */
  uuids: string[];
  hasSnapshots: boolean;
  createdAt?: string;
  /** The key of the vCenter extension that runs it, such as Site Recovery Manager or the Supervisor. */
  managedBy?: string;
  /** The type of the VM, as that extension names it. */
  managedAs?: string;
  /** The path of the ISO image in its last CD-ROM drive that has one. */
  iso?: string;
  /** The text of a pending question, which blocks the VM until somebody answers. */
  question?: string;
  cores: number;
  ramMb: number;
}

export interface Group {
  name: string;
  members: string[];
}

export interface Rule extends Group {
  key: string;
  groups: string[];
}

/** Anything in the inventory tree. */
export interface Entity {
  ref: Ref;
  /** The name as users see it, without vCenter's escapes. */
  name: string;
  parent?: Ref;
  /** Custom attributes, as `name=value`. */
  attributes: string[];
  /** A folder's children. Undefined means that the reply omitted them, and not that the folder is empty. */
  children?: Ref[];
  machine?: Machine;
  drs?: { groups: Group[]; rules: Rule[] };
  /** Why a host cluster's groups and rules could not be read. */
  drsFault?: CloudError;
}

/** Both maps are keyed by id. An object that could be read only in part is in `faults` and not in `entities`. */
export interface Entities {
  entities: Map<string, Entity>;
  faults: Map<string, CloudError>;
}

/** A VM that its folder lists, and that cannot be read because it is not completely created. */
export interface PendingVm {
  ref: Ref;
  folder: Ref;
}

export interface Tree extends Entities {
  pendingVms: PendingVm[];
}

type Field = [key: string | undefined, value: string | undefined];

const PROPERTIES = {
  CustomFieldsManager: ['field'],
  ManagedEntity: ['name', 'parent', 'customValue'],
  Folder: ['childEntity'],
  ClusterComputeResource: ['configurationEx'],
  VirtualMachine: [
    'runtime.powerState',
    'runtime.connectionState',
    'runtime.question',
    'config.template',
    'config.uuid',
    'config.instanceUuid',
    'config.createDate',
    'config.managedBy',
    'config.files.vmPathName',
    'config.hardware.device',
    'config.hardware.numCPU',
    'config.hardware.memoryMB',
    'snapshot.rootSnapshotList',
  ],
};

/** A privilege on an object's descendant lets a login see the object, but not read these properties. */
const DETAILS: readonly string[] = ['customValue', 'configurationEx'];

const BELOW_FOLDER = ['children', 'vms', 'hosts', 'datastores', 'networks', 'rootPool', 'appVms'];
/** The steps of the traversal, by name. Each has a type, the property to follow, and the steps to take from there. */
const WALK: Readonly<Record<string, [string, string, string[]]>> = {
  children: ['Folder', 'childEntity', BELOW_FOLDER],
  vms: ['Datacenter', 'vmFolder', ['children']],
  hosts: ['Datacenter', 'hostFolder', ['children']],
  datastores: ['Datacenter', 'datastoreFolder', ['children']],
  networks: ['Datacenter', 'networkFolder', ['children']],
  rootPool: ['ComputeResource', 'resourcePool', ['pools']],
  pools: ['ResourcePool', 'resourcePool', ['pools', 'appVms']],
  appVms: ['VirtualApp', 'vm', []],
};
const TRAVERSAL = Object.entries(WALK).map(([name, [type, path, next]]) =>
  element(
    'selectSet:TraversalSpec',
    [leaf('name', name), leaf('type', type), leaf('path', path), leaf('skip', false)],
    next.map((step) => element('selectSet', leaf('name', step))),
  ),
);

/** Reads the whole inventory tree. It creates no view, so it leaves nothing behind on the server. */
export async function readInventory(soap: Soap, signal: AbortSignal): Promise<Tree> {
  for (let tries = 1; ; tries++) {
    const tree = await read(soap, (content) => [buildObjectSet(content.need('rootFolder').ref, TRAVERSAL)], signal);
    const absent = [...tree.entities.values()].flatMap(({ ref: folder, children = [] }) =>
      children.filter((ref) => !wasRead(tree, ref)).map((ref) => ({ ref, folder })),
    );
    // A missing child was deleted meanwhile, is still being created, or was wrongly omitted from the listing.
    const { exist, pendingVms } = await recheckChildren(soap, absent, signal);
    if (tree.entities.size + tree.faults.size && !exist) return { ...tree, pendingVms };
    if (tries === 3) throw new CloudError('transient', 'the vCenter returned an incomplete inventory');
  }
}

/**
 * Reads these children again. It returns whether any can be read now, and which of the unreadable VMs their folders
 * still list.
 */
export async function recheckChildren(
  soap: Soap,
  children: readonly PendingVm[],
  signal: AbortSignal,
): Promise<{ exist: boolean; pendingVms: PendingVm[] }> {
  const found = { exist: false, pendingVms: [] as PendingVm[] };
  for (const chunk of chunks(children)) {
    const now = await readEntities(
      soap,
      chunk.flatMap(({ ref, folder }) => [ref, folder]),
      signal,
    );
    for (const child of chunk) {
      const { ref, folder } = child;
      const isListed =
        now.faults.has(folder.id) || now.entities.get(folder.id)?.children?.some(({ id }) => id === ref.id);
      if (wasRead(now, ref)) found.exist = true;
      else if (isListed && ref.type === 'VirtualMachine') found.pendingVms.push(child);
    }
  }
  return found;
}

function wasRead({ entities, faults }: Entities, { id }: Ref): boolean {
  return entities.has(id) || faults.has(id);
}

export function readEntities(soap: Soap, refs: readonly Ref[], signal: AbortSignal): Promise<Entities> {
  const unique = [...new Map(refs.map((ref) => [ref.id, ref])).values()];
  return read(soap, () => unique.map((ref) => buildObjectSet(ref)), signal);
}

/** The key of the custom attribute of this name, if one is defined for the type or for all. */
export async function readFieldKey(
  soap: Soap,
  name: string,
  type: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const objects = (content: Xml): string[] => [buildObjectSet(content.need('customFieldsManager').ref)];
  const readFields = ({ properties }: Content): Xml[] => properties.get('field')?.children ?? [];
  const fields = (await retrieve(soap, { properties: PROPERTIES, objects }, readFields, signal)).flat();
  return fields
    .find((field) => field.textAt('name') === name && (field.textAt('managedObjectType') || type) === type)
    ?.textAt('key');
}

async function read(soap: Soap, from: (content: Xml) => string[], signal: AbortSignal): Promise<Entities> {
  const objects = (content: Xml): string[] => [
    ...content.all('customFieldsManager').map(({ ref }) => buildObjectSet(ref)),
    ...from(content),
  ];
  const fieldNames = new Map<string | undefined, string | undefined>();
  const digest = (content: Content): [Entity, Field[], CloudError?][] => {
    const values = (name: string): Xml[] => content.properties.get(name)?.children ?? [];
    if (content.ref.type !== 'CustomFieldsManager') {
      const custom = values('customValue').map((one): Field => [one.textAt('key'), one.textAt('value')]);
      return [[parseEntity(content), custom, lacksOnlyDetails(content) ? undefined : content.fault]];
    }
    if (content.fault) throw content.fault;
    for (const field of values('field')) fieldNames.set(field.textAt('key'), field.textAt('name'));
    return [];
  };
  const found: Entities = { entities: new Map(), faults: new Map() };
  for (const [entity, custom, fault] of (
    await retrieve(soap, { properties: PROPERTIES, objects }, digest, signal)
  ).flat()) {
    entity.attributes = [...new Map(custom)].map(([key, value = '']) => `${fieldNames.get(key) ?? key}=${value}`);
    if (fault) found.faults.set(entity.ref.id, fault);
    else found.entities.set(entity.ref.id, entity);
  }
  return found;
}

/** Only VMs and folders are ever destroyed, so no other object's attributes decide anything. */
function lacksOnlyDetails({ ref, unread }: Content): boolean {
  return ref.type !== 'VirtualMachine' && ref.type !== 'Folder' && unread.every((path) => DETAILS.includes(path));
}

/** vCenter writes `%`, `/` and `\` in a name as `%25`, `%2f` and `%5c`. */
export function unescapeName(name: string): string {
  return name.replace(/%(25|2f|5c)/gi, (escape) => decodeURIComponent(escape));
}

function parseEntity({ ref, properties, unread, fault }: Content): Entity {
  const configuration = properties.get('configurationEx');
  return {
    ref,
    name: unescapeName(properties.get('name')?.text ?? ''),
    parent: properties.get('parent')?.ref,
    attributes: [],
    children: properties.get('childEntity')?.children.map((child) => child.ref),
    machine: ref.type === 'VirtualMachine' ? parseMachine(properties) : undefined,
    drs: configuration && parseDrs(configuration),
    drsFault: unread.includes('configurationEx') ? fault : undefined,
  };
}

function parseMachine(properties: Content['properties']): Machine {
  const text = (name: string): string => properties.get(name)?.text ?? '';
  const devices = properties.get('config.hardware.device')?.children;
  return {
    powerState: text('runtime.powerState'),
    connectionState: text('runtime.connectionState') || 'connected',
    isTemplate: text('config.template') === 'true',
    disks: devices?.filter(({ type }) => type === 'VirtualDisk').map(parseDisk),
    vmx: text('config.files.vmPathName'),
    uuids: [text('config.uuid'), text('config.instanceUuid')].filter(Boolean),
    hasSnapshots: Boolean(properties.get('snapshot.rootSnapshotList')?.children.length),
    createdAt: parseTime(text('config.createDate')),
    managedBy: properties.get('config.managedBy')?.textAt('extensionKey') || undefined,
    managedAs: properties.get('config.managedBy')?.textAt('type'),
    iso: devices?.findLast(hasIso)?.textAt('backing.fileName'),
    question: readQuestion(properties),
    cores: Number(text('config.hardware.numCPU')),
    ramMb: Number(text('config.hardware.memoryMB')),
  };
}

function hasIso(device: Xml): boolean {
  return device.type === 'VirtualCdrom' && device.at('backing')?.type === 'VirtualCdromIsoBackingInfo';
}

/** The text of a VM's pending question, on one line. */
export function readQuestion(properties: Content['properties']): string | undefined {
  return properties.get('runtime.question')?.textAt('text')?.replace(/\s+/g, ' ').trim();
}

function parseDisk(device: Xml): Disk {
  const parents: string[] = [];
  for (let parent = device.at('backing.parent'); parent; parent = parent.at('parent')) {
    parents.push(parent.textAt('fileName') ?? '');
  }
  return {
    key: device.need('key').text,
    file: device.textAt('backing.fileName') ?? '',
    parents,
    volumeId: device.textAt('vDiskId.id') || undefined,
    datastore: device.at('backing.datastore')?.ref,
    capacityKb: Number(device.textAt('capacityInKB') ?? 0),
    controllerKey: device.textAt('controllerKey'),
    unitNumber: device.textAt('unitNumber'),
  };
}

function parseDrs(configuration: Xml): Entity['drs'] {
  const parseGroup = (node: Xml): Group => ({
    name: node.textAt('name') ?? '',
    members: node.all('vm').map(({ text }) => text),
  });
  const groups = configuration.all('group').filter(({ type }) => type === 'ClusterVmGroup');
  return {
    groups: groups.map(parseGroup),
    rules: configuration.all('rule').map((rule) => ({
      ...parseGroup(rule),
      key: rule.textAt('key') ?? '',
      groups: ['vmGroupName', 'vmGroup', 'dependsOnVmGroup'].flatMap((field) => rule.textAt(field) ?? []),
    })),
  };
}

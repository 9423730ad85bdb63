export type PowerState = 'poweredOn' | 'poweredOff' | 'suspended';

export interface SimDisk {
  key: number;
  file: string;
  volumeId?: string;
}

export interface SimEntity {
  id: string;
  type: string;
  name: string;
  parent?: string;
  children: Set<string>;
  attributes: Map<string, string>;
  vm?: {
    power: PowerState;
    template: boolean;
    createdAt: string;
    disks: SimDisk[];
    hasSnapshot: boolean;
    /** The name in its files, which a rename leaves as it is. */
    fileName: string;
  } & Pick<VmOptions, 'poweredOffAt' | 'managedBy' | 'managedAs' | 'iso' | 'question' | 'disabledBy'>;
  /** For a clone: until when only its folder shows it, and until when it has no configuration and is busy. */
  cloning?: { hiddenUntil: number; endsAt: number };
  /** The login may see it, and not read its details. */
  viewOnly?: boolean;
}

export interface VmOptions {
  folder?: string;
  power?: PowerState;
  template?: boolean;
  createdAt?: string;
  /** It has a snapshot, but none that is current. */
  hasSnapshot?: boolean;
  /** The time of its last VmPoweredOffEvent, if vCenter still has one. */
  poweredOffAt?: string;
  /** The key of the extension that manages it. */
  managedBy?: string;
  managedAs?: string;
  /** The name of an ISO image in its own folder, which is in its CD-ROM drive. */
  iso?: string;
  /** Until it is answered, the VM takes no task. */
  question?: string;
  /** The extension that has disabled `Destroy_Task`. */
  disabledBy?: string;
}

export interface VolumeOptions {
  clusters: readonly string[];
  policy?: string;
  createdAt?: string;
  labels?: Readonly<Record<string, string>>;
  /** The names of the pods that CNS records on it. */
  pods?: readonly string[];
  /** By cluster id, where it is not `VANILLA`. */
  flavors?: Readonly<Record<string, string>>;
  isFileVolume?: boolean;
  /** CNS leaves it out of its listings, and does not find it. */
  unlisted?: 'while attached' | 'always';
}

export interface Thing {
  kind: string;
  name: string;
  /** Whatever about it a request could change. */
  detail?: string;
}

export function biosUuid(vm: string): string {
  return `42${vm.replace(/\D/g, '').padStart(6, '0')}-b105-4c0d-9e57-0123456789ab`;
}

export function isHidden({ cloning }: SimEntity): boolean {
  return cloning !== undefined && Date.now() < cloning.hiddenUntil;
}

export function isCloning({ cloning }: SimEntity): boolean {
  return cloning !== undefined && Date.now() < cloning.endsAt;
}

/** What a simulated vCenter holds. Each method that adds something gives its id. */
export class VCenterState {
  readonly entities = new Map<string, SimEntity>();
  readonly files = new Set<string>();
  readonly categories = new Map<string, string>();
  /** By the id of a category. */
  readonly descriptions = new Map<string, string>();
  /** As on VMware's simulator, `objects` goes on naming a VM that has been destroyed. */
  readonly tags = new Map<string, { name: string; category: string; objects: Map<string, string> }>();
  readonly volumes = new Map<string, VolumeOptions & { name: string; file: string }>();
  readonly snapshots = new Map<string, { name: string; volume: string }>();
  readonly policies = new Map<string, { name: string; createdAt: string }>();
  readonly groups = new Map<string, string[]>();
  readonly rules = new Map<string, { name: string; group: string }>();
  /** The names of the custom attributes; each one's key is its position. */
  readonly fields: string[] = [];
  #serial = 0;
  readonly root = this.#add('Folder', 'group-d', 'Datacenters');
  readonly vmFolder = this.datacenter('DC0');
  readonly hostCluster = this.#add('ClusterComputeResource', 'domain-c', 'DC0_C0', this.#besideVmFolder('host'));
  readonly datastore = this.#add('Datastore', 'datastore-', 'LocalDS_0', this.#besideVmFolder('datastore'));

  /** Gives the id of its VM folder. */
  datacenter(name: string): string {
    const datacenter = this.#add('Datacenter', 'datacenter-', name, this.root);
    for (const part of ['host', 'datastore', 'network']) this.#add('Folder', `group-${part[0]}`, part, datacenter);
    return this.#add('Folder', 'group-v', 'vm', datacenter);
  }

  folder(name: string, parent = this.vmFolder): string {
    return this.#add('Folder', 'group-v', name, parent);
  }

  vm(name: string, options: VmOptions = {}): string {
    const { folder = this.vmFolder, template = false, hasSnapshot = false, ...rest } = options;
    const { power = template ? 'poweredOff' : 'poweredOn', createdAt = new Date().toISOString() } = options;
    const id = this.#add('VirtualMachine', 'vm-', name, folder);
    this.entity(id).vm = {
      ...rest,
      power,
      template,
      createdAt,
      hasSnapshot,
      fileName: name,
      disks: [],
    };
    this.attachDisk(id, `[LocalDS_0] ${id}/${name}.vmdk`);
    return id;
  }

  /** Makes a VM a clone that starts now. Both times count from then. */
  startCloning(vm: string, hiddenMs: number, totalMs = hiddenMs): void {
    this.entity(vm).cloning = { hiddenUntil: Date.now() + hiddenMs, endsAt: Date.now() + totalMs };
  }

  /** A second host cluster, on which the login has only the right that a right on one of its pools gives. */
  viewOnlyHostCluster(name: string): string {
    const id = this.#add('ClusterComputeResource', 'domain-c', name, this.#besideVmFolder('host'));
    this.entity(id).viewOnly = true;
    return id;
  }

  attachDisk(vm: string, file: string, volumeId?: string): void {
    const disks = this.entity(vm).vm?.disks ?? [];
    disks.push({ key: (disks.at(-1)?.key ?? 1999) + 1, file, volumeId });
    this.files.add(file);
  }

  attachVolume(vm: string, volumeId: string): void {
    this.attachDisk(vm, `[LocalDS_0] fcd/${volumeId}.vmdk`, volumeId);
  }

  setAttribute(id: string, name: string, value: string): void {
    if (!this.fields.includes(name)) this.fields.push(name);
    this.entity(id).attributes.set(name, value);
  }

  category(name: string): string {
    return this.#put(this.categories, `urn:vmomi:InventoryServiceCategory:${this.#uuid()}:GLOBAL`, name);
  }

  tag(name: string, category: string): string {
    const tag = { name, category, objects: new Map() };
    return this.#put(this.tags, `urn:vmomi:InventoryServiceTag:${this.#uuid()}:GLOBAL`, tag);
  }

  attachTag(tag: string, object: string): void {
    this.tags.get(tag)?.objects.set(object, this.entity(object).type);
  }

  volume(name: string, options: VolumeOptions): string {
    const id = this.#uuid();
    const file = `[LocalDS_0] fcd/${id}.vmdk`;
    this.files.add(file);
    return this.#put(this.volumes, id, { createdAt: new Date().toISOString(), ...options, name, file });
  }

  volumeSnapshot(name: string, volume: string): string {
    return this.#put(this.snapshots, this.#uuid(), { name, volume });
  }

  isAttached(volume: string): boolean {
    return [...this.entities.values()].some(({ vm }) => vm?.disks.some(({ volumeId }) => volumeId === volume));
  }

  cnsKnows(id: string): boolean {
    const volume = this.volumes.get(id);
    return volume !== undefined && (!volume.unlisted || (volume.unlisted === 'while attached' && !this.isAttached(id)));
  }

  policy(name: string, createdAt = new Date().toISOString()): string {
    return this.#put(this.policies, this.#uuid(), { name, createdAt });
  }

  vmGroup(name: string, members: readonly string[]): string {
    return this.#put(this.groups, name, [...members]);
  }

  rule(name: string, group: string): string {
    return this.#put(this.rules, String(++this.#serial), { name, group });
  }

  entity(id: string): SimEntity {
    const entity = this.entities.get(id);
    if (!entity) throw new Error(`the simulated vCenter has no ${id}`);
    return entity;
  }

  /** Takes along everything below it, and every disk that is attached, whoever made it. */
  destroy(id: string): void {
    const { children, vm, parent = '' } = this.entity(id);
    for (const child of children) this.destroy(child);
    for (const { file, volumeId = '' } of vm?.disks ?? []) {
      this.files.delete(file);
      this.volumes.delete(volumeId);
    }
    this.entities.get(parent)?.children.delete(id);
    this.entities.delete(id);
  }

  /** Everything that exists, by id. A tag on an object is `<tag> on <object>`, and an attached disk `<file> on <VM>`. */
  snapshot(): Map<string, Thing> {
    const things = new Map<string, Thing>();
    for (const { id, type, name, parent, attributes, vm } of this.entities.values()) {
      const kind = vm ? 'vm' : type.toLowerCase();
      things.set(id, { kind, name, detail: JSON.stringify([parent, [...attributes], vm?.power]) });
      for (const { file } of vm?.disks ?? []) things.set(`${file} on ${id}`, { kind: 'attachment', name: file });
    }
    for (const file of this.files) things.set(file, { kind: 'file', name: file });
    for (const [id, name] of this.categories) things.set(id, { kind: 'category', name });
    for (const [id, { name, objects }] of this.tags) {
      things.set(id, { kind: 'tag', name });
      for (const object of objects.keys()) {
        if (this.entities.has(object)) things.set(`${id} on ${object}`, { kind: 'tagging', name });
      }
    }
    for (const [id, { name }] of this.volumes) things.set(id, { kind: 'volume', name });
    for (const [id, { name }] of this.snapshots) things.set(id, { kind: 'snapshot', name });
    for (const [id, { name }] of this.policies) things.set(id, { kind: 'policy', name });
    for (const name of this.groups.keys()) things.set(name, { kind: 'group', name });
    for (const [id, { name }] of this.rules) things.set(id, { kind: 'rule', name });
    return things;
  }

  #add(type: string, prefix: string, name: string, parent?: string): string {
    const id = prefix + ++this.#serial;
    if (parent) this.entity(parent).children.add(id);
    return this.#put(this.entities, id, { id, type, name, parent, children: new Set<string>(), attributes: new Map() });
  }

  #besideVmFolder(name: string): string | undefined {
    return [...this.entities.values()].find((entity) => entity.name === name)?.id;
  }

  #put<Value>(map: Map<string, Value>, id: string, value: NoInfer<Value>): string {
    map.set(id, value);
    return id;
  }

  #uuid(): string {
    return `${(++this.#serial).toString(16).padStart(8, '0')}-5a1e-4c0d-9e57-0123456789ab`;
  }
}

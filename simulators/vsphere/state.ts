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
  } & Pick<VmOptions, 'clonedAt' | 'poweredOffAt' | 'managedBy' | 'managedAs' | 'iso' | 'question' | 'disabledBy'>;
  /** A clone is visible only in its folder until `hiddenUntil`. It is busy and has no configuration until `endsAt`. */
  cloning?: { hiddenUntil: number; endsAt: number };
  /** Whether the login may see the object, but not read its details. */
  viewOnly?: boolean;
}

export interface VmOptions {
  folder?: string;
  power?: PowerState;
  template?: boolean;
  createdAt?: string;
  /** Whether the VM has a snapshot. The snapshot is never its current one. */
  hasSnapshot?: boolean;
  /** The time of its VmClonedEvent. A clone's `createdAt` may be that of its template. */
  clonedAt?: string;
  /** The time of its last VmPoweredOffEvent, if vCenter still has one. */
  poweredOffAt?: string;
  /** The key of the extension that manages it. */
  managedBy?: string;
  managedAs?: string;
  /** The name of an ISO image in its own folder, which is in its CD-ROM drive. */
  iso?: string;
  /** A pending question. The VM accepts no task until it is answered. */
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
  /** The flavor of each cluster id, if it is not `VANILLA`. */
  flavors?: Readonly<Record<string, string>>;
  isFileVolume?: boolean;
  /** When CNS omits the volume from its listings, and does not find it by id. */
  unlisted?: 'while attached' | 'always';
}

export interface Thing {
  kind: string;
  name: string;
  /** A summary of the fields that a request could change. */
  detail?: string;
}

export function buildBiosUuid(vm: string): string {
  return `42${vm.replace(/\D/g, '').padStart(6, '0')}-b105-4c0d-9e57-0123456789ab`;
}

export function isHidden({ cloning }: SimEntity): boolean {
  return cloning !== undefined && Date.now() < cloning.hiddenUntil;
}

export function isCloning({ cloning }: SimEntity): boolean {
  return cloning !== undefined && Date.now() < cloning.endsAt;
}

/** The contents of a simulated vCenter. Each method that adds something returns its id. */
export class VCenterState {
  readonly entities = new Map<string, SimEntity>();
  readonly files = new Set<string>();
  readonly categories = new Map<string, string>();
  /** The description of each category, by its id. */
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

  /** Adds a datacenter, and returns the id of its VM folder. */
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

  /** Turns a VM into a clone that starts now. Both durations count from now. */
  startCloning(vm: string, hiddenMs: number, totalMs = hiddenMs): void {
    this.entity(vm).cloning = { hiddenUntil: Date.now() + hiddenMs, endsAt: Date.now() + totalMs };
  }

  /** Adds a host cluster that the login can see but not read, as when it has a privilege only on one of its pools. */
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

  /** Destroys an object with everything below it, and every attached disk, whoever created that. */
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

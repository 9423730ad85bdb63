import { existsSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { element, leaf, type Ref, reference } from '../../../providers/vsphere/client/xml.ts';
import { escapeName } from '../../../simulators/vsphere/collector.ts';
import type { Seeder } from '../../../simulators/vsphere/seed.ts';
import type { Thing, VmOptions, VolumeOptions } from '../../../simulators/vsphere/state.ts';
import type { Admin } from './admin.ts';
import { Habits } from './habits.ts';

const CNS = { type: 'CnsVolumeManager', id: 'cns-volume-manager' };
const PBM = { type: 'PbmProfileProfileManager', id: 'ProfileManager' };
const FIELDS = { type: 'CustomFieldsManager', id: 'CustomFieldsManager' };
const STORAGE = element('resourceType', leaf('resourceType', 'STORAGE'));

function refOf(id: string): Ref {
  return {
    type: id.startsWith('vm-')
      ? 'VirtualMachine'
      : id.includes('datastore') || id.includes('@')
        ? 'Datastore'
        : 'Folder',
    id,
  };
}

function addDisk(unit: number, file: string, volumeId?: string, create = true) {
  const backing = element(
    'backing:VirtualDiskFlatVer2BackingInfo',
    leaf('fileName', file),
    leaf('diskMode', 'persistent'),
  );
  const place = [leaf('controllerKey', 1000), leaf('unitNumber', unit), leaf('capacityInKB', 1024)];
  const device = element(
    'device:VirtualDisk',
    leaf('key', 2000 + unit),
    backing,
    place,
    volumeId ? element('vDiskId', leaf('id', volumeId)) : '',
  );
  return element('deviceChange', leaf('operation', 'add'), create ? leaf('fileOperation', 'create') : '', device);
}

/** Fills VMware's simulator through its API, and reads it back in the shape of the built-in simulator's snapshot. */
export class VcsimSeeder implements Seeder {
  datastore = '';
  vmFolder = '';
  readonly habits = new Habits();
  readonly #admin: Admin;
  #hostCluster!: Ref;
  #pool!: Ref;
  #files = '';
  #serial = 0;
  /** The pool for the VMs of each further datacenter, by folder. */
  readonly #pools = new Map<string, Ref | undefined>();

  private constructor(admin: Admin) {
    this.#admin = admin;
  }

  static async open(admin: Admin, dir: string) {
    const seeder = new VcsimSeeder(admin);
    const [hostCluster] = await admin.all('ClusterComputeResource', ['resourcePool']);
    const [datacenter] = await admin.all('Datacenter', ['vmFolder', 'datastore']);
    seeder.#hostCluster = hostCluster.ref;
    seeder.#pool = hostCluster.values.get('resourcePool').ref;
    seeder.vmFolder = datacenter.values.get('vmFolder').text;
    seeder.datastore = datacenter.values.get('datastore').children[0].text;
    seeder.#files = join(
      dir,
      (await readdir(dir)).find((name) => name.includes('LocalDS_0')),
    );
    return seeder;
  }

  async datacenter(name: string) {
    const admin = this.#admin;
    const { ref } = (await admin.soap('CreateDatacenter', refOf('group-d1'), [leaf('name', name)])).need('returnval');
    const spec = element('spec', leaf('hostName', `${name}-host`), leaf('force', true));
    const host = await admin.task('AddStandaloneHost_Task', (await admin.property(ref, 'hostFolder')).ref, [
      spec,
      leaf('addConnected', true),
    ]);
    const compute = await admin.property(host.ref, 'parent');
    const path = `${this.#files}-${name}`;
    await mkdir(path);
    const datastores = await admin.property(host.ref, 'configManager.datastoreSystem');
    await admin.soap('CreateLocalDatastore', datastores.ref, [leaf('name', 'LocalDS_0'), leaf('path', path)]);
    const folder = (await admin.property(ref, 'vmFolder')).text;
    this.#pools.set(folder, (await admin.property(compute.ref, 'resourcePool')).ref);
    return folder;
  }

  async folder(name: string, parent = this.vmFolder) {
    const id = (await this.#admin.soap('CreateFolder', refOf(parent), [leaf('name', escapeName(name))])).need(
      'returnval',
    ).text;
    this.#pools.set(id, this.#pools.get(parent));
    return id;
  }

  async vm(plainName: string, options: VmOptions = {}) {
    const { folder = this.vmFolder, template, hasSnapshot, createdAt } = options;
    const { power = template ? 'poweredOff' : 'poweredOn' } = options;
    const name = escapeName(plainName);
    const home = `[LocalDS_0] home-${++this.#serial}`;
    const controller = element(
      'device:ParaVirtualSCSIController',
      leaf('key', 1000),
      leaf('busNumber', 0),
      leaf('sharedBus', 'noSharing'),
    );
    const config = element(
      'config',
      [leaf('name', name), leaf('guestId', 'otherGuest'), element('files', leaf('vmPathName', `${home}/${name}.vmx`))],
      [element('deviceChange', leaf('operation', 'add'), controller), addDisk(0, `${home}/${name}.vmdk`)],
    );
    const pool = reference('pool', this.#pools.get(folder) ?? this.#pool);
    const { ref } = await this.#admin.task('CreateVM_Task', refOf(folder), [config, pool]);
    if (power !== 'poweredOff') await this.#admin.soap('PowerOnVM_Task', ref);
    if (power === 'suspended') await this.#admin.task('SuspendVM_Task', ref);
    if (hasSnapshot) await this.#admin.task('CreateSnapshot_Task', ref, [leaf('name', 'before')]);
    if (template) await this.#admin.soap('MarkAsTemplate', ref);
    if (createdAt) this.habits.dates.set(ref.id, createdAt);
    return ref.id;
  }

  async powerOff(vm: string) {
    await this.#admin.task('PowerOffVM_Task', refOf(vm));
  }

  startCloning(vm: string, hiddenMs: number) {
    this.habits.hiddenUntil.set(vm, Date.now() + hiddenMs);
  }

  async viewOnlyHostCluster(name: string) {
    const { ref } = await this.#admin.property(this.#hostCluster, 'parent');
    const made = await this.#admin.soap('CreateClusterEx', ref, [leaf('name', name), element('spec')]);
    const id = made.need('returnval').text;
    this.habits.viewOnly.add(id);
    return id;
  }

  async attachDisk(vm: string, file: string, volumeId?: string) {
    const path = join(this.#files, file.replace('[LocalDS_0] ', ''));
    await mkdir(dirname(path), { recursive: true });
    const change = addDisk(++this.#serial, file, volumeId, !existsSync(path));
    await this.#admin.task('ReconfigVM_Task', refOf(vm), [element('spec', change)]);
  }

  attachVolume(vm: string, volumeId: string) {
    return this.attachDisk(vm, `[LocalDS_0] fcd/${volumeId}.vmdk`, volumeId);
  }

  async setAttribute(id: string, name: string, value: string) {
    const known = (await this.#admin.property(FIELDS, 'field')).children.find((field) => field.textAt('name') === name);
    const field =
      known ?? (await this.#admin.soap('AddCustomFieldDef', FIELDS, [leaf('name', name)])).need('returnval');
    await this.#admin.soap('SetField', FIELDS, [
      reference('entity', refOf(id)),
      leaf('key', field.textAt('key')),
      leaf('value', value),
    ]);
  }

  category(name: string) {
    return this.#admin.rest('POST', 'tagging/category', { create_spec: { name, cardinality: 'SINGLE' } });
  }

  tag(name: string, category: string) {
    return this.#admin.rest('POST', 'tagging/tag', { create_spec: { name, category_id: category } });
  }

  attachTag(tag: string, object: string) {
    return this.#admin.rest('POST', `tagging/tag-association/id:${tag}?~action=attach`, { object_id: refOf(object) });
  }

  async volume(name: string, { clusters, policy, labels = {} }: VolumeOptions) {
    const pairs = Object.entries(labels).map(([key, value]) =>
      element('labels', leaf('key', key), leaf('value', value)),
    );
    const spec = element(
      'createSpecs',
      [leaf('name', name), leaf('volumeType', 'BLOCK'), reference('datastores', refOf(this.datastore))],
      element(
        'metadata',
        element('containerCluster', leaf('clusterId', clusters[0])),
        element(
          'entityMetadata:CnsKubernetesEntityMetadata',
          leaf('entityName', name),
          pairs,
          leaf('entityType', 'PERSISTENT_VOLUME'),
        ),
        clusters.map((cluster) => element('containerClusterArray', leaf('clusterId', cluster))),
      ),
      element('backingObjectDetails:CnsBlockBackingDetails', leaf('capacityInMb', 1024)),
      policy ? element('profile:VirtualMachineDefinedProfileSpec', leaf('profileId', policy)) : '',
    );
    return (await this.#admin.task('CnsCreateVolume', CNS, [spec], 'vsan')).need('volumeResults.volumeId.id').text;
  }

  volumeSnapshot(name: string, volume: string) {
    const id = `snapshot-${++this.#serial}`;
    this.habits.snapshots.set(id, { name, volume });
    return id;
  }

  async policy(name: string) {
    const spec = element('createSpec', leaf('name', name), leaf('category', 'REQUIREMENT'), STORAGE);
    return (await this.#admin.soap('PbmCreate', PBM, [spec], 'pbm')).need('returnval.uniqueId').text;
  }

  async vmGroup(name: string, members: readonly string[]) {
    await this.#addEntry(
      'groupSpec',
      element('info:ClusterVmGroup', leaf('name', name), ...members.map((id) => reference('vm', refOf(id)))),
    );
    return name;
  }

  async rule(name: string, group: string) {
    await this.#addEntry(
      'rulesSpec',
      element('info:ClusterVmHostRuleInfo', leaf('name', name), leaf('vmGroupName', group)),
    );
    return (await this.#admin.property(this.#hostCluster, 'configurationEx')).all('rule').at(-1).need('key').text;
  }

  async snapshot() {
    const admin = this.#admin;
    const things = new Map<string, Thing>();
    const add = (id: string, kind: string, name = '', detail?: string) => things.set(id, { kind, name, detail });
    for (const type of ['Folder', 'Datastore']) {
      for (const { ref, values } of await admin.all(type, ['name']))
        add(ref.id, type.toLowerCase(), values.get('name')?.text);
    }
    for (const { ref, values } of await admin.all('VirtualMachine', [
      'name',
      'runtime.powerState',
      'config.hardware.device',
    ])) {
      add(ref.id, 'vm', values.get('name')?.text, values.get('runtime.powerState')?.text);
      for (const device of values.get('config.hardware.device')?.children ?? []) {
        const file = device.textAt('backing.fileName');
        if (device.type === 'VirtualDisk') add(`${file} on ${ref.id}`, 'attachment', file);
      }
    }
    for (const path of await readdir(this.#files, { recursive: true })) {
      if (/(?<!-flat)\.vmdk$/.test(path)) add(`[LocalDS_0] ${path}`, 'file', `[LocalDS_0] ${path}`);
    }
    for (const kind of ['category', 'tag']) {
      for (const id of (await admin.rest('GET', `tagging/${kind}`)) ?? []) {
        const { name } = await admin.rest('GET', `tagging/${kind}/id:${id}`);
        add(id, kind, name);
        const objects =
          kind === 'tag' &&
          (await admin.rest('POST', `tagging/tag-association/id:${id}?~action=list-attached-objects`, {}));
        for (const object of objects || []) if (things.has(object.id)) add(`${id} on ${object.id}`, 'tagging', name);
      }
    }
    for (const volume of (await admin.soap('CnsQueryVolume', CNS, [element('filter')], 'vsan'))
      .need('returnval')
      .all('volumes')) {
      add(volume.need('volumeId.id').text, 'volume', volume.textAt('name'));
    }
    for (const [id, { name }] of this.habits.snapshots) add(id, 'snapshot', name);
    const policies = (await admin.soap('PbmQueryProfile', PBM, [STORAGE], 'pbm')).all('returnval');
    const ids = policies.map((policy) => element('profileIds', leaf('uniqueId', policy.textAt('uniqueId'))));
    for (const policy of (await admin.soap('PbmRetrieveContent', PBM, ids, 'pbm')).all('returnval')) {
      add(policy.need('profileId.uniqueId').text, 'policy', policy.textAt('name'));
    }
    const configuration = await admin.property(this.#hostCluster, 'configurationEx');
    for (const group of configuration.all('group')) add(group.need('name').text, 'group', group.textAt('name'));
    for (const rule of configuration.all('rule')) add(rule.need('key').text, 'rule', rule.textAt('name'));
    return things;
  }

  #addEntry(list: string, info: string) {
    const spec = element('spec:ClusterConfigSpecEx', element(list, leaf('operation', 'add'), info));
    return this.#admin.task('ReconfigureComputeResource_Task', this.#hostCluster, [spec, leaf('modify', true)]);
  }
}

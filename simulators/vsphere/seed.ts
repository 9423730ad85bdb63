import type { VCenterState, VmOptions } from './state.ts';

type Adders =
  | 'datacenter'
  | 'folder'
  | 'vm'
  | 'startCloning'
  | 'viewOnlyHostCluster'
  | 'attachDisk'
  | 'attachVolume'
  | 'setAttribute'
  | 'category'
  | 'tag'
  | 'attachTag'
  | 'volume'
  | 'volumeSnapshot'
  | 'policy'
  | 'vmGroup'
  | 'rule';

/** Creates objects in a vCenter: directly in the simulator's state, or in another vCenter through its API. */
export type Seeder = Pick<VCenterState, 'datastore'> & {
  [Name in Adders]: (
    ...args: Parameters<VCenterState[Name]>
  ) => ReturnType<VCenterState[Name]> | Promise<ReturnType<VCenterState[Name]>>;
};

export interface ClusterOptions extends Pick<VmOptions, 'power' | 'createdAt'> {
  /** The first three are the control plane. */
  vms?: number;
  volumes?: number;
  /** An existing folder of the user's. By default the cluster gets its own folder, below `parent`. */
  folder?: string;
  parent?: string;
}

export interface SeededCluster {
  tag: string;
  category: string;
  folder: string;
  policy: string;
  template: string;
  vms: string[];
  volumes: string[];
}

/** The five characters that Kubernetes would add to the name of the nth machine. */
export function generateSuffix(n: number): string {
  const alphabet = 'bcdfghjklmnpqrstvwxz2456789';
  const scrambled = ((n + 1) * 7_654_321) % alphabet.length ** 5;
  return [4, 3, 2, 1, 0]
    .map((place) => alphabet[Math.floor(scrambled / alphabet.length ** place) % alphabet.length])
    .join('');
}

/** What the installer, machine-api and the CSI driver leave: tagged VMs, a template, volumes and a policy. */
export async function seedCluster(seeder: Seeder, id: string, options: ClusterOptions = {}): Promise<SeededCluster> {
  const { vms: count = 4, volumes: volumeCount = 3, power, createdAt } = options;
  const category = await seeder.category(`openshift-${id}`);
  const tag = await seeder.tag(id, category);
  const folder = options.folder ?? (await seeder.folder(id, options.parent));
  const template = await seeder.vm(`${id}-rhcos-zone1`, { folder, template: true, createdAt });
  const vms: string[] = [];
  for (let n = 0; n < count; n++) {
    const name = n < 3 ? `${id}-master-${n}` : `${id}-worker-0-${generateSuffix(n)}`;
    vms.push(await seeder.vm(name, { folder, power, createdAt }));
  }
  for (const object of [...(options.folder ? [] : [folder]), template, ...vms]) await seeder.attachTag(tag, object);
  const policy = await seeder.policy(`openshift-storage-policy-${id}`, createdAt);
  const volumes: string[] = [];
  for (let n = 0; n < volumeCount; n++) volumes.push(await seeder.volume(`pvc-${id}-${n}`, { clusters: [id], policy }));
  return { tag, category, folder, policy, template, vms, volumes };
}

// What the guards' tests need of a simulated cloud, in terms that fit all three.
import type { Exchange, Front } from '../../simulators/shared/server.ts';
import type { ProviderEntry } from '../../src/plugin/index.ts';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export type Power = 'running' | 'stopped';
export type Listing = 'machines' | 'networks or tags' | 'volumes';

export interface Named {
  id: string;
  name: string;
}

export interface Snapshot {
  id: string;
  /** What its VolumeSnapshotContent records. */
  handle: string;
}

/** What an installer has made. vSphere has no networks, so there a folder and a template stand in. */
export interface Infrastructure {
  /** The network, or on vSphere the template. */
  base: Named;
  /** Where its machines go: a network, a subnet or a folder. */
  location: string;
}

/** One project, subscription or vCenter. */
export interface Project {
  /** The flags that make a command work here, where the target has several projects. */
  flags: string[];
  addInfrastructure(cluster: string, ageMs: number): Infrastructure;
  /** The first thing that an installer makes when it is run again under an id that has leftovers. */
  startInstall(cluster: string): void;
  /** What controllers and operators make from inside the cluster. Gives the volume among it. */
  addControllerResources(cluster: string, ageMs: number): string;
  /** Without a cluster it has no ownership tag. Without a location it is on the team's own network. */
  addMachine(name: string, options: { cluster?: string; location?: string; power: Power; ageMs: number }): Named;
  /** A detached volume, outside any resource group of a cluster. With a controller name, a CSI driver made it. */
  addVolume(name: string, controllerName: string | undefined, ageMs: number): string;
  /** What a CSI driver makes for a VolumeSnapshot. Only Cinder can make a backup instead. */
  addSnapshot(volume: string, type?: 'backup'): Snapshot;
  /** On OpenStack and Azure: a share, or the storage account that holds one, with a snapshot. */
  addShare?(controllerName: string): { id: string; snapshot: Snapshot };
  /** On Azure: an unbound address that the cloud provider made, outside any resource group of a cluster. */
  addServiceAddress?(name: string, controllerName: string): string;
  /** On vSphere: attaches a plain disk file, as the in-tree volume plugin does. */
  attachFile?(file: string, machine: string): void;
  /** Records a second controller name on a volume, as CNS does when another cluster imports it. */
  addController?(volume: string, name: string): void;
  attachVolume(volume: string, machine: string): void;
  removeMachine(machine: string): void;
  /** Without a value, the tag is removed. */
  setTag(resource: string, key: string, value?: string): void;
  readTag(volume: string, key: string): string | undefined;
  setAge(resource: string, ageMs: number): void;
  /** The ids of everything that exists. */
  listIds(): Set<string>;
  /** The `spec` of a PersistentVolume that refers to the volume. */
  describeVolume(volume: string): object;
}

export interface Simulation {
  front: Front;
  projects: Project[];
  env: Record<string, string>;
  /** Where to connect, for a command without a config. */
  flags: string[];
  /** The same, as the keys of a config's target that covers every project. */
  target: Record<string, unknown>;
}

export interface Cloud {
  title: string;
  entry: ProviderEntry;
  hasNetworks: boolean;
  simulate(projectCount: number): Simulation;
  isListing(listing: Listing, exchange: Exchange): boolean;
  /** Whether it removes a machine's port or attachment. Absent where nothing comes before the machines. */
  detaches?: (exchange: Exchange) => boolean;
  deletesMachine(exchange: Exchange, machine: string): boolean;
  providerIdOf(machine: string): string;
}

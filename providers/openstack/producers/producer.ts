// What cloudreap has to know about a tool that makes resources for clusters. Each other file in this folder describes
// one such tool, and `index.ts` lists them. Only `name` and `source` are required.
import type { Claim, TagHazard } from 'cloudreap/plugin';
import type { BaseRecord, FloatingIp, Port, Records, Scope, Secret, Server, Volume } from '../client/records.ts';

/** A function for each kind of resource that the producer has something to say about. */
export type ByKind<Answer> = { readonly [Kind in Scope]?: (record: Records[Kind]) => Answer };

export interface Producer {
  /** Reports show it as a resource's producer. */
  name: string;
  /** A link to its source code or documentation. */
  source: string;

  /** It fits the name, the description or a tag of what the producer makes. It shows who made a resource, not for whom. */
  sign?: RegExp;
  /** A weaker sign, which counts only if no producer's `sign` fits. */
  mayHaveMade?(record: BaseRecord, kind: string): boolean;

  /** Its ownership tag, on any kind that has tags. The first group is the cluster's id. */
  tag?: RegExp;
  /** The cluster that a description names. Only Neutron's resources, servers and load balancers are asked about. */
  readDescription?(description: string, kind: Scope): Claim[];
  /** Its metadata and name patterns. Whatever they prove to be a cluster's is deleted with that cluster. */
  claims?: ByKind<Claim[]>;
  /** What follows `<id>-` in the name of a router that it does not mark. It counts if that connects only the cluster. */
  routerName?: RegExp;
  /**
   * For a producer whose clusters cloudreap does not tear down: the clusters that a resource looks like. A hint deletes
   * nothing. On a server it shows that the cluster is running. `labels` are the tags, and the metadata as `key=value`.
   */
  readHints?(record: BaseRecord, labels: readonly string[], kind: Scope): Hint[];

  /** What it puts on every resource of these kinds. An audit reports one that lacks it, and `repair` puts it back. */
  requiredTag?: RequiredTag;
  /** What follows the cluster's id in the tag that it puts on a network or port which the user has lent. */
  borrowingTagSuffixes?: { network?: string; port?: string };
  /** The resources on which it erases a tag of ours, or is upset by one. */
  tagHazard?: ByKind<TagHazard | undefined>;
  /** The resources that it holds ready for later, which are unused on purpose. */
  isSpare?: ByKind<boolean>;
  /** Whether it allocated this floating IP for a machine or the API. Prune deletes such a one if nothing refers to it. */
  hasAllocated?(address: FloatingIp): boolean;

  machines?: Machines;
  ports?: Ports;
  services?: Services;
  storage?: Storage;
}

export interface Hint {
  cluster: string;
  evidence: string;
  /** The name is a guess, so it counts only for a cluster that controllers have marked. Of several, the longest counts. */
  isGuess?: boolean;
}

export interface RequiredTag {
  type: 'tag' | 'metadata';
  /** The value is the cluster's id. */
  key: string;
  kinds: readonly Scope[];
}

/** How its machines and their parts are recognised. */
export interface Machines {
  /** What follows `<id>-` in a machine's name. */
  name?: RegExp;
  /** It fits the name of a control-plane machine, which is deleted first. */
  controlPlaneName?: RegExp;
  /** What follows `<id>-` in a server group's name. The group `zone` has to be an availability zone. */
  serverGroupName?: RegExp;
  /** It fits the name of a trunk that the producer does not name after its port or machine. */
  trunkName?: RegExp;

  /** Every name that a port's machine may have. It is empty unless the producer made the port for a machine. */
  listMachinesOfPort?(port: Port): string[];
  /** Whether such a port has lost the name that it was made with. People rename what they want to keep. */
  isPortRenamed?(port: Port, context: PortContext): boolean;
  /** Whether a management cluster records this port, so that only it can tell if a machine is waiting for the port. */
  isRecordedByManager?(port: Port): boolean;
  /** For a producer that marks a machine's ports, and not its server. */
  portEvidence?: PortEvidence;

  /** Undefined unless the producer made the volume as a machine's disk. */
  readDisk?(volume: Volume): Disk | undefined;
  /** The name that it gives to a machine's root volume. */
  nameRootVolume?(machine: string): string;
}

export interface PortContext {
  /** The server that the port is bound to, which may have been renamed too. */
  server?: Server;
  /** The clusters that the port's tags and description name, ids first. */
  clusters: readonly string[];
  /** What follows the server's name, dash included, in the names of the running servers' ports. */
  suffixesInUse: ReadonlySet<string>;
}

export interface PortEvidence {
  /** It reads before the port's name in a plan. */
  text: string;
  /** Whether the producer made this bound port for a server of this name, which then belongs to the port's cluster. */
  isPortOf(port: Port, serverName: string): boolean;
  /** The machines that a port may be named after, longest first. After a failed boot nothing else joins the two. */
  readPortName?(port: Port): PortReading[];
}

export interface PortReading {
  machine: string;
  /**
   * - `certain`: the port vouches for that machine's disks, and for its server if that has no other port.
   * - `likely`: the same, but the server must also look like a failed boot.
   * - `doubtful`: they are only suspected.
   */
  certainty: 'certain' | 'likely' | 'doubtful';
}

export interface Disk {
  /** The machine that it was made for, if the volume says so. */
  machine?: string;
  isRoot: boolean;
  /** It has lost the name that it was made with. */
  isRenamed: boolean;
}

/** For a producer of ports that are no machine's own. */
export interface Ports {
  /** The `device_owner` of the subports that it puts on a trunk. */
  subportOwner?: string;
  /** The id of the server for which an unbound port reserves an address. */
  readReservingServer?(port: Port): string | undefined;
}

/** For a controller that makes load balancers for Services or Ingresses. */
export interface Services {
  /** How the names of its load balancers start. */
  namePrefix: string;
  /** Several Services can share a load balancer. Each puts a tag with `namePrefix` on it and on its own listeners. */
  sharing?: { isPoolOf(pool: BaseRecord, tag: string): boolean };
  /** These fit the description of its load balancers and floating IPs, and the name of its security groups. */
  loadBalancerDescription: RegExp;
  addressDescription: RegExp;
  groupName: RegExp;
  /** The cluster in one of its names or tags. */
  readCluster(name: string): string | undefined;
  /** The object that a name, tag or description speaks of, such as `service shop/front`. */
  readObject(text: string): string | undefined;
  /** The uid of the Service that a security group was made for. */
  readGroupUid?(name: string): string | undefined;
  /** For a controller that copies TLS keys into Barbican. Undefined unless the secret has a name that it gives. */
  readSecret?(secret: Secret): TlsSecret | undefined;
}

export interface TlsSecret {
  loadBalancerName: string;
  /** False if the secret only has the name, and the controller makes none of its type. */
  isControllerMade: boolean;
}

/** For a storage driver. */
export interface Storage {
  driver: 'csi' | 'in-tree';
  /** The volumes, shares and snapshots that it made for Kubernetes. */
  hasMade: ByKind<boolean>;
}

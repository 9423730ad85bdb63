// What cloudreap has to know about a tool that makes resources for clusters. Each other file in this folder describes
// one such tool, and `index.ts` lists them. Only `name` and `source` are required.
import type { Claim, TagHazard } from 'cloudreap/plugin';
import type {
  BaseRecord,
  FloatingIp,
  Port,
  Records,
  RecordSet,
  Scope,
  Secret,
  Server,
  Volume,
} from '../client/records.ts';

/** A function for each kind of resource that the rule applies to. */
export type ByKind<Answer> = { readonly [Kind in Scope]?: (record: Records[Kind]) => Answer };

export interface Producer {
  /** Reports show this name as a resource's producer. */
  name: string;
  /** A link to its source code or documentation. */
  source: string;

  /**
   * Matches the name, description or a tag of the producer's resources. It identifies the producer, but not the
   * cluster.
   */
  sign?: RegExp;
  /** A weaker test, which is used only if no producer's `sign` matches. */
  mayHaveMade?(record: BaseRecord, kind: string): boolean;

  /** Matches the producer's ownership tag on any kind that has tags. The first group is the cluster's id. */
  tag?: RegExp;
  /** Reads the cluster from a description. It is not called for kinds whose description is copied or is free text. */
  readDescription?(description: string, kind: Scope): Claim[];
  /**
   * Reads the cluster from metadata and name patterns. A resource that is claimed here is deleted with that cluster.
   */
  claims?: ByKind<Claim[]>;
  /**
   * Matches what follows `<id>-` in the name of an untagged router. The router is claimed if it connects only the
   * cluster's subnets.
   */
  routerName?: RegExp;
  /**
   * For a producer whose clusters cloudreap does not tear down, this returns the clusters that a resource seems to
   * belong to. A hint never deletes anything. On a server, it shows that the cluster is running. `labels` has the tags,
   * and the metadata as `key=value`.
   */
  readHints?(record: BaseRecord, labels: readonly string[], kind: Scope): Hint[];

  /**
   * The ownership tag that the producer always sets. An audit reports a resource without it, and `repair` restores it.
   */
  requiredTag?: RequiredTag;
  /** The text after the cluster's id in the tag that the producer puts on a network or port that the user provided. */
  borrowingTagSuffixes?: { network?: string; port?: string };
  /** Says on which resources the producer removes cloudreap's tags, or stops working because of them. */
  tagHazard?: ByKind<TagHazard | undefined>;
  /** Says which resources the producer keeps unused on purpose, for later use. */
  isSpare?: ByKind<boolean>;
  /**
   * Whether the producer allocated this floating IP for a machine or the API. Prune deletes it if nothing refers to it.
   */
  hasAllocated?(address: FloatingIp): boolean;

  machines?: Machines;
  ports?: Ports;
  services?: Services;
  storage?: Storage;
  dns?: Dns;
  /** Whether the producer created the key pair of this name for that one server. */
  isKeyPairOf?(keyPair: string, server: Server): boolean;
}

export interface Hint {
  cluster: string;
  evidence: string;
  /**
   * The cluster name is a guess, so it counts only if a controller has tagged a resource with it. If several guesses
   * count, the longest wins.
   */
  isGuess?: boolean;
}

export interface RequiredTag {
  type: 'tag' | 'metadata';
  /** The key of the tag, whose value is the cluster's id. */
  key: string;
  kinds: readonly Scope[];
}

/** The rules that recognise a producer's machines and their parts. */
export interface Machines {
  /** Matches what follows `<id>-` in a machine's name. */
  name?: RegExp;
  /** Matches the name of a control-plane machine, which is deleted first. */
  controlPlaneName?: RegExp;
  /** Matches what follows `<id>-` in a server group's name. The capture group `zone` has to be an availability zone. */
  serverGroupName?: RegExp;
  /** Matches the name of a trunk that the producer does not name after its port or machine. */
  trunkName?: RegExp;

  /**
   * Lists every name that a port's machine may have. It is empty unless the producer created the port for a machine.
   */
  listMachinesOfPort?(port: Port): string[];
  /** Whether such a port has been renamed since its creation. Users rename what they want to keep. */
  isPortRenamed?(port: Port, context: PortContext): boolean;
  /** Whether a management cluster records this port, so that only it can tell if a machine is waiting for the port. */
  isRecordedByManager?(port: Port): boolean;
  /** Set this for a producer that records the cluster on a machine's ports, but not on its server. */
  portEvidence?: PortEvidence;

  /** Returns undefined unless the producer created the volume as a machine's disk. */
  readDisk?(volume: Volume): Disk | undefined;
  /** Returns the name that the producer gives to a machine's root volume. */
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
  /** The evidence that a plan prints before the port's name. */
  text: string;
  /** Whether the producer made this bound port for a server of this name, which then belongs to the port's cluster. */
  isPortOf(port: Port, serverName: string): boolean;
  /**
   * Lists the machines that a port may be named after, longest first. After a failed boot, only the name connects them.
   */
  readPortName?(port: Port): PortReading[];
}

export interface PortReading {
  machine: string;
  /**
   * How strongly the port's name points to the machine.
   * - `certain`: the port proves who owns that machine's disks, and its server if that has no other port.
   * - `likely`: the same, but the server must also look like a failed boot.
   * - `doubtful`: the disks and the server are only suspected.
   */
  certainty: 'certain' | 'likely' | 'doubtful';
}

export interface Disk {
  /** The machine that the disk was created for, if the volume says so. */
  machine?: string;
  isRoot: boolean;
  /** Whether the volume has been renamed since its creation. */
  isRenamed: boolean;
}

/** The rules for ports that do not belong to a machine, such as subports and egress ports. */
export interface Ports {
  /** The `device_owner` of the subports that it puts on a trunk. */
  subportOwner?: string;
  /** The id of the server for which an unbound port reserves an address. */
  readReservingServer?(port: Port): string | undefined;
}

/** The rules of a controller that creates load balancers for Services or Ingresses. */
export interface Services {
  /** The prefix of the names of its load balancers. */
  namePrefix: string;
  /**
   * Set this if Services can share a load balancer. Each puts a tag with `namePrefix` on it and on its own listeners.
   */
  sharing?: { isPoolOf(pool: BaseRecord, tag: string): boolean };
  /** These match the descriptions of its load balancers and floating IPs, and the names of its security groups. */
  loadBalancerDescription: RegExp;
  addressDescription: RegExp;
  groupName: RegExp;
  /** Reads the cluster from one of the controller's names or tags. */
  readCluster(name: string): string | undefined;
  /** Reads the Kubernetes object that a name, tag or description refers to, such as `service shop/front`. */
  readObject(text: string): string | undefined;
  /** The uid of the Service that a security group was made for. */
  readGroupUid?(name: string): string | undefined;
  /** Set this if the controller copies TLS keys into Barbican. It returns undefined for a name outside its pattern. */
  readSecret?(secret: Secret): TlsSecret | undefined;
}

export interface TlsSecret {
  loadBalancerName: string;
  /** This is false if the name matches, but the controller never creates a secret of that type. */
  isControllerMade: boolean;
}

/** The rules of a storage driver. */
export interface Storage {
  driver: 'csi' | 'in-tree';
  /** Recognises the volumes, Manila shares and snapshots that the driver created for Kubernetes. */
  hasMade: ByKind<boolean>;
}

/** The rules of a DNS controller that records the owner of each of its records in a TXT record. */
export interface Dns {
  /** Reads the owner id from one value of a TXT record. It returns undefined for any other text. */
  readOwner(text: string): string | undefined;
  /** The owner id of every controller that was not given one. */
  defaultOwner: string;
  /** Lists the records that a TXT record of this name may be about, the most likely reading first. */
  listSubjects(name: RecordSet['name']): DnsSubject[];
}

export interface DnsSubject {
  name: string;
  types: readonly string[];
  /**
   * - `typed`: the TXT record's name includes the type. It outranks the other two.
   * - `plain`: the TXT record has the record's own name.
   * - `prefixed`: the name fits only if the controller was given a prefix, which nothing in the cloud shows.
   */
  reading: 'typed' | 'plain' | 'prefixed';
}

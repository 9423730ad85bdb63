import type { Claim, Resource, TagHazard } from 'cloudreap/plugin';
import type { ArmRecord } from '../client/records.ts';
import type { Facts } from '../facts.ts';

/**
 * A program that makes Azure resources for a cluster. Its file holds all that cloudreap knows about it.
 * Tag keys and prefixes are in lower case, since Azure ignores their case.
 */
export interface Producer {
  /** Reports show it as the `producer` of a resource. */
  name: string;
  /** A link to its source code or documentation. */
  source: string;

  /** It tags a resource `<prefix><cluster id>=owned`, or `=shared` if the cluster only borrows it. */
  ownershipTagPrefixes?: readonly string[];
  /** Reads any of the producer's other tags that names a cluster. */
  readTag?(key: string, value: string, record: TaggedRecord): Omit<Claim, 'evidence'> | undefined;
  /** Whether the producer gives each cluster a unique id, or two clusters can have the same name. */
  clusterIds?: 'unique' | 'reusable';
  /** It refuses to install into a resource group that already holds something. */
  needsEmptyGroup?: boolean;
  /** It is set for a service that runs whole clusters, such as AKS. */
  service?: ClusterService;

  /** Whether it made this resource. The first producer in the list that says so counts. */
  hasMade?(subject: Subject): boolean;
  /**
   * Returns facts that override those that the kind read from the body. The key is a kind, or `*` for all kinds. The
   * function is called for every resource of that kind, and must return nothing for another producer's resource.
   */
  describe?: Readonly<Record<string, (subject: Subject, facts: Facts) => Facts | undefined>>;
  /**
   * Explains why a tag from cloudreap is not safe on a resource that this producer created. `taggers` are all the
   * producers that tagged the resource's cluster.
   */
  tagHazard?(scanned: ScannedResource, taggers: ReadonlySet<Producer>): TagHazard | undefined;
  /** Adds the links and inheritance rules that depend on several resources. */
  relate?(scan: ScanView): void;

  /**
   * For each kind, a test of whether a name in a cluster's group identifies a resource of that cluster and of no other.
   */
  isNamedFor?: Readonly<Record<string, (name: string, cluster: string) => boolean>>;
  /** For each kind, the pattern of the names of a machine's parts. The first capture group is the machine's name. */
  machinePartNames?: Readonly<Record<string, RegExp>>;
  /** What the names of a Service's front end, rules and probes start with. The match identifies the Service. */
  serviceNameStart?: RegExp;
  /** The pattern of the name of a cluster's resource group. The first capture group is the cluster's id. */
  groupName?: RegExp;
  /** Whether it could have given this DNS domain to the cluster with this id. */
  isDomainOf?(domain: string, cluster: string): boolean;
  /** Whether it could have given this host name to the API of the cluster with this id. */
  isApiHostOf?(host: string, cluster: string): boolean;
}

export interface ClusterService {
  /** Its name in messages. */
  title: string;
  /** The type, in lower case, of the resource that stands for a cluster and manages the group of its machines. */
  type: string;
  /**
   * Finds the cluster's id from the contents of that group. By default the id is the name of the cluster's resource.
   */
  findClusterId?(contents: readonly ScannedResource[]): string | undefined;
  /** The volumes and addresses that Kubernetes makes in that group are the user's, so their orphans may be pruned. */
  allowsPruning?: boolean;
}

/** An app registration has tags and no resource id. */
export type TaggedRecord = Pick<ArmRecord, 'tags'> & { id?: string };

/** One resource, as a producer is asked about it. */
export interface Subject {
  record: ArmRecord;
  kind: string;
  /** The tags, with their keys in lower case. */
  tags: ReadonlyMap<string, string>;
  /** The clusters that its ownership tags name. */
  owners: readonly string[];
}

/** One resource of a scan that is still in progress. A producer may add links and inheritance rules to it. */
export interface ScannedResource {
  resource: Resource;
  facts: Facts;
  /** The key of its resource group. A resource group itself has none. */
  group?: string;
  /** The clusters that its ownership tags name, or the cluster that the installer named it after. */
  owners: string[];
  /** For each cluster that only borrows the resource, the tags that say so. */
  shared?: Map<string, Record<string, string>>;
}

/** All the resources of one scan. */
export interface ScanView {
  /** The resources by their keys. */
  drafts: ReadonlyMap<string, ScannedResource>;
  /** Finds the resource that an id in a body refers to. */
  find(id: string | undefined): ScannedResource | undefined;
  /** Groups the resources of these kinds by the key of the resource that they are nested in. */
  groupByParent(...kinds: string[]): Map<string, ScannedResource[]>;
}

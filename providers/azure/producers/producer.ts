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
  /** Reads any other tag of it that names a cluster. */
  readTag?(key: string, value: string, record: TaggedRecord): Omit<Claim, 'evidence'> | undefined;
  /** Whether it gives each cluster an id of its own, or two clusters can have the same name. */
  clusterIds?: 'unique' | 'reusable';
  /** It refuses to install into a resource group that already holds something. */
  needsEmptyGroup?: boolean;
  /** For a service that runs whole clusters. */
  service?: ClusterService;

  /** Whether it made this resource. The first producer in the list that says so counts. */
  hasMade?(subject: Subject): boolean;
  /**
   * By kind, or `*` for all: facts that replace what the kind itself read from the body. It is asked about every
   * resource of the kind, and gives none for another producer's.
   */
  describe?: Readonly<Record<string, (subject: Subject, facts: Facts) => Facts | undefined>>;
  /** Why a tag of ours is not safe on a resource that it made. `taggers` are all that tagged the resource's cluster. */
  tagHazard?(scanned: ScannedResource, taggers: ReadonlySet<Producer>): TagHazard | undefined;
  /** Adds the links and ways to inherit that depend on several resources. */
  relate?(scan: ScanView): void;

  /** By kind: whether it gives this name, in a cluster's group, to a resource of that cluster and of no other. */
  isNamedFor?: Readonly<Record<string, (name: string, cluster: string) => boolean>>;
  /** By kind: the names that it gives to the parts of a machine. The first group is the machine's name. */
  machinePartNames?: Readonly<Record<string, RegExp>>;
  /** What the names of a Service's front end, rules and probes start with. The match identifies the Service. */
  serviceNameStart?: RegExp;
  /** The name that it gives to a cluster's group. The first group is the cluster's id. */
  groupName?: RegExp;
  /** Whether it could have given this DNS domain to the cluster with this id. */
  isDomainOf?(domain: string, cluster: string): boolean;
  /** The same for the host name of the cluster's API. */
  isApiHostOf?(host: string, cluster: string): boolean;
}

export interface ClusterService {
  /** Its name in messages. */
  title: string;
  /** The type, in lower case, of the resource that stands for a cluster and manages the group of its machines. */
  type: string;
  /** The cluster's id, from what is in that group. By default it is the name of the resource. */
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
  /** By key in lower case. */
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
  /** By key. */
  drafts: ReadonlyMap<string, ScannedResource>;
  /** The resource that an id in a body stands for. */
  find(id: string | undefined): ScannedResource | undefined;
  /** The resources of these kinds, by the key of what they are nested in. */
  groupByParent(...kinds: string[]): Map<string, ScannedResource[]>;
}

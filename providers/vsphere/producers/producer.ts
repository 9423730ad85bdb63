import type { Claim, SignOfLife, TagHazard } from 'cloudreap/plugin';
import type { Entity, Group, Machine, Rule } from '../client/inventory.ts';
import type { Volume } from '../client/volumes.ts';

/** A tool that creates a cluster's resources in a vCenter. A producer sets only the members that apply to it. */
export interface Producer {
  /** An audit shows this name as a resource's producer. */
  name: string;
  /** A link to the source code or documentation that these rules follow. */
  source: string;
  /** The producer's ownership tag is named `<id>`, and is in the category `<categoryPrefix><id>`. */
  categoryPrefix?: string;
  /** Whether the producer names a VM `<id>-<rest>`. Such a VM belongs to the cluster even without a tag. */
  fitsVmName?(rest: string, machine: Machine): boolean;
  /** Recognises a VM by something other than its name. No producer's name pattern then applies to that VM. */
  hasMadeVm?(name: string, machine: Machine): boolean;
  /** The VMs that `hasMadeVm` recognises belong to vSphere itself, and are never a cluster's nodes. */
  makesSystemVms?: boolean;
  /** Matches anywhere in the name of a VM that it imports in order to clone it. */
  imageName?: RegExp;
  /** Matches anywhere in the name of a control-plane VM. */
  controlPlaneName?: RegExp;
  /** For a producer that does not tag its VMs, this returns a hint for each probable node, by VM id. */
  findUntaggedNodes?(scan: ScanView): Map<string, Claim>;
  /** The clusters that a VM group or a rule may belong to. */
  claimDrsEntry?(entry: Group | Rule, hostCluster: Entity, scan: ScanView): Claim[];
  /** The producer names a cluster's storage policy `<policyPrefix><id>`. */
  policyPrefix?: string;
  /** The clusters that it has recorded on a CNS volume. */
  claimVolume?(volume: Volume): Claim[];
  /**
   * Whether the producer could have given the cluster's CSI driver this CNS cluster id. That does not prove ownership.
   */
  mayBeVolumeIdOf?(cnsId: string, cluster: string): boolean;
  /** Matches the path of a plain disk file that it made as a Kubernetes volume. */
  volumeFile?: RegExp;
  /** Finds evidence that a volume's cluster is alive although none of its VMs is recognised, by volume id. */
  findSignsOfLife?(scan: ScanView): Map<string, SignOfLife>;
  /** Says, for each kind, why cloudreap's tags are not safe on the producer's resources. */
  tagHazard?: { volume?: TagHazard };
}

/** What one scan read in one vCenter, for the rules that look at several resources. */
export interface ScanView {
  entities: ReadonlyMap<string, Entity>;
  volumes: ReadonlyMap<string, Volume>;
  /** The ids that have an ownership tag. It is empty if the tags were not read. */
  taggedIds: ReadonlySet<string>;
  /** The ids that have a storage policy. */
  policyIds: ReadonlySet<string>;
  /** Lists the cluster ids whose ownership tag is attached to the object. */
  listTaggedIds(entity: Entity): string[];
}

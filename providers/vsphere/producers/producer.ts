import type { Claim, SignOfLife, TagHazard } from 'cloudreap/plugin';
import type { Entity, Group, Machine, Rule } from '../client/inventory.ts';
import type { Volume } from '../client/volumes.ts';

/** Something that makes a cluster's resources in a vCenter. It fills in only the members that apply to it. */
export interface Producer {
  /** As an audit shows it. */
  name: string;
  /** A link to the source code or documentation that these rules follow. */
  source: string;
  /** Its ownership tag is `<id>`, in a category whose name is this, followed by the id. */
  categoryPrefix?: string;
  /** Whether it calls a VM `<id>-<rest>`. Such a VM is the cluster's even without a tag. */
  fitsVmName?(rest: string, machine: Machine): boolean;
  /** Recognises a VM by something other than its name. No producer's name pattern then applies to that VM. */
  hasMadeVm?(name: string, machine: Machine): boolean;
  /** The VMs that `hasMadeVm` recognises belong to vSphere itself, and are never a cluster's nodes. */
  makesSystemVms?: boolean;
  /** Matches anywhere in the name of a VM that it imports in order to clone it. */
  imageName?: RegExp;
  /** Matches anywhere in the name of a control-plane VM. */
  controlPlaneName?: RegExp;
  /** By VM id, a hint for each VM that is probably a cluster's node, although it puts no tag on them. */
  findUntaggedNodes?(scan: ScanView): Map<string, Claim>;
  /** The clusters that a VM group or a rule may belong to. */
  claimDrsEntry?(entry: Group | Rule, hostCluster: Entity, scan: ScanView): Claim[];
  /** It calls a cluster's storage policy this, followed by the id. */
  policyPrefix?: string;
  /** The clusters that it has recorded on a CNS volume. */
  claimVolume?(volume: Volume): Claim[];
  /** Whether it could have given the cluster's CSI driver this CNS cluster id. That proves nothing. */
  mayBeVolumeIdOf?(cnsId: string, cluster: string): boolean;
  /** Matches the path of a plain disk file that it made as a Kubernetes volume. */
  volumeFile?: RegExp;
  /** By volume id, what suggests that the volume's cluster is alive although none of its VMs is recognised. */
  findSignsOfLife?(scan: ScanView): Map<string, SignOfLife>;
  /** By kind, why our tags are not safe on its resources. */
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
  /** The ids whose ownership tag is attached to it. */
  listTaggedIds(entity: Entity): string[];
}

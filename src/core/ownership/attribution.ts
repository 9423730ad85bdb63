import type { Claim, Inheritance, Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import type { Names } from '../names/names.ts';

/** Which cluster owns a resource, and on what evidence. */
export interface Attribution {
  /** If there is more than one owner, the resource is contested. */
  owners: readonly string[];
  basis: 'marked' | 'inherited' | 'included';
  /** The clusters that would own the resource without `--include` or a kubeconfig. Their keep rules still apply. */
  overruled?: readonly string[];
  claims?: readonly Claim[];
  rule?: Inheritance;
  parents?: readonly Resource[];
  /** The resource that shows which cluster the claim refers to, if the claim alone does not. */
  shownBy?: Resource;
  /** The evidence, if it is in Kubernetes and not in the cloud. */
  reference?: string;
}

/** The part of a scan's ownership that is known before suspects and keep tags are worked out. */
export interface Attributions {
  readonly inventory: InventoryIndex;
  readonly names: Names;
  getAttribution(resource: Resource): Attribution | undefined;
  listMembers(cluster: string): readonly Resource[];
}

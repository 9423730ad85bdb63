import type { Claim, Inheritance, Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import type { Names } from '../names/names.ts';

/** Why a resource is a cluster's. */
export interface Attribution {
  /** More than one means that it is contested. */
  owners: readonly string[];
  basis: 'marked' | 'inherited' | 'included';
  /** The clusters that `--include` took it from. Their keep rules still hold. */
  overruled?: readonly string[];
  claims?: readonly Claim[];
  rule?: Inheritance;
  parents?: readonly Resource[];
  /** What shows which cluster its mark means, if the mark alone does not. */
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

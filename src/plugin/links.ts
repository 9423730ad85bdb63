/**
 * How the two ends of a link depend on each other.
 *
 * | Relation    | Order of deletion                         | If `from` is kept     |
 * | ----------- | ----------------------------------------- | --------------------- |
 * | `uses`      | `from` is deleted first                   | `to` is blocked       |
 * | `keeps`     | any                                       | `to` is blocked       |
 * | `precedes`  | `from` is deleted first                   | `to` is still deleted |
 * | `dies-with` | the cloud deletes `from` along with `to`  | `to` is blocked       |
 *
 * A resource that is only postponed by a failed listing keeps its position in the order, so whatever it `precedes`
 * waits too. A resource that `dies-with` a parent in the plan has no step of its own, and the parent takes over its
 * ordering constraints.
 */
export type Relation = 'uses' | 'keeps' | 'precedes' | 'dies-with';

/** A dependency between two resources, by their keys. A link is ignored if one of its ends is not in the scan. */
export interface Link {
  relation: Relation;
  /** Defaults to the resource that reports the link. */
  from?: string;
  to: string;
  /** If set, the link applies only when the same cluster owns both ends. */
  sameCluster?: boolean;
  /**
   * The link describes the fastest order, and is dropped when it gets in the way. With `dies-with`, the resource is
   * deleted separately, before its container, if the container's step would create a cycle, has failed, or waits for a
   * step that has failed. With `precedes`, a resource whose deletion has failed no longer delays the other end.
   */
  optional?: boolean;
  /**
   * A prune normally ignores a `keeps` link from a resource's `container`. Set this if the contents must never be deleted
   * separately, as the parts of a stack must not.
   */
  blocksPrune?: boolean;
  /** The link applies only after the provider has thrown `QuirkFound` with this quirk. */
  when?: string;
  /** The link applies only until the provider throws `QuirkFound` with this quirk. */
  unless?: string;
}

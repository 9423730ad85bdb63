// Keeps an audit linear. Most plans share the scan's owners, but one with `--include`, or for an id that changes how
// other names are read, has to work out the owners of the whole scan again.
import type { Ownership } from '../../core/ownership/ownership.ts';

/** Such plans may read this many resources in total. */
const MAX_REREAD_RESOURCES = 50_000;
const MIN_REREADS = 2;

export class PlanBudget {
  readonly #ownership: Ownership;
  #rereads: number;

  constructor(ownership: Ownership) {
    this.#ownership = ownership;
    this.#rereads = Math.max(MIN_REREADS, Math.floor(MAX_REREAD_RESOURCES / Math.max(1, ownership.inventory.size)));
  }

  /** Pays for one plan of the cluster, and returns false if the budget is used up. */
  spend(cluster: string, hasInclusions = false): boolean {
    const { policy, owners } = this.#ownership;
    const needsReread = hasInclusions || (policy.cluster === undefined && owners.isChangedByNaming(cluster));
    return !needsReread || this.#rereads-- > 0;
  }
}

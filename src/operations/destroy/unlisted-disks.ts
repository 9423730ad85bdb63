// Suspected volumes are normally tagged before their machine is deleted, but a machine can be deleted while its volumes
// cannot be listed. Such volumes are tagged once a later scan shows them, so that the run does not end as a success
// without naming them.
import { type InventoryIndex, isMachine } from '../../core/inventory.ts';
import { listLabelValues } from '../../core/keep.ts';
import { SUSPECTED_KEY } from '../../core/names/suspected-tag.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { createLabelStep, type Step } from '../../core/plan/step.ts';
import type { Target } from '../../engine/target.ts';
import type { Resource } from '../../plugin/index.ts';

export class UnlistedDisks {
  readonly #target: Target;
  readonly #cluster: string;
  readonly #keys = new Set<string>();

  constructor(target: Target, cluster: string) {
    this.#target = target;
    this.#cluster = cluster;
  }

  /** Remembers the keys that the plan's machines refer to and that its scan does not show. */
  note({ removals, ownership: { inventory } }: Plan): void {
    if (!inventory.gaps.length) return;
    for (const machine of [...removals.keys()].filter(isMachine))
      for (const { to } of machine.links) if (!inventory.get(to)) this.#keys.add(to);
  }

  /**
   * Returns the scan as it would be if those volumes had been tagged in time. That applies to each CSI volume that is
   * now detached and is not proved to be the cluster's.
   */
  restore(inventory: InventoryIndex, judge: () => Ownership): InventoryIndex {
    const detached = [...this.#keys]
      .flatMap((key) => inventory.get(key) ?? [])
      .filter((one) => one.purpose?.type === 'data' && !inventory.listAttachedMachines(one).length)
      .filter(({ labels }) => !listLabelValues(labels, SUSPECTED_KEY).includes(this.#cluster));
    const ownership = detached.length ? judge() : undefined;
    const late = new Set(detached.filter((one) => !ownership?.owns(this.#cluster, one)));
    if (!late.size) return inventory;
    const withTag = (one: Resource): Resource => ({
      ...one,
      labels: [...(one.labels ?? []), `${SUSPECTED_KEY}=${this.#cluster}`],
    });
    return inventory.with([...inventory.resources()].map((one) => (late.has(one) ? withTag(one) : one)));
  }

  /**
   * Plans the tags for the volumes that a person has to decide about. This run names them even if a tag cannot be
   * written.
   */
  planTags({ undecided }: Plan): Step[] {
    const label = { key: SUSPECTED_KEY, value: this.#cluster };
    return [...(undecided?.keys() ?? [])]
      .filter((resource) => this.#keys.has(resource.key) && this.#target.canLabel(resource))
      .map((resource) => ({ ...createLabelStep(`late-label:${resource.key}`, resource, label), isOptional: true }));
  }
}

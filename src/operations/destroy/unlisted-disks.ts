// A machine can be deleted while its volumes cannot be listed. Those that would have been suspected and tagged before it
// went are then tagged once a later scan shows them, so that the run does not end as a success without naming them.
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

  /** Remembers what the plan's machines refer to and its scan does not show. */
  note({ removals, ownership: { inventory } }: Plan): void {
    if (!inventory.gaps.length) return;
    for (const machine of [...removals.keys()].filter(isMachine))
      for (const { to } of machine.links) if (!inventory.get(to)) this.#keys.add(to);
  }

  /** The same scan, as it would be if the CSI volumes among them that are not proved the cluster's had been tagged in time. */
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

  /** The steps that tag those that the plan leaves for a person to decide. This run names them even if a step fails. */
  planTags({ undecided }: Plan): Step[] {
    const label = { key: SUSPECTED_KEY, value: this.#cluster };
    return [...(undecided?.keys() ?? [])]
      .filter((resource) => this.#keys.has(resource.key) && this.#target.canLabel(resource))
      .map((resource) => ({ ...createLabelStep(`late-label:${resource.key}`, resource, label), isOptional: true }));
  }
}

import type { KeepRule } from '../core/keep.ts';
import type { Naming } from '../core/names/names.ts';
import { suggestClusterIds } from '../core/names/suggestions.ts';
import { Ownership } from '../core/ownership/ownership.ts';
import { planRepair } from '../core/repair/plan.ts';
import type { Group, Operation } from '../engine/operation.ts';
import { checkNaming } from './input.ts';

export interface RepairRequest extends Naming {
  keep?: readonly KeepRule[];
}

/**
 * Restores an installer's missing ownership tag on resources that are proved to belong to a cluster. It deletes
 * nothing.
 */
export const repair: Operation<RepairRequest> = {
  name: 'repair',
  success: 'repaired',
  check: checkNaming,
  async plan({ target, inventory }, request) {
    const plan = planRepair(new Ownership(inventory, request), target.kinds);
    const approved = new Set(plan.steps.map(({ resource }) => resource.key));
    const group: Group = {
      plan,
      async replan(later) {
        // What the first scan could not list was never planned, so a complete later scan does not make up for it.
        const gaps = new Map([...inventory.gaps, ...later.gaps].map((gap) => [gap.scope, gap]));
        return { ...planRepair(new Ownership(later, request), target.kinds, approved), gaps: [...gaps.values()] };
      },
      listNotes() {
        const { cluster, ownership, refusal } = plan;
        if (!cluster || refusal || ownership.listMembers(cluster).length) return [];
        return [`no resources were found for cluster ${cluster}`, ...suggestClusterIds(ownership, cluster)];
      },
    };
    return { groups: [group] };
  },
};

import { clusterFor } from '../plan/plan.ts';
import { type ClusterReport, describeResource, type ResourceReport } from '../report/describe.ts';
import type { RepairPlan } from './plan.ts';

export interface RepairEntry
  extends Pick<ResourceReport, 'key' | 'kind' | 'id' | 'name' | 'verdict' | 'evidence' | 'reason' | 'remedy'> {
  cluster: string;
  /** The tag or metadata entry, as `key=value`. */
  mark?: string;
  /** `marked` means that a fresh scan shows it. */
  state: 'planned' | 'marked' | 'stays' | 'held' | 'failed';
}

/** `repair --format json` prints it as it is. */
export interface RepairReport extends Omit<ClusterReport, 'type' | 'cluster' | 'outcome' | 'resources'> {
  type: 'repair';
  dryRun: boolean;
  cluster?: string;
  outcome: 'planned' | 'repaired' | 'nothing-found' | 'incomplete' | 'blocked';
  resources: RepairEntry[];
}

export function describeRepair(plan: RepairPlan): RepairEntry[] {
  return [...plan.marks.keys(), ...plan.holds.keys()].map((resource) => {
    const { key, kind, id, name, verdict, evidence, state, reason, remedy } = describeResource(
      plan,
      resource,
      new Map(),
    );
    const facts = { key, kind, id, name, cluster: clusterFor(plan, resource), verdict, evidence, reason, remedy };
    return {
      ...facts,
      mark: plan.marks.get(resource),
      state: state === 'planned' || state === 'held' ? state : 'stays',
    };
  });
}

export function concludeRepair(
  entries: readonly RepairEntry[],
  unfinished: boolean,
  refused: boolean,
): Pick<RepairReport, 'outcome' | 'exitCode'> {
  const has = (wanted: RepairEntry['state']): boolean => entries.some(({ state }) => state === wanted);
  if (unfinished || has('held') || has('failed')) return { outcome: 'incomplete', exitCode: 1 };
  if (refused) return { outcome: 'blocked', exitCode: 3 };
  return { outcome: has('planned') ? 'planned' : has('marked') ? 'repaired' : 'nothing-found', exitCode: 0 };
}

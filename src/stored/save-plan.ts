import type { KeepPolicy } from '../core/keep.ts';
import { formatIsoTime } from '../core/time.ts';
import type { Run } from '../engine/run.ts';
import { type GivenKubeconfig, resolveChoicePath, toChoices } from '../kubernetes/kubeconfig-choice.ts';
import type { TargetSpec } from '../targets/open.ts';
import type { Runtime } from '../targets/runtime.ts';
import { shareableSettings } from '../targets/shareable.ts';
import type { SavedConnection, SavedPlan } from './saved-plan.ts';

/** The files that a run was given, beside its target's settings. */
export type PlanInputs = Pick<SavedConnection, 'metadataFile' | 'config'> & {
  kubeconfigs?: readonly GivenKubeconfig[];
};

/** A dry run as `apply` reads it. `request` is the one that was planned. */
export function toSavedPlan<Request extends KeepPolicy>(
  { report, plan }: Run<Request>,
  request: Request,
  { spec, runtime, inputs }: { spec: TargetSpec; runtime: Runtime; inputs: PlanInputs },
): SavedPlan {
  const { command, cluster, tags, target, skipped, outcome, gaps, resources } = report;
  const choices = toChoices(inputs.kubeconfigs ?? []).map((choice) => resolveChoicePath(choice, runtime));
  const connection = {
    settings: shareableSettings(runtime, spec) as SavedConnection['settings'],
    skip: skipped,
    marks: spec.marks?.slice(),
    rate: spec.rate,
    concurrency: spec.concurrency,
    ...inputs,
    kubeconfigs: choices.length ? [...new Set(choices.map(({ kubeconfig }) => kubeconfig))] : undefined,
    contexts: choices.some(({ context }) => context !== undefined) ? choices : undefined,
  };
  return {
    schemaVersion: 2,
    type: 'saved-plan',
    createdAt: formatIsoTime(Date.now()),
    command,
    cluster,
    tags,
    target,
    connection,
    request: plan.save?.() ?? request,
    outcome,
    gaps,
    // Prices take no part in what is approved, and an earlier release would not know their fields.
    resources: resources.map(({ monthlyCost: _cost, missingRates: _rates, ...entry }) => entry),
  };
}

// Reads a saved plan of any version, for `apply`.
import { existsSync } from 'node:fs';
import type { KeepPolicy } from '../core/keep.ts';
import { getTaggedId } from '../core/names/user-marks.ts';
import { ApprovedList } from '../engine/approved-list.ts';
import type { Operation } from '../engine/operation.ts';
import type { Surroundings } from '../files/paths.ts';
import { type KubeconfigChoice, listChoiceFiles, toChoices } from '../kubernetes/kubeconfig-choice.ts';
import { checkSingleId } from '../operations/input.ts';
import { type Savable, SAVABLE } from '../operations/savable.ts';
import { UsageError } from '../plugin/index.ts';
import type { TargetSpec } from '../targets/open.ts';
import { describeFormat, readStored, type StoredKind } from './read.ts';
import {
  migrateSavedPlan,
  savedBatch1Schema,
  type SavedPlan1,
  savedPlan1Schema,
  savedPrune1Schema,
} from './saved-plan-1.ts';
import { type SavedPlan, savedPlanFields, savedPlanSchema } from './saved-plan.ts';

const SAVED_PLAN: StoredKind<SavedPlan | SavedPlan1> = {
  noun: 'a saved plan',
  madeBy: 'destroy --dry-run --save-plan FILE',
  formats: [
    { type: 'saved-plan', version: 2, schema: savedPlanSchema, fields: savedPlanFields },
    describeFormat(savedPlan1Schema),
    describeFormat(savedBatch1Schema),
    describeFormat(savedPrune1Schema),
  ],
};

export interface OpenedPlan {
  saved: SavedPlan;
  operation: Operation<KeepPolicy>;
  approved: ApprovedList;
}

export async function readSavedPlan(surroundings: Surroundings, file: string): Promise<OpenedPlan> {
  const stored = await readStored(surroundings, file, SAVED_PLAN);
  const saved = stored.schemaVersion === 1 ? migrateSavedPlan(stored) : stored;
  const { operation } = SAVABLE.find((one) => one.operation.name === saved.command) as Savable;
  operation.check?.(saved.request);
  if (saved.cluster !== undefined) checkSingleId(saved.cluster);
  if (saved.tags && getTaggedId(saved.tags) !== saved.cluster)
    throw new UsageError('the tags in the saved plan have changed since it was saved. Save a new plan');
  return { saved, operation, approved: new ApprovedList(saved) };
}

/** Adds what decides how a saved plan reads the cloud. Without these it could take what the plan left alone. */
export function addSavedScope(spec: TargetSpec, { cluster, tags, connection }: SavedPlan): TargetSpec {
  const marks = [...new Set([...(connection.marks ?? []), ...(spec.marks ?? [])])];
  return { ...spec, clusterId: cluster, tags, marks, skip: [...connection.skip, ...(spec.skip ?? [])] };
}

/**
 * The kubeconfigs to apply a plan with. A teardown's plan holds what each cluster answered, so it can do without a
 * file that is not on this machine. Those are `missing`.
 */
export function listSavedContexts({ saved, operation }: OpenedPlan): {
  present: KubeconfigChoice[];
  missing: string[];
} {
  const { kubeconfigs = [], contexts = toChoices(kubeconfigs) } = saved.connection;
  const files = [...new Set(contexts.flatMap(listChoiceFiles))];
  const missing = operation.reads === 'guards' ? files.filter((path) => !existsSync(path)) : [];
  const present = contexts.filter((choice) => !listChoiceFiles(choice).some((path) => missing.includes(path)));
  return { present, missing };
}

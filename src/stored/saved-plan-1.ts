// The three formats of version 1, which 0.1.0 and 0.2.0 wrote, and their migration to version 2.
import { z } from 'zod';
import { clusterState, gap, resource, target, texts, time } from '../core/reports/fields.ts';
import { planSchema, pruneSchema } from '../core/reports/released.ts';
import type { DestroyRequest } from '../operations/destroy/request.ts';
import type { PruneRequest } from '../operations/prune/request.ts';
import { answer, connection, guardingConfig, inclusions, keepRules } from '../operations/saved-fields.ts';
import type { SavedPlan } from './saved-plan.ts';

const common = z.object({
  schemaVersion: z.literal(1),
  createdAt: time,
  target,
  connection,
  keep: keepRules,
  gaps: z.array(gap),
});
const outcome = planSchema.shape.outcome;
const resources = z.array(resource);
const destroyPolicy = { keepData: z.boolean(), deleteRetained: z.boolean().optional(), outcome };

export const savedPlan1Schema = common
  .extend({
    type: z.literal('saved-plan'),
    cluster: z.string(),
    tags: planSchema.shape.tags,
    aliases: texts,
    include: inclusions,
    answer: answer.optional(),
    ...destroyPolicy,
    resources,
  })
  .meta({ title: 'cloudreap saved plan, version 1' });

export const savedBatch1Schema = common
  .extend({
    type: z.literal('saved-batch'),
    config: guardingConfig.optional(),
    ...destroyPolicy,
    clusters: z.array(
      z.object({
        cluster: z.string(),
        states: z.array(clusterState).optional().describe('The allowed states, if a pattern selected the cluster'),
        olderThanMs: z.number().min(0).optional().describe('The minimum age, if a pattern selected the cluster'),
        answer: answer.optional(),
        outcome,
        resources,
      }),
    ),
  })
  .meta({ title: 'cloudreap saved plan for several clusters, version 1' });

export const savedPrune1Schema = common
  .extend({
    type: z.literal('saved-prune'),
    cluster: pruneSchema.shape.cluster,
    aliases: texts,
    kubeconfigs: texts.describe('The paths given with --kubeconfig. Each file is read again when the plan is applied'),
    olderThanSeconds: z.number().min(0),
    kinds: texts.optional(),
    data: z.boolean(),
    unowned: z.boolean(),
    outcome: pruneSchema.shape.outcome,
    resources,
  })
  .meta({ title: 'cloudreap saved plan of a prune, version 1' });

export type SavedPlan1 = z.infer<typeof savedPlan1Schema | typeof savedBatch1Schema | typeof savedPrune1Schema>;

export function migrateSavedPlan(old: SavedPlan1): SavedPlan {
  const { createdAt, gaps, keep } = old;
  const base = {
    schemaVersion: 2,
    type: 'saved-plan',
    createdAt,
    target: old.target,
    outcome: old.outcome,
    gaps,
  } as const;
  if (old.type === 'saved-prune') {
    const { cluster, aliases, kinds, data, unowned, kubeconfigs } = old;
    const request: PruneRequest = {
      cluster,
      aliases,
      olderThanMs: old.olderThanSeconds * 1000,
      kinds,
      data,
      unowned,
      keep,
    };
    return {
      ...base,
      command: 'prune',
      cluster,
      connection: { ...old.connection, kubeconfigs },
      request,
      resources: old.resources,
    };
  }
  const policy = { keep, keepData: old.keepData, deleteRetained: old.deleteRetained };
  if (old.type === 'saved-plan') {
    const { cluster, tags, aliases, include: included } = old;
    const request: DestroyRequest = {
      clusters: [{ id: cluster, aliases, included, answer: old.answer }],
      isList: false,
      ...policy,
    };
    return {
      ...base,
      command: 'destroy',
      cluster,
      tags,
      connection: old.connection,
      request,
      resources: old.resources,
    };
  }
  const clusters = old.clusters.map(({ cluster: id, states, olderThanMs: minAgeMs = 0, answer: said }) => ({
    id,
    criteria: states && { states, minAgeMs },
    answer: said,
  }));
  const request: DestroyRequest = { clusters, isList: true, ...policy };
  const entries = old.clusters.flatMap((part) => part.resources.map((entry) => ({ ...entry, cluster: part.cluster })));
  return {
    ...base,
    command: 'destroy',
    connection: { ...old.connection, config: old.config },
    request,
    resources: entries,
  };
}

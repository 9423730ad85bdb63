import { z } from 'zod';
import type { BatchReport, SavedBatch } from '../../core/report/combine.ts';
import { clusterState, standing } from '../../core/report/fields.ts';
import { planSchema, savedPlanSchema } from './plan.ts';

const named = standing.extend({ id: z.string() });

export const batchSchema = planSchema
  .omit({ cluster: true, tags: true, state: true, ageSeconds: true, caution: true, extendedUntil: true })
  .extend({
    clusters: z.array(planSchema.extend(named.shape)).describe("Each cluster's own plan or result"),
    passedOver: z.array(named.extend({ reason: z.string() })).describe('A pattern fits them, and they were not picked'),
  })
  .meta({ title: 'cloudreap plan or result for several clusters' }) satisfies z.ZodType<BatchReport>;

export const savedBatchSchema = savedPlanSchema
  .omit({ cluster: true, tags: true, aliases: true, include: true, answer: true, resources: true })
  .extend({
    type: z.literal('saved-batch'),
    clusters: z.array(
      savedPlanSchema.pick({ cluster: true, answer: true, outcome: true, resources: true }).extend({
        states: z
          .array(clusterState)
          .optional()
          .describe('For one that a pattern picked: the states that it may be in'),
        olderThanMs: z.number().min(0).optional().describe('For the same: the least age that it must have'),
      }),
    ),
    config: z
      .object({ path: z.string(), target: z.string() })
      .optional()
      .describe('The config that the guards read when the plan was made'),
  })
  .meta({ title: 'cloudreap saved plan for several clusters' }) satisfies z.ZodType<SavedBatch>;

import { z } from 'zod';
import type { BatchReport, SavedBatch } from '../../core/batch/report.ts';
import { clusterState, count } from './common.ts';
import { planSchema, savedPlanSchema } from './plan.ts';

const standing = z.object({
  id: z.string(),
  state: clusterState.describe('Before the run'),
  ageSeconds: count.optional(),
  caution: z.string().optional().describe('Why it may be alive, although it has no machine'),
});

export const batchSchema = planSchema
  .omit({ cluster: true, tags: true })
  .extend({
    clusters: z.array(standing.extend(planSchema.shape)).describe("Each cluster's own plan or result"),
    passedOver: z
      .array(standing.extend({ reason: z.string() }))
      .describe('A pattern fits them, and they were not picked'),
  })
  .meta({ title: 'cloudreap plan or result for several clusters' }) satisfies z.ZodType<BatchReport>;

export const savedBatchSchema = savedPlanSchema
  .omit({ cluster: true, tags: true, aliases: true, include: true, resources: true })
  .extend({
    type: z.literal('saved-batch'),
    clusters: z.array(
      savedPlanSchema.pick({ cluster: true, outcome: true, resources: true }).extend({
        states: z
          .array(clusterState)
          .optional()
          .describe('For one that a pattern picked: the states that it may be in'),
      }),
    ),
  })
  .meta({ title: 'cloudreap saved plan for several clusters' }) satisfies z.ZodType<SavedBatch>;

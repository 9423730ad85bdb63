import { z } from 'zod';
import type { PruneReport, SavedPrune } from '../../core/prune/report.ts';
import type { RepairReport } from '../../core/repair/report.ts';
import { resource, texts } from '../../core/report/fields.ts';
import { planSchema, savedPlanSchema } from './plan.ts';

const cluster = z.string().optional().describe('The cluster that it was narrowed to');
const outcome = z.enum(['planned', 'pruned', 'nothing-found', 'incomplete', 'blocked']);

export const pruneSchema = planSchema
  .omit({ state: true, ageSeconds: true, caution: true, extendedUntil: true })
  .extend({ command: z.literal('prune'), cluster, outcome })
  .meta({ title: 'cloudreap plan or result of a prune' }) satisfies z.ZodType<PruneReport>;

export const savedPruneSchema = savedPlanSchema
  .omit({ include: true, keepData: true, deleteRetained: true, answer: true })
  .extend({
    type: z.literal('saved-prune'),
    cluster,
    outcome,
    kubeconfigs: texts.describe('Paths. Each file is read again'),
    olderThanSeconds: z.number().min(0),
    kinds: texts.optional(),
    data: z.boolean(),
    unowned: z.boolean(),
  })
  .meta({ title: 'cloudreap saved plan of a prune' }) satisfies z.ZodType<SavedPrune>;

const entry = resource
  .pick({ key: true, kind: true, id: true, name: true, verdict: true, evidence: true, reason: true, remedy: true })
  .extend({
    cluster: z.string(),
    mark: z.string().optional().describe('The tag or metadata entry, as key=value'),
    state: z.enum(['planned', 'marked', 'stays', 'held', 'failed']),
  });

export const repairSchema = planSchema
  .extend({
    type: z.literal('repair'),
    dryRun: z.boolean(),
    cluster,
    outcome: z.enum(['planned', 'repaired', 'nothing-found', 'incomplete', 'blocked']),
    resources: z.array(entry),
  })
  .meta({ title: 'cloudreap repair' }) satisfies z.ZodType<RepairReport>;

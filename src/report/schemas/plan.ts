import { z } from 'zod';
import type { ClusterReport } from '../../core/report/describe.ts';
import type { SavedPlan } from '../../core/plan/saved-plan.ts';
import { coverage, gap, resource, standing, target, texts, time } from '../../core/report/fields.ts';

const shared = {
  schemaVersion: z.literal(1),
  cluster: z.string(),
  tags: texts.optional().describe('With --tag; then cluster is an id that stands for them'),
  target,
  outcome: z.enum(['planned', 'destroyed', 'nothing-found', 'incomplete', 'blocked']),
  gaps: z.array(gap),
  resources: z.array(resource),
};

export const planSchema = z
  .object({
    type: z.enum(['plan', 'result']),
    ...shared,
    exitCode: z.literal([0, 1, 3]),
    ...coverage,
    notes: texts,
    ...standing.partial().shape,
  })
  .meta({ title: 'cloudreap plan or result' }) satisfies z.ZodType<ClusterReport>;

const limits = z.record(z.string(), z.number().positive()).optional();
const pattern = z.string().optional();

const referrer = z.object({
  type: z.enum(['volume', 'snapshot', 'backup', 'service']),
  object: z.string(),
  ids: texts,
  words: texts,
  retains: z.boolean(),
  isProvisioned: z.boolean().optional(),
  isProved: z.boolean().optional(),
});
const answer = z.object({ referrers: z.array(referrer), isComplete: z.boolean() });

export const savedPlanSchema = z
  .object({
    type: z.literal('saved-plan'),
    createdAt: time,
    ...shared,
    connection: z.object({
      settings: z.record(z.string(), z.union([z.string(), z.boolean(), texts])),
      skip: texts,
      marks: texts.optional(),
      rate: limits,
      concurrency: limits,
      metadataFile: z.string().optional(),
      kubeconfigs: texts.optional().describe('For a destroy: the paths given with --kubeconfig'),
    }),
    aliases: texts,
    include: z.array(z.object({ key: z.string(), owners: texts.describe('The other clusters that owned it') })),
    // A condition that this release does not know must not be dropped in silence.
    keep: z.array(z.strictObject({ cluster: pattern, id: pattern, name: pattern, kind: pattern, tag: pattern })),
    keepData: z.boolean(),
    deleteRetained: z.boolean().optional(),
    answer: answer.optional().describe("What the cluster's own Kubernetes API said"),
  })
  .meta({ title: 'cloudreap saved plan' }) satisfies z.ZodType<SavedPlan>;

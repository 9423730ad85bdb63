// The schema of the JSON that `sweep` prints.
import { z } from 'zod';
import { cost, count, gap, reference, texts, time } from '../../core/reports/fields.ts';
import { planSchema } from '../../core/reports/released.ts';
import { ORPHAN_STATES } from '../../core/sweep/prune.ts';
import { DUE_STATES, SWEEP_STATES } from '../../core/sweep/states.ts';

const conclusion = {
  outcome: z.enum(['done', 'nothing-found', 'busy', 'incomplete', 'refused', 'blocked']),
  exitCode: z.literal([0, 1, 2, 3]),
};

const target = z.object({
  name: z.string(),
  provider: z.string(),
  id: z.string().optional().describe('The project, subscription or vCenter; absent when it was not reached'),
  label: z.string().optional(),
  ...conclusion,
  errors: texts.describe(
    'What made the pass incomplete, apart from failed listings and the failures of single clusters',
  ),
  refusal: z.string().optional().describe('The limit that the pass is over'),
  pruneRefusal: z.string().optional().describe("The limits that some clusters' orphans are over"),
  purgeRefusal: z.string().optional().describe('The limit that the purge is over'),
  lastSuccessAt: time.optional(),
});

const cluster = z.object({
  target: z.string(),
  id: z.string(),
  state: z.enum(SWEEP_STATES),
  reason: z.string().describe('Why it is due, or why it is not'),
  rule: z.enum(['ttl', 'expired', 'no-servers', 'unknown-to-hive', 'unknown-to-cluster-api']).optional(),
  obstacle: z
    .string()
    .optional()
    .describe('What prevents a due cluster from getting its deletion notice or from being deleted completely'),
  createdAt: time.optional(),
  dueAt: time.optional(),
  markedAt: time.optional(),
  destroyAfter: time.optional().describe('The earliest time at which a pass may destroy it'),
  resourceCount: count.optional().describe('How many resources its teardown removes'),
  detachCount: count.optional().describe('How many of those it only detaches'),
  owner: z.string().optional().describe("The values of the config's owners.tags"),
  data: z
    .object({
      count,
      gb: z.number(),
      unsized: count.describe('How many have no known size'),
      unlisted: z.array(z.string()).optional().describe('Failed listings and skipped services, which may hide more'),
    })
    .optional()
    .describe('The volumes, shares and other data that its teardown deletes'),
  cost: cost.optional().describe('With a price list: what the resources that its teardown deletes cost'),
  command: z.string().optional().describe('The command line that postpones it'),
  report: planSchema.omit({ tags: true }).optional().describe('The result of its teardown, or in a dry run the plan'),
});

const orphan = z.object({
  target: z.string(),
  cluster: z.string(),
  ...reference,
  evidence: texts,
  cost: cost.optional(),
  state: z.enum(ORPHAN_STATES),
  reason: z.string().optional().describe('Why it was not deleted'),
  pruneAfter: time.optional().describe('The earliest time at which a pass may delete it'),
});

const resource = orphan
  .pick({ target: true, key: true, kind: true, id: true, name: true, evidence: true, reason: true })
  .extend({
    state: z.enum(DUE_STATES),
    holdsData: z.boolean().optional(),
    destroyAfter: time.optional().describe('The earliest time at which a pass may delete it'),
  });

export const sweepSchema = z
  .object({
    schemaVersion: z.literal(1),
    type: z.literal('sweep'),
    dryRun: z.boolean(),
    generatedAt: time,
    ...conclusion,
    targets: z.array(target),
    clusters: z.array(cluster),
    pending: z
      .array(z.object({ target: z.string(), id: z.string(), markedAt: time, destroyAfter: time }))
      .optional()
      .describe('The clusters that have a deletion notice but could not be checked. A later pass may destroy them'),
    orphans: z.array(orphan),
    resources: z.array(resource).optional().describe('With a purge block: the due resources that no cluster owns'),
    gaps: z.array(gap.extend({ target: z.string() })),
    warnings: texts,
  })
  .meta({ title: 'cloudreap sweep' });

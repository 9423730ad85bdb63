// The schemas of what each command prints with `--format json`, and of what the library returns. Each is the subset of
// model.ts that its command can emit, with the names that it was released with. report/json.ts converts the model to
// these shapes.
import { z } from 'zod';
import { resource, standing } from './fields.ts';
import { entrySchema, groupReportSchema, passedOverSchema, purgedScopeSchema } from './model.ts';

const model = groupReportSchema.shape;
const common = groupReportSchema.pick({ schemaVersion: true, target: true, exitCode: true, gaps: true, notes: true });
const scanned = common.extend({ scanned: model.scanned, skipped: model.skipped });
const narrowedTo = z.string().optional().describe('The cluster that the run was limited to');
const unsuccessful = ['nothing-found', 'incomplete', 'blocked'] as const;

const destroyed = scanned.extend({
  type: model.type,
  outcome: model.outcome.extract(['planned', 'destroyed', ...unsuccessful]),
  cost: model.cost,
  resources: z.array(resource.omit({ cluster: true })),
});

export const planSchema = destroyed
  .extend({ cluster: z.string(), tags: model.tags, ...standing.partial().shape })
  .meta({ title: 'cloudreap plan or result' });

export const batchSchema = destroyed
  .extend({
    clusters: z
      .array(destroyed.extend({ cluster: z.string(), id: z.string(), ...standing.shape }))
      .describe("Each cluster's own plan or result"),
    passedOver: z.array(passedOverSchema).describe('The clusters that match a pattern but were skipped'),
    resources: z.array(resource),
  })
  .meta({ title: 'cloudreap plan or result for several clusters' });

export const pruneSchema = scanned
  .extend({
    type: model.type,
    command: z.literal('prune'),
    cluster: narrowedTo,
    outcome: model.outcome.extract(['planned', 'pruned', ...unsuccessful]),
    cost: model.cost,
    resources: z.array(resource.extend({ verdict: resource.shape.verdict.exclude(['borrowed']) })),
  })
  .meta({ title: 'cloudreap plan or result of a prune' });

const purged = destroyed.extend({
  command: z.literal('purge'),
  outcome: model.outcome.extract(['planned', 'purged', ...unsuccessful]),
});

export const purgeSchema = purged
  .extend({
    scope: purgedScopeSchema,
    clusters: z
      .array(purged.extend({ cluster: z.string(), id: z.string(), ...standing.shape }))
      .describe('The plan or result of each cluster that is deleted as a whole'),
    passedOver: z.array(passedOverSchema).describe('The clusters that were skipped'),
    resources: z.array(resource),
  })
  .meta({ title: 'cloudreap plan or result of a purge' });

const tagged = entrySchema.pick({ key: true, kind: true, id: true, name: true, reason: true, remedy: true });

export const repairSchema = scanned
  .extend({
    type: z.literal('repair'),
    dryRun: z.boolean(),
    cluster: narrowedTo,
    outcome: model.outcome.extract(['planned', 'repaired', ...unsuccessful]),
    resources: z.array(
      tagged.extend({
        cluster: z.string(),
        verdict: resource.shape.verdict.extract(['marked', 'inherited', 'kept']),
        evidence: resource.shape.evidence,
        mark: entrySchema.shape.mark,
        state: z.enum(['planned', 'marked', 'stays', 'held', 'failed']),
      }),
    ),
  })
  .meta({ title: 'cloudreap repair' });

export const protectionSchema = common
  .extend({
    type: z.literal('reprieve'),
    command: z.enum(['extend', 'keep', 'unkeep']),
    cluster: z.string(),
    outcome: model.outcome.extract(['done', 'unchanged', 'incomplete', 'blocked']),
    kept: model.kept,
    notBefore: model.notBefore,
    resources: z.array(tagged.extend({ state: z.enum(['written', 'failed']) })),
  })
  .meta({ title: 'cloudreap extend, keep or unkeep' });

/** The plan or result of a destroy of one cluster. */
export type ClusterReport = Omit<z.infer<typeof planSchema>, 'resources'> & { resources: z.infer<typeof resource>[] };
/** The plan or result of a destroy of several clusters. */
export type BatchReport = z.infer<typeof batchSchema>;
export type PruneReport = z.infer<typeof pruneSchema>;
export type PurgeReport = z.infer<typeof purgeSchema>;
export type RepairReport = z.infer<typeof repairSchema>;
/** The result of `extend`, `keep` or `unkeep`. */
export type ProtectionReport = z.infer<typeof protectionSchema>;
export type Outcome = ClusterReport['outcome'];

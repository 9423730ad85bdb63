// The schema of the JSON that `audit` prints.
import { z } from 'zod';
import { actionSchema, usageSchema as usage } from '../../core/audit/actions.ts';
import type { Comparable } from '../../core/audit/compare.ts';
import type { ListReport } from '../../core/audit/listing.ts';
import type { AuditReport } from '../../core/audit/types.ts';
import {
  clusterState,
  cost,
  count,
  coverage,
  gap,
  blockFacts,
  plannedResource,
  price,
  reference,
  target,
  texts,
  time,
  verdict,
} from '../../core/reports/fields.ts';

const targetKey = z.string().describe('The key of an entry in targets');
const counts = z.record(z.string(), count).describe('By kind');
const age = { createdAt: time.optional(), ageSeconds: count.optional() };
const maybeInstalling = z.boolean().describe('Younger than --min-age, in a cluster with no machine');
const amount = z.number();

const removal = {
  command: z.string().optional().describe('A command for a POSIX shell. At a terminal it asks for confirmation'),
  caution: z.string().optional().describe('What to know before running the command'),
};

const cluster = z.object({
  target: targetKey,
  id: z.string(),
  state: clusterState,
  ...age,
  newestAt: time.optional(),
  owner: z.string().optional().describe('The values of its owner tags'),
  protection: z
    .object({ type: z.enum(['keep', 'until', 'live']), reason: z.string(), until: time.optional() })
    .optional()
    .describe('What spares it from a sweep or a selection, whatever its state and age'),
  machines: count,
  total: count,
  counts,
  usage,
  cost: cost.optional().describe('With a price list: what all of its resources cost'),
  leaks: count,
  orphans: count,
  blocked: count,
  maybeInstalling,
  ...removal,
  resources: z.array(plannedResource).describe('What a dry run of its destroy would list'),
});

const audited = z.object({
  target: targetKey,
  ...reference,
  evidence: texts,
  ...age,
  holdsData: z.boolean().optional(),
  usage: usage.partial().optional(),
  ...price,
});

const owner = z.string().optional().describe('The values of the owner tags');

const idle = audited.extend({
  idleSince: time.optional().describe('It has not been used since this time. It may have been idle for longer'),
  idleSeconds: count.optional(),
  reportOnly: z.boolean().optional().describe('prune --unowned does not consider it'),
  kept: z.boolean().optional().describe('A keep tag, a keep rule or a lock protects it'),
  owner,
});

const entry = audited.omit({ evidence: true });
const used = entry.extend({ missingTags: texts.optional().describe('The keys of --require-tag that it lacks') });

const group = z.object({
  target: targetKey,
  tags: texts.describe('The tags that its resources share. Empty for the resources that cannot be tagged'),
  counts,
  usage,
  cost: cost.optional(),
  resources: z.array(used),
});

const waste = usage
  .extend({ resources: count, ...cost.partial().shape })
  .describe('The leftovers, orphans and idle resources, each counted once');

const costBreakdown = cost.extend({
  missingRates: texts.describe('The keys that the price list lacks'),
  byOwner: z.array(cost.extend({ owner, resources: count })),
});

const leak = audited.extend({
  cluster: z.string(),
  type: z.enum(['missing-mark', 'remains', 'suspected']),
  verdict,
  producer: z.string(),
  missingMark: z.string().optional(),
  leftover: z.boolean().optional().describe('Its cluster has no machines left, so it counts as waste'),
  maybeInstalling,
  ...z.object(blockFacts).omit({ spared: true }).shape,
  ...removal,
});

const orphan = audited.extend({
  cluster: z.string(),
  type: z.enum(['machine', 'machine-part', 'service', 'address', 'data', 'copy']),
  reason: z.string().optional().describe('Why a prune would only report it'),
  command: removal.command,
});

const quota = z.object({
  target: targetKey,
  service: z.string(),
  name: z.string(),
  region: z.string().optional(),
  used: amount,
  limit: amount.optional().describe('Absent if there is none'),
  leaks: amount.describe('How much of the quota the leaks use'),
  orphans: amount.describe('How much of the quota the orphans use'),
  unowned: amount.describe('How much of the quota the idle resources use'),
  freeable: amount.describe('How much would be freed by deleting the waste that nothing protects'),
});

const totals = z.object({
  clusters: count,
  leaks: count,
  orphans: count,
  unowned: count,
  untagged: count,
  gaps: count,
});
const auditedTarget = target
  .partial({ id: true })
  .extend({ key: z.string(), reached: z.boolean(), ...coverage, resources: count });

const named = audited.pick({ target: true, kind: true, id: true, name: true });
const changes = z.array(
  named.extend({ list: z.enum(['clusters', 'leaks', 'unowned']), cluster: z.string().optional() }),
);

export const auditSchema = z
  .object({
    schemaVersion: z.literal(1),
    type: z.literal('audit'),
    generatedAt: time,
    cluster: z.string().optional().describe('The cluster that the audit was limited to'),
    outcome: z
      .enum(['clean', 'nothing-found', 'leaks-found', 'waste-found', 'incomplete'])
      .describe('Orphans count as leaks here. waste-found means that there are only idle resources'),
    exitCode: z.literal([0, 1, 4]),
    totals: totals.extend({ usage: usage.describe('The quota that the clusters use') }),
    waste,
    cost: costBreakdown.optional().describe('With a price list: what everything costs, wasted or not'),
    targets: z.array(auditedTarget.extend({ totals, waste, cost: cost.optional() })),
    gaps: z.array(gap.extend({ target: targetKey })),
    notes: texts,
    producers: z.array(z.object({ producer: z.string(), leaks: count, missingMarks: count, clusters: count, counts })),
    clusters: z.array(cluster),
    leaks: z.array(leak),
    orphans: z.array(orphan),
    unowned: z.array(idle).describe('Idle, and claimed by no cluster'),
    untagged: z.array(used).describe('In use, claimed by no cluster, and without the required tags or without any tag'),
    groups: z.array(group).describe("The other resources that no cluster claims, by the user's own tags"),
    quotas: z.array(quota),
    actions: z.array(actionSchema).describe('What to do, the most expensive first'),
    comparison: z
      .object({
        since: time,
        new: changes,
        gone: changes,
        unseen: changes.describe('Entries that could not be checked now, and so are not known to be gone'),
      })
      .optional(),
  })
  .meta({ title: 'cloudreap audit' }) satisfies z.ZodType<AuditReport>;

export const listSchema = auditSchema
  .pick({ schemaVersion: true, gaps: true, notes: true })
  .extend({
    type: z.literal('list'),
    outcome: z.enum(['found', 'nothing-found', 'incomplete']),
    exitCode: z.literal([0, 1]),
    targets: z.array(auditedTarget),
    clusters: z.array(
      cluster.pick({
        target: true,
        id: true,
        state: true,
        createdAt: true,
        ageSeconds: true,
        machines: true,
        total: true,
        owner: true,
        protection: true,
        cost: true,
      }),
    ),
    currency: z.string().optional().describe('With a price list'),
    resources: z
      .array(
        entry.extend({
          category: z.enum(['cluster', 'leftover', 'orphan', 'suspected', 'cloud', 'idle', 'untagged', 'group']),
          cluster: z.string().optional(),
          group: z.string().optional().describe('The tags of its group'),
          owner,
          tags: texts,
        }),
      )
      .optional()
      .describe('With --resources: every resource'),
  })
  .meta({ title: 'cloudreap list' }) satisfies z.ZodType<ListReport>;

/** The parts of an earlier audit that `--compare` needs. The rest is dropped, because an audit can be large. */
export const comparableSchema = auditSchema
  .pick({ schemaVersion: true, generatedAt: true, cluster: true, gaps: true })
  .extend({
    targets: z.array(auditedTarget),
    clusters: z.array(cluster.pick({ target: true, id: true })),
    leaks: z.array(named.extend({ cluster: z.string() })),
    unowned: z.array(named),
  }) satisfies z.ZodType<Comparable>;

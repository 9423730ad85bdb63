// The schema of the JSON that `audit` prints.
import { z } from 'zod';
import type { Comparable } from '../../core/audit/compare.ts';
import type { ListReport } from '../../core/audit/listing.ts';
import type { AuditReport } from '../../core/audit/types.ts';
import {
  clusterState,
  count,
  coverage,
  gap,
  blockFacts,
  plannedResource,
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
const usage = z.object({ cores: amount, ramMb: amount, diskGb: amount, floatingIps: amount, loadBalancers: amount });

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
});

const leak = audited.extend({
  cluster: z.string(),
  type: z.enum(['missing-mark', 'remains', 'suspected']),
  verdict,
  producer: z.string(),
  missingMark: z.string().optional(),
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
  freeable: amount.describe('How much the suggested commands would free'),
});

const totals = z.object({ clusters: count, leaks: count, orphans: count, unowned: count, gaps: count });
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
    outcome: z.enum(['clean', 'nothing-found', 'leaks-found', 'incomplete']).describe('Orphans count as leaks here'),
    exitCode: z.literal([0, 1, 4]),
    totals: totals.extend({ usage: usage.describe('The quota that the clusters use') }),
    targets: z.array(auditedTarget.extend({ totals })),
    gaps: z.array(gap.extend({ target: targetKey })),
    notes: texts,
    producers: z.array(z.object({ producer: z.string(), leaks: count, missingMarks: count, clusters: count, counts })),
    clusters: z.array(cluster),
    leaks: z.array(leak),
    orphans: z.array(orphan),
    unowned: z.array(audited),
    quotas: z.array(quota),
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
      }),
    ),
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

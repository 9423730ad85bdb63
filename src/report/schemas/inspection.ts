// The schemas of the JSON that `explain` and `doctor` print.
import { z } from 'zod';
import type { DoctorReport } from '../../core/doctor.ts';
import type { ExplainReport } from '../../core/explain.ts';
import { coverage, gap, plannedResource, reference, target, texts } from '../../core/reports/fields.ts';

const explanation = plannedResource.extend({
  cluster: z.string().optional().describe('The cluster whose destroy the verdict and state describe'),
  owners: texts,
  producer: z.string().optional(),
  missingMark: z.string().optional(),
  idle: z.string().optional(),
  orphan: plannedResource
    .pick({ evidence: true, state: true, reason: true, remedy: true })
    .optional()
    .describe('What a prune makes of it, if it seems an orphan'),
  chain: z.array(z.object({ ...reference, evidence: texts })).describe('From the resource up to the ownership tag'),
  waitedForBy: texts.describe('Keys of the resources that are deleted only after this one'),
  carries: texts.describe('Keys of what its removal takes along'),
  holds: texts.describe('Keys of the resources that cannot be deleted while this one exists'),
  related: z.array(z.object(reference)).describe('What the keys stand for'),
});

export const explainSchema = z
  .object({
    schemaVersion: z.literal(1),
    type: z.literal('explanation'),
    query: z.string(),
    target,
    outcome: z.enum(['found', 'nothing-found', 'incomplete']),
    exitCode: z.literal([0, 1]),
    ...coverage,
    gaps: z.array(gap),
    notes: texts,
    resources: z.array(explanation),
  })
  .meta({ title: 'cloudreap explanation' }) satisfies z.ZodType<ExplainReport>;

const check = z.object({
  target: z.string().optional(),
  name: z.string(),
  status: z.enum(['ok', 'warning', 'skipped', 'failed']),
  detail: z.string(),
  remedy: z.string().optional(),
});

export const doctorSchema = z
  .object({
    schemaVersion: z.literal(1),
    type: z.literal('doctor'),
    outcome: z.enum(['healthy', 'problems']),
    exitCode: z.literal([0, 1, 2]),
    checks: z.array(check),
  })
  .meta({ title: 'cloudreap doctor' }) satisfies z.ZodType<DoctorReport>;

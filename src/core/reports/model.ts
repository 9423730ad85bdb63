// The report of every operation. The engine builds it, and report/ has one renderer for each format.
import { z } from 'zod';
import { cost, coverage, gap, resource, standing, target, texts, time } from './fields.ts';

/**
 * One resource in a report. Besides deleting and detaching, an operation can write a tag. `tagged` means that a fresh
 * scan shows the change.
 */
export const entrySchema = resource.extend({
  state: z.enum([...resource.shape.state.options, 'tagged']),
  action: z.enum([...resource.shape.action.options, 'tag']),
  mark: z.string().optional().describe('The tag or metadata entry, as key=value'),
});

/** What happened, or would happen, to one cluster or to the resources that an operation picked. */
export const groupReportSchema = z.object({
  schemaVersion: z.literal(1),
  type: z.enum(['plan', 'result']),
  command: z.string(),
  cluster: z.string().optional(),
  tags: texts.optional().describe('With --tag; then cluster is an id that stands for them'),
  target,
  outcome: z.enum([
    'planned',
    'destroyed',
    'pruned',
    'purged',
    'repaired',
    'done',
    'unchanged',
    'nothing-found',
    'incomplete',
    'blocked',
  ]),
  exitCode: z.literal([0, 1, 3]),
  ...coverage,
  gaps: z.array(gap),
  notes: texts,
  refusal: z.string().optional().describe('Why nothing more may be done. It is also the first note'),
  id: z.string().optional().describe('Among several clusters: the same as cluster'),
  ...standing.partial().shape,
  kept: z.string().optional().describe('Why no sweep deletes the cluster'),
  notBefore: time.optional().describe('No sweep deletes the cluster before this time'),
  cost: cost.optional().describe('With a price list: what the resources that are deleted cost'),
  resources: z.array(entrySchema),
});

export const passedOverSchema = standing.extend({ id: z.string(), reason: z.string() });

export const purgedScopeSchema = z.object({
  type: z.string().describe('project, resource group or VM folder'),
  names: texts.describe('The name of the project, or the names, patterns or path that were given'),
  unsupportedServices: texts.describe("The services in the cloud's catalog that cloudreap cannot empty"),
});

export const reportSchema = groupReportSchema.extend({
  scope: purgedScopeSchema.optional().describe('What a purge empties'),
  clusters: z.array(groupReportSchema).optional().describe("Each cluster's own plan or result"),
  passedOver: z.array(passedOverSchema).optional().describe('The clusters that match a pattern but were skipped'),
});

export type Report = z.infer<typeof reportSchema>;
export type Entry = z.infer<typeof entrySchema>;
export type PassedOver = z.infer<typeof passedOverSchema>;

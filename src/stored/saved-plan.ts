// Version 2 of the saved plan, which every operation shares. Every later release has to read it.
import { z } from 'zod';
import type { KeepPolicy } from '../core/keep.ts';
import { gap, plannedResource, resource, target, texts, time } from '../core/reports/fields.ts';
import { groupReportSchema, type Report } from '../core/reports/model.ts';
import { SAVABLE } from '../operations/savable.ts';
import { connection, guardingConfig } from '../operations/saved-fields.ts';

const kubeconfigContext = z.strictObject({
  kubeconfig: z.string(),
  mergedWith: texts.optional().describe('The other files that KUBECONFIG listed'),
  context: z.string().optional(),
  wasCurrent: z.boolean().optional().describe('Whether this was the current context, and not one that --context named'),
});

const common = z.object({
  schemaVersion: z.literal(2),
  type: z.literal('saved-plan'),
  createdAt: time,
  cluster: z.string().optional().describe('The id of the cluster, if the plan is for a single cluster'),
  tags: groupReportSchema.shape.tags,
  target,
  connection: connection.extend({
    config: guardingConfig.optional(),
    contexts: z.array(kubeconfigContext).optional().describe('The context that was read in each kubeconfig'),
  }),
  outcome: groupReportSchema.shape.outcome.extract(['planned', 'nothing-found', 'incomplete', 'blocked']),
  gaps: z.array(gap),
  resources: z
    .array(plannedResource.extend({ cluster: resource.shape.cluster, order: resource.shape.order }))
    .describe('The resources in the plan. Applying it deletes only those whose state is planned'),
});

const [first, ...others] = SAVABLE.map(({ operation, request }) =>
  common.extend({ command: z.literal(operation.name), request }),
);

export const savedPlanSchema = z
  .discriminatedUnion('command', [first as NonNullable<typeof first>, ...others])
  .meta({ title: 'cloudreap saved plan' });

/** The fields that do not depend on the command. */
export const savedPlanFields = common.shape;

export type SavedConnection = z.infer<typeof common>['connection'];

export type SavedPlan = Omit<z.infer<typeof common>, 'outcome' | 'resources'> &
  Pick<Report, 'command' | 'outcome' | 'resources'> & { request: KeepPolicy };

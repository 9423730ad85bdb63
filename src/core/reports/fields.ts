// The fields that reports share. The types come from these schemas, and so do the files in schemas/.
import { z } from 'zod';

export const texts = z.array(z.string());
export const count = z.number().int().min(0);
export const time = z.string().describe('ISO 8601');
export const verdict = z.enum(['marked', 'inherited', 'borrowed', 'suspected', 'kept', 'foreign']);

export const clusterState = z.enum(['running', 'stopped', 'remains', 'unknown']);

export const cost = z.object({
  currency: z.string(),
  monthlyCost: z.number().optional().describe('The sum of what has a price. Absent if only unknown prices are left'),
  unpriced: count.describe('How many resources lack a price, in whole or in part. They are not counted as zero'),
});

export const price = {
  monthlyCost: z.number().optional().describe('With a price list: the sum of its parts that have a rate'),
  missingRates: texts.readonly().optional().describe('The keys that the price list lacks to price all of it'),
};

export const standing = z.object({
  state: clusterState.describe('The state of the cluster before the run'),
  ageSeconds: count.optional(),
  caution: z.string().optional().describe('Why the cluster may be in use, although it has no machine'),
  extendedUntil: time.optional().describe('No sweep deletes the cluster before this time'),
});

export const reference = {
  key: z.string().describe('Unique within a target, and the same in every scan'),
  kind: z.string(),
  id: z.string(),
  name: z.string(),
};

export const gap = z.object({
  service: z.string().describe('The name to pass to --skip, or kubernetes, or * for a whole target'),
  scope: z.string().describe('What could not be read'),
  message: z.string(),
  lasting: z.boolean().optional().describe('The read was refused, so running again does not help'),
});

export const target = z.object({
  provider: z.string(),
  name: z
    .string()
    .optional()
    .describe('The name in the config, with the project or region if the target covers several'),
  id: z.string().describe('The project, subscription or vCenter'),
  label: z.string(),
});

export const coverage = {
  scanned: texts.describe('The listings that were read in full. More than 20 of one sort are only counted'),
  skipped: texts.describe('The services that --skip left unread'),
};

export const blockFacts = {
  host: z
    .string()
    .optional()
    .describe('For an attachment, such as a tag or route: the key of the resource that contains it'),
  reason: z.string().optional().describe('Why the resource is not deleted'),
  remedy: z.string().optional().describe('What to do to have it deleted'),
  spared: z.boolean().optional().describe('It was in the plan, but was skipped because it changed during the run'),
};

export const resource = z.object({
  ...reference,
  cluster: z.string().optional().describe('In a report on several clusters: which one it concerns'),
  verdict,
  evidence: texts,
  /**
   * - `planned`: in a dry run, the resource would be deleted or detached.
   * - `deleted`, `detached`: a scan has shown that it is gone.
   * - `stays`: it does not belong to the cluster, or the user keeps it.
   * - `blocked`: a person has to decide.
   * - `held`: it is postponed by a failed listing or a dependency cycle, or because the saved plan does not list it.
   * - `failed`: the cloud did not delete it.
   * - `left`: it waits for a step that failed, or the run was stopped.
   * - `unconfirmed`: the delete request was sent but its result was not seen, so the resource may be gone.
   */
  state: z.enum(['planned', 'deleted', 'detached', 'stays', 'blocked', 'held', 'failed', 'left', 'unconfirmed']),
  action: z.enum(['delete', 'detach', 'none']),
  createdAt: time.optional(),
  holdsData: z.boolean().optional(),
  dataGb: z.number().optional().describe('The size of that data, if the cloud reports it'),
  ...price,
  goesWith: z.string().optional().describe('The key of the parent whose deletion also deletes this resource'),
  waitsFor: texts.optional().describe('The keys of the resources that are deleted first'),
  waitsForMachines: z.boolean().optional().describe('It deletes data, so it also waits for the machines in the plan'),
  order: count
    .optional()
    .describe('In a plan: 1 if it waits for nothing, or else one more than the last that it waits for'),
  unplanned: z.boolean().optional().describe('In a result: it was not in the first plan, and a later scan found it'),
  heldBy: texts.optional().describe('The keys of the resources that directly block it'),
  ...blockFacts,
});

/** A resource in a plan that has not run, as an audit or an explanation lists it. */
export const plannedResource = resource
  .omit({ cluster: true, spared: true, order: true, unplanned: true, monthlyCost: true, missingRates: true })
  .extend({ state: resource.shape.state.extract(['planned', 'stays', 'blocked', 'held']) });

/** What several resources cost together. */
export type Cost = z.infer<typeof cost>;
export type ResourceReport = z.infer<typeof resource>;
export type State = ResourceReport['state'];
export type TargetReport = z.infer<typeof target>;

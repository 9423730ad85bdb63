// The operations whose plans can be saved, each with the schema of its stored request.
import { z } from 'zod';
import type { KeepPolicy } from '../core/keep.ts';
import { clusterState, texts } from '../core/reports/fields.ts';
import type { Operation } from '../engine/operation.ts';
import { destroy } from './destroy/operation.ts';
import { prune } from './prune/operation.ts';
import { purge } from './purge/operation.ts';
import { answer, inclusions, keepRules } from './saved-fields.ts';

export interface Savable<Request extends KeepPolicy = KeepPolicy> {
  operation: Operation<Request>;
  request: z.ZodType<Request>;
}

function define<Request extends KeepPolicy>(
  operation: Operation<Request>,
  request: z.ZodType<NoInfer<Request>>,
): Savable<Request> {
  return { operation, request };
}

// These are strict, since an option that this release does not know may have been there to keep something.
const savedCluster = z.strictObject({
  id: z.string(),
  aliases: texts.optional(),
  included: inclusions.optional(),
  criteria: z
    .strictObject({ states: z.array(clusterState), minAgeMs: z.number().min(0) })
    .optional()
    .describe('The allowed states and the minimum age, if a pattern selected the cluster'),
  answer: answer.optional(),
});

const destroyRequest = z
  .strictObject({
    clusters: z.array(savedCluster),
    isList: z.boolean().describe('Whether the report has a separate entry for each cluster'),
    keep: keepRules,
    keepData: z.boolean(),
    deleteRetained: z.boolean().optional(),
    ageLimit: z
      .strictObject({ olderThanMs: z.number().min(0), now: z.number().describe('In milliseconds since 1970') })
      .optional()
      .describe('The minimum age of each tagged resource, and the time at which the ages were taken'),
  })
  .refine(({ clusters, isList }) => isList || clusters.length === 1, 'it must have exactly one cluster');

const pruneRequest = z.strictObject({
  cluster: z.string().optional(),
  aliases: texts.optional(),
  olderThanMs: z.number().min(0),
  kinds: texts.optional(),
  data: z.boolean(),
  unowned: z.boolean(),
  keep: keepRules,
});

const purgeRequest = z.strictObject({
  within: texts.min(1).describe('The project, the resource groups or the VM folder'),
  olderThanMs: z.number().min(0),
  states: z.array(clusterState),
  kinds: texts.optional(),
  excludeKinds: texts.optional(),
  only: texts.optional(),
  data: z.boolean(),
  keep: keepRules,
});

export const SAVABLE: readonly Savable[] = [
  define(destroy, destroyRequest),
  define(prune, pruneRequest),
  define(purge, purgeRequest),
];

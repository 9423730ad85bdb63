// The fields that every version of a saved plan has in common.
import { z } from 'zod';
import { texts } from '../core/reports/fields.ts';

const limits = z.record(z.string(), z.number().positive()).optional();
const pattern = z.string().optional();

/** The schema is strict, because a condition that this release does not know must not be silently ignored. */
export const keepRules = z.array(
  z.strictObject({ cluster: pattern, id: pattern, name: pattern, kind: pattern, tag: pattern }),
);

/** How the target was reached. It holds no secret, because credentials come from the environment again. */
export const connection = z.object({
  settings: z.record(z.string(), z.union([z.string(), z.boolean(), texts])),
  skip: texts,
  marks: texts.optional(),
  rate: limits,
  concurrency: limits,
  metadataFile: z
    .string()
    .optional()
    .describe(
      'The path of metadata.json. The file may contain a password, so the plan does not copy it and apply reads it again',
    ),
  kubeconfigs: texts
    .optional()
    .describe('The paths given with --kubeconfig. Each file is read again when the plan is applied'),
});

export const guardingConfig = z
  .object({ path: z.string(), target: z.string() })
  .describe('The config file and target that the safety checks used when the plan was saved');

export const inclusions = z.array(
  z.object({
    key: z.string(),
    owners: texts.describe('The other clusters that owned the resource when the plan was saved'),
  }),
);

const referrer = z.object({
  type: z.enum(['volume', 'snapshot', 'backup', 'service']),
  object: z.string(),
  ids: texts,
  words: texts,
  retains: z.boolean(),
  isProvisioned: z.boolean().optional(),
  isProved: z.boolean().optional(),
});

export const answer = z
  .object({ referrers: z.array(referrer), isComplete: z.boolean() })
  .describe("The cluster's Kubernetes objects that referred to cloud resources when the plan was saved");

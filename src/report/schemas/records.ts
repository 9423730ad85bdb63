// The schemas of the JSON that `history` prints, and that any command prints when it fails without a result.
import { z } from 'zod';
import { reference, target, texts, time } from '../../core/reports/fields.ts';

const removal = z.object({
  time,
  state: z
    .enum(['deleted', 'detached', 'unconfirmed'])
    .describe('unconfirmed: the delete was sent, but its result was not recorded'),
  target,
  cluster: z.string(),
  ...reference,
  command: z.string().describe('destroy, apply, prune, purge or sweep'),
  rule: z.string().optional().describe('For a sweep: why the cluster was due, or orphan or purge'),
  reason: z.string().optional(),
  user: z.string().optional().describe('The value of USER, for a command run by hand'),
  tags: texts.optional(),
  verdict: z.string(),
  evidence: texts,
});

const protectionChange = z.object({
  time,
  target,
  cluster: z.string(),
  command: z.string().describe('keep, unkeep or extend'),
  user: z.string().optional().describe('The value of USER'),
  until: time.optional().describe('The end that extend was asked for. For --cancel, the time of the cancellation'),
  outcome: z.string().describe('done, unchanged, incomplete, blocked, refused, or unconfirmed if it was stopped'),
});

export const historySchema = z
  .object({
    schemaVersion: z.literal(1),
    type: z.literal('history'),
    resources: z.array(removal),
    protectionChanges: z.array(protectionChange).optional(),
    outcome: z.enum(['found', 'nothing-found', 'incomplete']),
    exitCode: z.literal([0, 1]),
    journals: texts.describe('The journals that were read'),
    notes: texts,
  })
  .meta({ title: 'cloudreap history' });

export const errorSchema = z
  .object({
    schemaVersion: z.literal(1),
    type: z.literal('error'),
    outcome: z.literal('error'),
    exitCode: z.literal([1, 2]),
    message: z.string(),
  })
  .meta({ title: 'cloudreap error, for a command that has no result' });

import type { Command } from 'commander';
import { parseExpiry } from '../../../core/sweep/facts.ts';
import { checkSingleId } from '../../../operations/input.ts';
import {
  extend,
  type ExtendRequest,
  findExtensionEnd,
  keep,
  type ProtectRequest,
  unkeep,
} from '../../../operations/protect.ts';
import { parseDuration, UsageError } from '../../../plugin/index.ts';
import { COMMAND_LINE_WORDING } from '../../../report/phrases.ts';
import type { Context } from '../../context.ts';
import { type OperationFlags, runJob } from '../../run-operation.ts';

export interface Flags extends OperationFlags {
  for?: string;
  until?: string;
  shorten?: boolean;
  cancel?: boolean;
  mark?: string[];
}

export async function run(context: Context, flags: Flags, [id = '']: string[], command: Command): Promise<number> {
  const cluster = checkSingleId(id);
  const job = { consent: 'never', scope: { marks: flags.mark } } as const;
  if (command.name() === 'extend') {
    return runJob(context, flags, {
      ...job,
      operation: extend,
      request: parseExtension(cluster, flags),
      configure(request, spec, config) {
        const sweep = config?.targets.find(({ name }) => name === spec.name)?.sweep;
        return checkExtension({ ...request, maxExtensionMs: sweep?.maxExtensionMs }, flags);
      },
    });
  }
  const request: ProtectRequest = { cluster };
  return runJob(context, flags, { ...job, operation: command.name() === 'keep' ? keep : unkeep, request });
}

function parseExtension(cluster: string, flags: Flags): ExtendRequest {
  const forMs = flags.for === undefined ? undefined : parseDuration(flags.for, '--for');
  const until = flags.until === undefined ? undefined : parseExpiry(flags.until);
  if (flags.until !== undefined && until === undefined)
    throw new UsageError(
      `--until ${flags.until} is not a valid time. Give a time like 2030-01-31T18:00:00Z, or a date`,
    );
  return checkExtension({ cluster, forMs, until, shorten: flags.shorten, cancel: flags.cancel }, flags);
}

/** Refuses an invalid end time before any login. The operation computes the end again with the cloud's clock. */
function checkExtension(request: ExtendRequest, flags: Flags): ExtendRequest {
  const given = flags.for === undefined ? `--until ${flags.until}` : `--for ${flags.for}`;
  findExtensionEnd(request, Date.now(), COMMAND_LINE_WORDING, given);
  return request;
}

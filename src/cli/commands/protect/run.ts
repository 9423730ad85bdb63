import type { Command } from 'commander';
import { checkSingleId, plainId } from '../../../core/names/cluster-id.ts';
import type { Wish } from '../../../core/protect/candidates.ts';
import { parseExpiry } from '../../../core/sweep/facts.ts';
import { checkRequest } from '../../../operations/destroy/cluster-plan.ts';
import { reprieve } from '../../../operations/protect.ts';
import { journalFile } from '../../../journal/location.ts';
import { parseDuration, UsageError } from '../../../plugin/index.ts';
import { toJson } from '../../../report/plain.ts';
import { reprieveText } from '../../../report/reprieve.ts';
import type { Context } from '../../context.ts';
import { journalProtection } from '../../journal.ts';
import { checkResultFiles } from '../../report-files.ts';
import { onlyTarget, parseTimeout, resolveTargets, withTargetInTime } from '../../targets.ts';
import type { Flags } from './command.ts';

/** No command takes an extension back, so a slip of the finger must not last for ever. */
const LONGEST_EXTENSION_YEARS = 10;

export async function run(context: Context, flags: Flags, [id = '']: string[], command: Command): Promise<number> {
  checkRequest({ cluster: checkSingleId(id) });
  const name = command.name() as Wish['command'];
  const wishAt = (now: number): Wish =>
    name === 'extend' ? { command: name, until: endOf(flags, now) } : { command: name };
  // Bad flags are refused before any login.
  wishAt(Date.now());
  const timeoutMs = parseTimeout(flags.timeout);
  await checkResultFiles(context, flags);
  const selection = await resolveTargets(context, flags);
  const spec = onlyTarget(selection);
  const marks = [...(spec.marks ?? []), ...(flags.mark ?? [])];
  const cluster = plainId(id);
  const file = resolveJournalFile(context, selection.config);
  const report = await withTargetInTime(context, { ...spec, marks }, timeoutMs, (target, signal) => {
    // A sweep goes by the cloud's clock, so an extension that counted from a slow local one could be over already.
    const wish = wishAt(target.cloudTime());
    return journalProtection(context, { file, target: target.description, cluster, wish }, () =>
      reprieve(target, { cluster, wish, keep: selection.keep }, signal),
    );
  });
  await context.emit(flags.format === 'json' ? toJson(report) : reprieveText(report), flags.out);
  return report.exitCode;
}

function endOf({ for: span, until }: Flags, now: number): number {
  if ((span === undefined) === (until === undefined)) throw new UsageError('pass either --for or --until');
  const given = span === undefined ? `--until ${until}` : `--for ${span}`;
  const end = span === undefined ? parseExpiry(until ?? '') : now + parseDuration(span, '--for');
  if (end === undefined) throw new UsageError(`${given}: give a time like 2030-01-31T18:00:00Z, or a date`);
  if (end <= now) throw new UsageError(`${given} does not end in the future, and extend only postpones`);
  if (end > now + LONGEST_EXTENSION_YEARS * 366 * 86_400_000)
    throw new UsageError(`${given} is past the limit of ${LONGEST_EXTENSION_YEARS} years; use keep`);
  return Math.ceil(end / 1000) * 1000;
}

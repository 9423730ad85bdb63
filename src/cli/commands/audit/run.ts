import PQueue from 'p-queue';
import { type Comparable, compareAudits } from '../../../core/audit/compare.ts';
import { assembleAudit } from '../../../core/audit/report.ts';
import type { AuditPart } from '../../../core/audit/types.ts';
import { auditScan, unreachedTarget } from '../../../engine/audit.ts';
import { messageOf, parseDuration } from '../../../plugin/index.ts';
import { renderPieces } from '../../../report/formats.ts';
import type { TargetSpec } from '../../../targets/open.ts';
import type { Context } from '../../context.ts';
import { checkResultFiles } from '../../report-files.ts';
import { flagsForTarget } from '../../target-flags.ts';
import { namingFrom, parseTimeout, resolveTargets, withTargetInTime } from '../../targets.ts';
import type { Flags } from './command.ts';

/** Each holds a whole scan in memory. */
const TARGETS_AT_ONCE = 4;

export async function run(context: Context, flags: Flags): Promise<number> {
  const naming = namingFrom(flags);
  const [minAgeMs, timeoutMs] = [parseDuration(flags.minAge, '--min-age'), parseTimeout(flags.timeout)];
  await checkResultFiles(context, flags);
  const earlier = flags.compare === undefined ? undefined : await readEarlier(context, flags.compare);
  const { specs, keep } = await resolveTargets(context, flags);

  const auditOne = async (spec: TargetSpec): Promise<AuditPart> => {
    try {
      return await withTargetInTime(
        context,
        { ...spec, clusterId: naming.cluster },
        timeoutMs,
        async (target, signal) => {
          const inventory = await target.scan(signal);
          const targetFlags = flagsForTarget(context, spec, flags.config, flags);
          return auditScan(target, inventory, { ...naming, keep, minAgeMs, now: Date.now(), flags: targetFlags });
        },
      );
    } catch (error) {
      if (specs.length === 1) throw error;
      return unreachedTarget(spec, context.secrets.redact(messageOf(error)));
    }
  };
  // Two password prompts cannot share a terminal.
  const queue = new PQueue({ concurrency: context.interactive ? 1 : TARGETS_AT_ONCE });
  const parts = await Promise.all(specs.map((spec) => queue.add(() => auditOne(spec))));

  const audit = assembleAudit(parts, { now: Date.now(), cluster: naming.cluster, failOnLeaks: flags.failOnLeaks });
  await context.emit(await renderPieces(earlier ? compareAudits(audit, earlier) : audit, flags.format), flags.out);
  return audit.exitCode;
}

async function readEarlier(context: Context, file: string): Promise<Comparable> {
  const { comparableSchema: schema } = await import('../../../report/schemas/audit.ts');
  const { readStored } = await import('../../read-stored.ts');
  return readStored(context, file, { type: 'audit', noun: 'an audit', madeBy: 'audit --format json', schema });
}

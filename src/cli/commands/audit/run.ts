import type { Command } from 'commander';
import { type Comparable, compareAudits } from '../../../core/audit/compare.ts';
import { assembleAudit } from '../../../core/audit/report.ts';
import { formatKubeconfigName } from '../../../kubernetes/kubeconfig-choice.ts';
import { withReferences } from '../../../kubernetes/readers.ts';
import { parseRequiredTags } from '../../../operations/input.ts';
import { parseDuration, UsageError } from '../../../plugin/index.ts';
import { renderChunks } from '../../../report/formats.ts';
import type { Context } from '../../context.ts';
import { withGuardSources } from '../../guard-sources.ts';
import { chooseKubeconfigs, listKubeconfigInputs } from '../../kubeconfigs.ts';
import { checkResultFiles } from '../../report-files.ts';
import { readNamingFlags, parseTimeout, resolveTargets } from '../../targets.ts';
import { Auditor } from './auditor.ts';
import type { Flags } from './flags.ts';

export async function run(context: Context, flags: Flags, _args: string[], command: Command): Promise<number> {
  const naming = readNamingFlags(flags);
  const requiredTags = parseRequiredTags(flags.requireTag, naming.cluster);
  if (naming.cluster !== undefined && flags.failOn?.includes('untagged'))
    throw new UsageError('--fail-on untagged checks resources that belong to no cluster. Remove it or --cluster-id');
  // An age that is left at its default gives way to that of the target's sweep.
  const isGiven = (flag: keyof Flags): boolean => command.getOptionValueSource(flag) !== 'default';
  const minAgeMs = isGiven('minAge') ? parseDuration(flags.minAge, '--min-age') : undefined;
  const timeoutMs = parseTimeout(flags.timeout);
  const olderThanMs = isGiven('olderThan') ? parseDuration(flags.olderThan, '--older-than') : undefined;
  const kubeconfigs = chooseKubeconfigs(flags, context);
  await checkResultFiles(context, flags, listKubeconfigInputs(kubeconfigs));
  const earlier = flags.compare === undefined ? undefined : await readEarlierAudit(context, flags.compare);
  const selection = await resolveTargets(context, flags);
  const { specs, keep, config } = selection;
  const ownerTags = flags.ownerTag ?? config?.owners.tags;
  const request = { ...naming, keep, minAgeMs, olderThanMs, ownerTags, requiredTags };

  const parts = await withReferences(kubeconfigs, context, context.io.signal, async (readRoots) => {
    const auditor = new Auditor({ context, flags, specs, config, request, timeoutMs, kubeconfigs, readRoots });
    const found = await withGuardSources(context, selection, timeoutMs, (openSources) => auditor.run(openSources));
    // A failed listing may hide a kubeconfig's cluster, so an unused kubeconfig is an error only after complete scans.
    const unused = found.some(({ gaps }) => gaps.length)
      ? undefined
      : kubeconfigs.map(formatKubeconfigName).find((name) => !auditor.usedKubeconfigs.has(name));
    if (unused !== undefined) throw new UsageError(`${unused} does not belong to any cluster in the audited targets`);
    return found;
  });

  const failOn = [...(flags.failOn ?? []), ...(flags.failOnLeaks ? (['leaks'] as const) : [])];
  const audit = assembleAudit(parts, { now: Date.now(), cluster: naming.cluster, failOn });
  await context.emit(
    await renderChunks(earlier ? compareAudits(audit, earlier) : audit, flags.format, context.chooseLayout(flags)),
    flags.out,
  );
  return audit.exitCode;
}

async function readEarlierAudit(context: Context, file: string): Promise<Comparable> {
  const { comparableSchema: schema } = await import('../../../report/schemas/audit.ts');
  const { readStored } = await import('../../../stored/read.ts');
  return readStored(context, file, {
    noun: 'an audit',
    madeBy: 'audit --format json',
    formats: [{ type: 'audit', version: 1, schema, fields: schema.shape }],
  });
}

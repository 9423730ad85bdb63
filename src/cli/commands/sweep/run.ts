import type { SweepReport } from '../../../core/sweep/result.ts';
import { resolvePath } from '../../../files/paths.ts';
import { writeAtomically } from '../../../files/write-atomically.ts';
import type { Layout } from '../../../report/layout.ts';
import { toJsonChunks } from '../../../report/plain.ts';
import { renderSweepText } from '../../../report/sweep/text.ts';
import type { TargetPass } from '../../../sweeper/sweeper.ts';
import type { OutputFlags, TargetFlags } from '../../command.ts';
import type { Context } from '../../context.ts';
import { checkResultFiles } from '../../report-files.ts';
import { sendProgressToLog } from '../../unattended-log.ts';
import { openSweeper, selectSweptTargets } from './open-sweeper.ts';

export interface Flags extends TargetFlags, OutputFlags<'text' | 'json' | 'html'> {
  dryRun?: boolean;
  metricsFile?: string;
}

export async function run(context: Context, flags: Flags): Promise<number> {
  const { dryRun = false } = flags;
  const metricsFile = flags.metricsFile === undefined ? undefined : resolvePath(flags.metricsFile, context);
  const swept = await selectSweptTargets(context, flags);
  await checkResultFiles(context, flags, {}, { '--metrics-file': metricsFile });

  const sweeper = await openSweeper(sendProgressToLog(context), flags, swept, {
    resident: false,
    audits: metricsFile !== undefined,
  });
  const options = { dryRun, signal: context.io.signal };
  const sweeps = swept.specs.map(async (spec) => {
    const { sites, own } = await sweeper.discover(spec, options);
    return [...(own ? [own] : []), ...(await Promise.all(sites.map((site) => sweeper.sweep(site, options))))];
  });
  const passes = (await Promise.all(sweeps).finally(() => sweeper.close())).flat();
  const report = sweeper.report(passes, dryRun);
  await context.emit(await render(report, flags.format, context.chooseLayout(flags)), flags.out);
  if (!swept.config.notify.length && report.clusters.some(({ state }) => state === 'marked' || state === 'would-mark'))
    context.log.warn({}, 'the config has no notify, so nobody is told before a deletion');
  const [problem] = report.targets.flatMap(({ errors }) => errors);
  if (problem) context.say(`cloudreap: ${problem}`, 'error');
  // If another sweep holds the lock of every target, that sweep writes the metrics file.
  if (metricsFile && passes.some(({ target }) => target.outcome !== 'busy')) {
    await writeMetrics(metricsFile, passes, dryRun);
  }
  return report.exitCode;
}

async function render(report: SweepReport, format: string, layout: Layout): Promise<string | Iterable<string>> {
  if (format === 'html') return (await import('../../../report/sweep/html.ts')).renderSweepHtml(report);
  return format === 'json' ? toJsonChunks(report) : renderSweepText(report, layout);
}

async function writeMetrics(path: string, passes: readonly TargetPass[], dryRun: boolean): Promise<void> {
  const { Metrics } = await import('../../../sweeper/metrics.ts');
  const metrics = new Metrics();
  for (const pass of passes) metrics.observe(pass, dryRun);
  await writeAtomically(path, await metrics.text());
}

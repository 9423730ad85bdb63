// The setup that `sweep` and `daemon` share.
import type { Config } from '../../../config/config.ts';
import { StderrJournal } from '../../../journal/stderr.ts';
import { UsageError } from '../../../plugin/index.ts';
import { Sweeper, type SweeperSetup, type SweptSpec } from '../../../sweeper/sweeper.ts';
import type { TargetFlags } from '../../command.ts';
import type { Context } from '../../context.ts';
import { refuseRepeatedSiteFlags } from '../../site-flags.ts';
import { formatTargetFlags } from '../../../targets/flags.ts';
import { selectFromConfig, useAndClose } from '../../targets.ts';

export interface SweptTargets {
  config: Config;
  specs: SweptSpec[];
}

/** A sweep never prompts, so a target's `sweep` block is the consent to delete. A target without one is not swept. */
export async function selectSweptTargets(context: Context, flags: TargetFlags): Promise<SweptTargets> {
  if (flags.config === undefined) throw new UsageError('a sweep takes its policy from a config file; pass --config');
  const { config, specs: chosen } = await selectFromConfig(context, flags.config, flags);
  refuseRepeatedSiteFlags(chosen);
  const specs = chosen.filter((spec): spec is SweptSpec => spec.sweep !== undefined);
  const unswept = chosen.filter(({ sweep }) => !sweep).map(({ name }) => name);
  if (!specs.length || (flags.target && unswept.length)) {
    throw new UsageError(`${config.path} has no sweep block for ${unswept.join(', ')}`);
  }
  return { config, specs };
}

export function openSweeper(
  context: Context,
  flags: TargetFlags,
  { config, specs }: SweptTargets,
  mode: Pick<SweeperSetup, 'resident' | 'audits'>,
): Promise<Sweeper> {
  // Targets log in concurrently and unattended, so nobody is asked for a password.
  const runtime = { ...context, promptSecret: undefined };
  return Sweeper.open({
    ...mode,
    runtime,
    config,
    specs,
    use: (target, work) => useAndClose(runtime, target, work),
    flagsFor: (spec) => formatTargetFlags(runtime, spec, config.path, flags),
    publicFlagsFor: (spec) => formatTargetFlags({ ...runtime, env: {} }, spec),
    stderrJournal: new StderrJournal(context.io.stderr),
  });
}

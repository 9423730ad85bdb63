// The setup that `sweep` and `daemon` share.
import type { Config } from '../../../config/config.ts';
import { CONFIG_FILE_NAME } from '../../../config/find.ts';
import { StderrJournal } from '../../../journal/stderr.ts';
import { UsageError } from '../../../plugin/index.ts';
import { Sweeper, type SweeperSetup, type SweptSpec } from '../../../sweeper/sweeper.ts';
import type { TargetFlags } from '../../command.ts';
import type { Context } from '../../context.ts';
import { findConfig } from '../../found-config.ts';
import { refuseRepeatedSiteFlags } from '../../site-flags.ts';
import { formatTargetFlags } from '../../../targets/flags.ts';
import { openConfig, selectFromConfig, useAndClose } from '../../targets.ts';

export interface SweptTargets {
  config: Config;
  specs: SweptSpec[];
}

/** A sweep never prompts, so a target's `sweep` block is the consent to delete. A target without one is not swept. */
export async function selectSweptTargets(context: Context, flags: TargetFlags): Promise<SweptTargets> {
  if (flags.keepRules !== undefined)
    throw new UsageError('a sweep takes its keep rules from its config. Remove --keep-rules');
  const found = await findConfig(context, flags);
  if (found?.source === 'current-folder') {
    throw new UsageError(
      `a sweep deletes without asking, so it does not use a config that it only found in the current folder. To use this one, add --config ${CONFIG_FILE_NAME}`,
    );
  }
  const config = await openConfig(context, flags, found);
  if (!config) throw new UsageError('a sweep needs a config. Name one with --config, or write one with cloudreap init');
  const chosen = selectFromConfig(context, config, flags);
  refuseRepeatedSiteFlags(chosen);
  const specs = chosen.filter((spec): spec is SweptSpec => spec.sweep !== undefined);
  const unswept = chosen.filter(({ sweep }) => !sweep).map(({ name }) => name);
  if (!specs.length || (flags.target && unswept.length)) {
    throw new UsageError(
      `${config.path} has no sweep block for ${unswept.join(', ')}. Add one to each target that may be swept`,
    );
  }
  return { config, specs };
}

export function openSweeper(
  context: Context,
  flags: TargetFlags,
  { config, specs }: SweptTargets,
  mode: Pick<SweeperSetup, 'resident' | 'audits' | 'suggestsActions'>,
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
    stderrJournal: new StderrJournal(context.writeToStderr),
  });
}

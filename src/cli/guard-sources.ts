import type { TargetConfig } from '../config/config.ts';
import type { GuardSources } from '../engine/guards/sources.ts';
import type { Target } from '../engine/target.ts';
import type { TargetSpec } from '../targets/open.ts';
import type { Context } from './context.ts';
import { type Selection, useAndClose } from './targets.ts';

/** Gives undefined without a config, when the guards know only what the cloud shows. */
export type OpenSources = (spec: TargetSpec, target: Target, signal: AbortSignal) => Promise<GuardSources | undefined>;

/** Lets a command's guards read all that the config's sweeps read, so that both spare the same clusters. */
export async function withGuardSources<Result>(
  context: Context,
  { config, specs }: Pick<Selection, 'config' | 'specs'>,
  timeoutMs: number,
  work: (openSources: OpenSources) => Promise<Result>,
): Promise<Result> {
  if (!config) return work(async () => undefined);
  const { ConfigGuards } = await import('../sweeper/config-guards.ts');
  const { openStoreLazily } = await import('../sweeper/state/store.ts');
  // Other targets log in side by side, so nobody is asked for their passwords, and they are not announced.
  const runtime = { ...context, promptSecret: undefined, say: (): void => {} };
  const store = openStoreLazily({ runtime, config });
  const use = (target: Target, read: (target: Target) => Promise<void>): Promise<void> =>
    useAndClose(runtime, target, read);
  const guards = new ConfigGuards({ runtime, config, specs: specs as TargetConfig[], use, timeoutMs }, store);
  try {
    return await work((spec, target, signal) => guards.openSources(spec as TargetConfig, target, signal));
  } finally {
    await store.close();
  }
}

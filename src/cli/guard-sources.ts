import type { TargetConfig } from '../config/config.ts';
import type { GuardSources } from '../engine/guards/sources.ts';
import type { Target } from '../engine/target.ts';
import type { TargetSpec } from '../targets/open.ts';
import type { Context } from './context.ts';
import { type Selection, useAndClose } from './targets.ts';

/** Resolves to undefined if there is no config. The guards then know only what the cloud shows. */
export type OpenSources = (spec: TargetSpec, target: Target, signal: AbortSignal) => Promise<GuardSources | undefined>;

/** Lets a command's guards read the same sources as the config's sweeps, so that both protect the same clusters. */
export async function withGuardSources<Result>(
  context: Context,
  { config, specs }: Pick<Selection, 'config' | 'specs'>,
  timeoutMs: number,
  work: (openSources: OpenSources) => Promise<Result>,
): Promise<Result> {
  if (!config) return work(async () => undefined);
  const { ConfigGuards } = await import('../sweeper/config-guards.ts');
  const { openStoreLazily } = await import('../sweeper/state/store.ts');
  // The other targets log in concurrently, so they do not prompt for a password or print that they have connected.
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

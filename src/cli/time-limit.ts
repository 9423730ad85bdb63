import type { Target } from '../engine/target.ts';
import { parseDuration, startLifetime, UsageError } from '../plugin/index.ts';
import type { TargetSpec } from '../targets/open.ts';
import type { Context } from './context.ts';
import { withTarget } from './targets.ts';

export function parseTimeout(text: string): number {
  const timeoutMs = parseDuration(text, '--timeout');
  if (timeoutMs === 0) throw new UsageError('--timeout must be above 0');
  return timeoutMs;
}

/** Like `withTarget`, with one time limit for the login and the work. */
export async function withTargetInTime<Result>(
  context: Context,
  spec: TargetSpec,
  timeoutMs: number,
  work: (target: Target, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { signal, end } = startLifetime(context.io.signal, timeoutMs);
  try {
    return await withTarget(context, spec, signal, (target) => work(target, signal));
  } finally {
    end();
  }
}

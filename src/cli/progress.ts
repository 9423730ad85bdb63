import { formatName } from '../core/inventory.ts';
import type { DestroyEvent } from '../engine/execute/events.ts';
import { formatDuration } from '../plugin/index.ts';
import { sanitizeLine } from '../report/plain.ts';
import { fitToWidth } from '../report/text-width.ts';
import type { Context } from './context.ts';

const REDRAW_MS = 100;
const BAR_WIDTH = 20;

export interface ProgressView {
  onEvent: (event: DestroyEvent) => void;
  end(): void;
}

function describeEvent(event: DestroyEvent): string {
  if (event.cluster !== undefined) return `${event.cluster}: ${describeEvent({ ...event, cluster: undefined })}`;
  if (event.type === 'round') return `Round ${event.round}: ${event.resources} to remove`;
  if (event.type === 'verifying') return 'Scanning again to verify';
  if (event.type === 'failed') return `could not remove ${formatName(event.resource)}: ${event.message}`;
  return `${event.type === 'stamped' ? 'stamped' : event.resource.state} ${formatName(event.resource)}`;
}

/** A terminal gets one line that is redrawn without escape codes. A pipe gets a plain line for each event. */
export function showProgress(context: Context): ProgressView {
  const { stderr, env } = context.io;
  if (!stderr.isTTY || env.TERM === 'dumb' || context.logFormat === 'json')
    return { onEvent: (event) => context.say(describeEvent(event)), end: () => {} };

  const started = performance.now();
  let done = 0;
  let latest = '';
  /** How many resources each cluster's current round has yet to remove. */
  const remainingByCluster = new Map<string | undefined, number>();
  const draw = (line: string): void => {
    const width = (stderr.columns || 80) - 1;
    stderr.write(`\r${fitToWidth(line, width)}\r`);
  };
  const timer = setInterval(() => {
    const total = [...remainingByCluster.values()].reduce((sum, left) => sum + left, done);
    const bar = '#'.repeat(Math.round((BAR_WIDTH * done) / Math.max(1, total))).padEnd(BAR_WIDTH, '.');
    draw(sanitizeLine(`[${bar}] ${done}/${total} ${formatDuration(performance.now() - started)}  ${latest}`));
  }, REDRAW_MS);
  return {
    onEvent(event): void {
      if (event.type === 'round') remainingByCluster.set(event.cluster, event.resources);
      if (event.type === 'removed') {
        done++;
        remainingByCluster.set(event.cluster, Math.max(0, (remainingByCluster.get(event.cluster) ?? 0) - 1));
      }
      if (event.type === 'failed') {
        draw('');
        context.say(describeEvent(event));
      } else {
        latest = describeEvent(event);
      }
    },
    end(): void {
      clearInterval(timer);
      draw('');
    },
  };
}

import { formatName } from '../core/inventory.ts';
import type { Report } from '../core/reports/model.ts';
import { pluralize } from '../core/words.ts';
import type { DestroyEvent } from '../engine/execute/events.ts';
import { formatDuration } from '../plugin/index.ts';
import { formatActionCounts, groupByAction } from '../report/plan/entries.ts';
import type { Context } from './context.ts';

const BAR_WIDTH = 20;

export interface ProgressView {
  onEvent: (event: DestroyEvent) => void;
  end(): void;
}

function describeEvent(event: DestroyEvent, preview: Report): string {
  const { cluster } = event;
  if (cluster !== undefined) {
    const own = event.type === 'round' ? preview.clusters?.find((one) => one.cluster === cluster) : undefined;
    return `${cluster}: ${describeEvent({ ...event, cluster: undefined }, own ?? preview)}`;
  }
  if (event.type === 'verifying') return 'Scanning again to verify';
  if (event.type === 'round') return describeRound(event.round, event.resources, preview);
  const name = formatName(event.resource);
  if (event.type === 'failed') return `Could not delete ${name}: ${event.message}`;
  if (event.type === 'stamped') return `Tagged ${name}`;
  return event.resource.state === 'detached' ? `Detached ${name} from a resource that is kept` : `Deleted ${name}`;
}

/** The first round gives the plan's own counts, unless a scan after the prompt has changed them. */
function describeRound(round: number, resources: number, preview: Report): string {
  const { deleted, detached } = groupByAction(preview);
  if (round > 1 || resources !== deleted.length + detached.length)
    return `Round ${round}: ${pluralize(resources, 'resource')} to delete or detach`;
  return `Starting: ${formatActionCounts(preview)}`;
}

/** The plan does not count an attachment whose resource is deleted too, so the progress does not either. */
export function showProgress(context: Context, preview: Report): ProgressView {
  const view = createView(context, preview);
  const deleted = new Set(groupByAction(preview).deleted.map(({ key }) => key));
  return {
    ...view,
    onEvent(event): void {
      if (event.type !== 'removed' || !deleted.has(event.resource.host ?? '')) view.onEvent(event);
    },
  };
}

/** A terminal gets a bar. A pipe gets a plain line for each event. */
function createView(context: Context, preview: Report): ProgressView {
  const { status } = context;
  if (!status.isEnabled) return { onEvent: (event) => context.say(describeEvent(event, preview)), end: () => {} };

  const started = performance.now();
  let done = 0;
  let latest = '';
  /** How many resources each cluster's current round has yet to remove. */
  const remainingByCluster = new Map<string | undefined, number>();
  status.setBar(() => {
    const total = [...remainingByCluster.values()].reduce((sum, left) => sum + left, done);
    const bar = '#'.repeat(Math.round((BAR_WIDTH * done) / Math.max(1, total))).padEnd(BAR_WIDTH, '.');
    return `[${bar}] ${done}/${total} ${formatDuration(performance.now() - started)}  ${latest}`;
  });
  return {
    onEvent(event): void {
      if (event.type === 'round') remainingByCluster.set(event.cluster, event.resources);
      if (event.type === 'removed') {
        done++;
        remainingByCluster.set(event.cluster, Math.max(0, (remainingByCluster.get(event.cluster) ?? 0) - 1));
      }
      if (event.type === 'failed') context.say(describeEvent(event, preview));
      else latest = describeEvent(event, preview);
    },
    end: () => status.setBar(undefined),
  };
}

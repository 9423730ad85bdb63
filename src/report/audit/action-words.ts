// The words of an audit's "What to do" list, which every format shares.
import type { Action, Effect } from '../../core/audit/actions.ts';
import { listNames } from '../../core/inventory.ts';
import { sumData } from '../../core/plan/data.ts';
import { formatKind, pluralize, toSentence } from '../../core/words.ts';
import { formatMonthlyCost } from '../cost.ts';
import { formatDataAtStake } from '../plan/stakes.ts';
import { countKinds, formatBlock, formatSomeNames, formatUsage } from '../wording.ts';

const MAX_NAMES = 3;
const MAX_CAUSES = 2;

const TITLES: Readonly<Record<Action['type'], (action: Action) => string>> = {
  leftovers: ({ cluster }) => `Delete the leftovers of ${cluster}`,
  stopped: ({ cluster }) => `Destroy the stopped cluster ${cluster}, if nobody needs it`,
  suspected: ({ cluster, resources }) =>
    `Delete ${listNames(resources)} with ${cluster}, if it belongs to that cluster`,
  orphans: ({ cluster }) => `Prune the orphans of ${cluster}`,
  'orphaned-data': ({ cluster }) => `Prune the orphans of ${cluster}, including data`,
  idle: ({ resources }) => `Delete ${countIdle(resources)}`,
  purge: ({ resources }) => `Purge ${countIdle(resources)}`,
  repair: ({ cluster }) => `Add the missing ownership tags to ${cluster}`,
  review: ({ cluster, resources }) =>
    cluster === undefined
      ? `Review ${countIdle(resources)}`
      : `Review ${pluralize(resources.length, 'resource')} that ${cluster} may have leaked`,
};

export interface ActionWords {
  title: string;
  /** What the findings use and cost, as a phrase. It is empty if that is nothing, or if the action frees nothing. */
  stake: string;
  /** What the command changes, in whole sentences. */
  change: string;
  /** Whether the command will be blocked. It is empty if that is not known. */
  verdict: string;
  warnings: string[];
}

export function describeAction(action: Action, hasSeveralTargets: boolean): ActionWords {
  const { type, target, resources, usage, cost, command, cautions, effect } = action;
  const stake = type === 'repair' ? [] : [formatUsage(usage), cost && formatMonthlyCost(cost)];
  const unplanned = command
    ? 'This command changes nothing. It prints the plan.'
    : `No command is suggested for ${formatResources(resources)}.`;
  return {
    title: `${TITLES[type](action)}${hasSeveralTargets ? ` (${target})` : ''}`,
    stake: stake.filter(Boolean).join('; '),
    change: effect ? describeChange(effect) : unplanned,
    verdict: effect ? describeVerdict(effect) : '',
    warnings: cautions.map((caution) => `${command ? 'Warning: ' : ''}${toSentence(caution)}`),
  };
}

function countIdle(resources: Action['resources']): string {
  const [kind = '', other] = new Set(resources.map((one) => one.kind));
  return pluralize(resources.length, `idle ${other ? 'resource' : formatKind(kind)}`);
}

/** Names a few resources, and counts many by kind. */
function formatResources(resources: Action['resources'], maxNames = MAX_NAMES): string {
  if (resources.length === 1) return listNames(resources);
  const total = pluralize(resources.length, 'resource');
  return `${total} (${resources.length > maxNames ? countKinds(resources) : listNames(resources, maxNames)})`;
}

function describeChange({ delete: deleted, detach, tag }: Effect): string {
  const data = deleted.filter(({ holdsData }) => holdsData).sort((a, b) => (b.dataGb ?? 0) - (a.dataGb ?? 0));
  const names = deleted.length > MAX_NAMES ? ` (${formatSomeNames(data, MAX_NAMES)})` : '';
  const sentences = [
    deleted.length && `Deletes ${formatResources(deleted)}.`,
    detach.length && `Detaches ${countKinds(detach)} from what is kept.`,
    data.length && `Data that would be lost: ${formatDataAtStake(sumData(data))}${names}.`,
    tag.length && `Tags ${formatResources(tag, 1)}, and deletes nothing.`,
  ];
  return sentences.filter(Boolean).join(' ') || 'Deletes nothing.';
}

function describeVerdict({ outcome, blocked, failedListings }: Effect): string {
  if (outcome !== 'blocked' && outcome !== 'incomplete') return 'Nothing blocks it.';
  const causes = [...new Set(blocked.flatMap((one) => formatBlock(one) ?? []))];
  const sentences = [
    `It will be ${outcome}${blocked.length ? `, and will leave ${formatResources(blocked)}` : ''}.`,
    failedListings && `${pluralize(failedListings, 'listing')} failed.`,
    ...causes.slice(0, MAX_CAUSES),
    causes.length > MAX_CAUSES && `Its plan gives ${pluralize(causes.length - MAX_CAUSES, 'more cause')}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

// Selects and groups a report's entries by what the run does with them.
import { formatName } from '../../core/inventory.ts';
import type { Entry, Report } from '../../core/reports/model.ts';
import { toSentence } from '../../core/words.ts';
import { formatBlock } from '../wording.ts';

export function filterByState({ resources }: Pick<Report, 'resources'>, ...states: Entry['state'][]): Entry[] {
  return resources.filter(({ state }) => states.includes(state));
}

/**
 * Groups the entries into those that are deleted, those that are detached, and those that should be removed but remain.
 */
export function groupByAction(
  report: Pick<Report, 'resources'>,
): Record<'deleted' | 'detached' | 'remaining', Entry[]> {
  const removed = filterByState(report, 'planned', 'deleted', 'detached');
  const deleted = removed.filter(({ action }) => action === 'delete');
  const keys = new Set(deleted.map(({ key }) => key));
  // An attachment is not worth reporting if the resource that holds it is deleted too.
  const detached = removed.filter(({ action, host = '' }) => action === 'detach' && !keys.has(host));
  return { deleted, detached, remaining: filterByState(report, 'blocked', 'held', 'failed', 'left') };
}

/** Lists the resources that probably belong to the cluster, but are kept because nothing proves it. */
export function listSuspects(report: Pick<Report, 'resources'>): Entry[] {
  return filterByState(report, 'stays', 'blocked').filter(({ verdict }) => verdict === 'suspected');
}

export function formatSuspect(entry: Entry): string {
  if (entry.state === 'blocked') return formatBlock(entry) ?? formatName(entry);
  const suspicion = toSentence(`${formatName(entry)} may belong to the cluster (${entry.evidence[0]})`);
  return [suspicion, formatBlock(entry)].filter(Boolean).join(' ');
}

/** Gives the counts that are not zero, such as "33 deleted, 2 detached". */
export function formatActionCounts(report: Report): string {
  const { deleted, detached } = groupByAction(report);
  const unconfirmed = filterByState(report, 'unconfirmed').length;
  const isPlan = report.type === 'plan';
  const counts = [
    deleted.length
      ? `${deleted.length} ${isPlan ? 'to delete' : 'deleted'}`
      : `nothing ${isPlan ? 'to delete' : 'deleted'}`,
    detached.length && `${detached.length} ${isPlan ? 'to detach' : 'detached'}`,
    unconfirmed && `${unconfirmed} unconfirmed`,
  ];
  return counts.filter(Boolean).join(', ');
}

/** A refusal is also a note, for readers of the JSON. The summary already gives it, so it is not repeated. */
export function listNotes({ notes, refusal }: Report): string[] {
  return notes.filter((note) => note !== refusal);
}

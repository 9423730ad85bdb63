// The sections of a plan or a result in the text format.
import { formatName, listNames } from '../../core/inventory.ts';
import type { Entry, Report } from '../../core/reports/model.ts';
import { joinWithAnd, toSentence } from '../../core/words.ts';
import { groupBy } from '../../plugin/index.ts';
import { type Layout, type Part, section, type TextTable } from '../layout.ts';
import type { Table } from '../rows.ts';
import { compareByKindAndName, isGrouped, tabulate } from '../text-parts.ts';
import { formatBlock } from '../wording.ts';
import { filterByState, groupByAction } from './entries.ts';

const MAX_NAMES_IN_A_SENTENCE = 4;
const MAX_NAMES_WITHOUT_TABLE = 3;

export const PROBLEM_HEADINGS: readonly (readonly [Entry['state'], string])[] = [
  ['unconfirmed', 'Unconfirmed: the delete was sent, but its result was not seen'],
  ['failed', 'Failed'],
  ['blocked', 'Blocked'],
  ['held', 'Postponed'],
  ['left', 'Not reached'],
];

function sortByOrder(entries: readonly Entry[]): Entry[] {
  return entries.toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0) || compareByKindAndName(a, b));
}

const formatOrder = ({ order }: Entry): string => order?.toString() ?? '';
const formatEvidence = ({ evidence }: Entry): string => evidence[0] ?? '';

export function renderDeletions(report: Report, layout: Layout): Part[] {
  const { deleted, detached } = groupByAction(report);
  const isPlan = report.type === 'plan';
  const withData = deleted.filter(({ holdsData }) => holdsData);
  const others = deleted.filter(({ holdsData }) => !holdsData);
  return [
    ...section(isPlan ? 'To delete, in this order' : 'Deleted', others, () => [
      tabulateDeletions(others, layout),
      ...(isGrouped(others, layout)
        ? ['  Similar resources share a row. Use --verbose to list each one in full.']
        : []),
    ]),
    ...section(
      `${isPlan ? 'To delete' : 'Deleted'}${others.length ? ' as well' : ''}, with their data`,
      withData,
      tabulateData,
    ),
    ...section(isPlan ? 'To detach' : 'Detached', detached, () => tabulateDetachments(detached, report)),
  ];
}

/** In a long list, resources share a row if they have the same kind, position in the order and type of evidence. */
export function tabulateDeletions(entries: readonly Entry[], layout: Layout): TextTable {
  const byEvidence = groupBy(entries, (entry) => `${entry.kind} ${formatEvidence(entry)}`);
  function getGroupKey(entry: Entry): string {
    // Each ownership tag gets a row of its own. Other evidence may differ for each resource,
    // so it is grouped by its first few words, which come before any name.
    const evidence = formatEvidence(entry);
    const isShared = (byEvidence.get(`${entry.kind} ${evidence}`)?.length ?? 0) > 1;
    const isSharedTag = entry.verdict === 'marked' && (isShared || evidence.startsWith('tag '));
    return `${entry.order} ${entry.verdict} ${isSharedTag ? evidence : evidence.split(' ', evidence.startsWith('it ') ? 4 : 1).join(' ')}`;
  }
  function formatSharedEvidence(first: Entry, group: readonly Entry[]): string {
    const isSame = group.every((entry) => formatEvidence(entry) === formatEvidence(first));
    return formatEvidence(first) + (isSame ? '' : ', and similar');
  }
  return tabulate(sortByOrder(entries), layout, {
    getGroupKey,
    before: { Order: formatOrder },
    after: { Evidence: formatSharedEvidence },
  });
}

/** Names every resource whose data is deleted in full, however long the list is. */
function tabulateData(entries: readonly Entry[]): TextTable {
  const rows = sortByOrder(entries).map((entry) => [
    formatOrder(entry),
    entry.kind,
    entry.name || entry.id,
    entry.dataGb === undefined ? 'unknown' : `${entry.dataGb} GB`,
    formatEvidence(entry),
  ]);
  return { head: ['Order', 'Kind', 'Name', 'Size', 'Evidence'], rows, isComplete: true };
}

export function tabulateDetachments(entries: readonly Entry[], { resources }: Report): Omit<Table, 'title'> {
  const byKey = new Map(resources.map((entry) => [entry.key, entry]));
  const rows = entries.map((entry) => {
    const host = byKey.get(entry.host ?? '');
    return [host ? formatName(host) : (entry.host ?? ''), formatName(entry)];
  });
  return { head: ['Kept resource', 'What is removed from it'], rows };
}

/** Lists what a teardown leaves on purpose. Unless `listsAll` is set, that is only what a person may want to act on. */
export function renderKept(report: Report, listsAll: boolean, layout: Layout): Part[] {
  const groups = groupBy(filterByState(report, 'stays'), ({ verdict, spared }) => {
    if (verdict === 'suspected') return verdict;
    return spared ? 'changed' : verdict;
  });
  const list = (group: Entry['verdict'] | 'changed'): Entry[] => groups.get(group) ?? [];
  const tabulateBy =
    (describe: (entry: Entry) => string, title = 'Reason') =>
    (entries: readonly Entry[]): TextTable =>
      tabulate(entries, layout, { getGroupKey: describe, after: { [title]: describe } });
  const describeKeep = ({ evidence, reason }: Entry): string => evidence.at(-1) ?? reason ?? '';
  const describeOther = ({ evidence, reason }: Entry): string => reason ?? evidence[0] ?? '';
  const describeSuspect = (entry: Entry): string =>
    [toSentence(formatEvidence(entry)), formatBlock(entry)].filter(Boolean).join(' ');
  const borrowed = list('borrowed');
  const others = [
    ...list('marked'),
    ...list('inherited'),
    ...(layout.verbose ? [...borrowed, ...list('foreign')] : []),
  ];
  return [
    ...section('Kept, because they are protected', list('kept'), tabulateBy(describeKeep)),
    ...section('Kept', listsAll ? others : [], tabulateBy(describeOther)),
    ...(listsAll && !layout.verbose && borrowed.length
      ? ['', `Kept, because the cluster only uses them: ${listNames(borrowed, MAX_NAMES_IN_A_SENTENCE)}.`]
      : []),
    ...section('Skipped, because they changed during the run', list('changed'), tabulateBy(describeOther)),
    ...section(
      'Not deleted, because nothing proves that they belong to the cluster',
      list('suspected'),
      tabulateBy(describeSuspect, 'Evidence'),
    ),
  ];
}

/** Lists the candidates that a prune skips. Unless `listsAll` is set, that is only those that a person can act on. */
export function renderSkipped(report: Report, listsAll: boolean, layout: Layout): Part[] {
  const describe = (entry: Entry): string => formatBlock(entry) ?? '';
  const skipped = filterByState(report, 'stays');
  const isNews = listsAll || report.outcome === 'nothing-found';
  // After a purge, people expect an empty project, so its result names everything that is left.
  const isComplete = isNews || report.command === 'purge';
  const shown = isComplete ? skipped : skipped.filter(({ remedy, spared }) => remedy !== undefined || spared);
  return section('Skipped', shown, () =>
    tabulate(shown, layout, { getGroupKey: describe, after: { Reason: describe } }),
  );
}

/** Gives each cause once, with the resources that it affects and what to do about it. */
export function renderProblems(report: Report, { verbose }: Layout): Part[] {
  function renderCause(entries: readonly Entry[], index: number): Part[] {
    const { reason = '', remedy } = entries[0] as Entry;
    const rows = entries
      .toSorted(compareByKindAndName)
      .map(({ kind, name, id }) => [kind, name || id, verbose ? id : '']);
    // Each locked server, for example, is a cause of its own. A table for each would fill many screens.
    if (!verbose && entries.length <= MAX_NAMES_WITHOUT_TABLE) {
      const others = entries.filter((entry) => !reason.includes(formatName(entry)));
      const affected = others.length ? [`    This affects ${joinWithAnd(others.map(formatName))}.`] : [];
      return [`  ${formatBlock({ reason, remedy })}`, ...affected];
    }
    return [
      ...(index ? [''] : []),
      `  ${toSentence(reason)}`,
      { head: ['Kind', 'Name', 'Id'], rows, indent: 4, isComplete: true },
      ...(remedy ? [`  ${toSentence(remedy)}`] : []),
    ];
  }
  return PROBLEM_HEADINGS.flatMap(([state, heading]) =>
    section(heading, filterByState(report, state), (entries) =>
      [...groupBy(entries, ({ reason, remedy }) => `${reason} ${remedy}`).values()].flatMap(renderCause),
    ),
  );
}

export function renderTagChanges(entries: readonly Entry[], layout: Layout): TextTable {
  const formatTag = ({ mark = '' }: Entry): string => mark;
  const describe = (entry: Entry): string => formatBlock(entry) ?? (layout.verbose ? formatEvidence(entry) : '');
  return tabulate(entries, layout, {
    getGroupKey: (entry) => `${formatTag(entry)} ${describe(entry)}`,
    after: { Tag: formatTag, Reason: describe },
  });
}

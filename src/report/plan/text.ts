import { formatName } from '../../core/inventory.ts';
import { sumData } from '../../core/plan/data.ts';
import type { Entry, Report } from '../../core/reports/model.ts';
import { groupBy } from '../../plugin/index.ts';
import { buildClusterTable } from '../rows.ts';
import {
  alignColumns,
  wrapAllNames,
  truncateLines,
  formatSomeNames,
  renderNotes,
  joinLines,
  renderSection,
} from '../text-layout.ts';
import { formatFailedListing, formatBlock } from '../wording.ts';
import { groupByAction, filterByState } from './entries.ts';
import { formatDataAtStake, describeStakes } from './stakes.ts';
import { findWords, formatSummary, formatTitle } from './words.ts';

/** A list of up to this many entries gets a row for each. In a longer list, similar entries share a row. */
const MAX_UNGROUPED_ROWS = 16;
const SCREEN_LINES = 24;

/**
 * Renders a plan or a result for a terminal. It lists what is deleted and why, with the resources that hold data in a
 * section of their own, then what is detached, and then what is kept or blocked and why.
 */
export function renderText(report: Report): string {
  const parts = report.clusters ?? [];
  return joinLines([
    formatTitle(report),
    ...describeStakes(report),
    ...(report.clusters ? [] : renderResources(report)),
    ...parts.flatMap((part) => (part.resources.length ? ['', `== ${part.cluster} ==`, ...renderResources(part)] : [])),
    // The list of clusters follows the resources and is never truncated, because it is what a person approves.
    ...renderSection('Clusters', buildClusterTable(report).rows, (rows) => alignColumns(rows)),
    ...renderSection('Could not see', report.gaps, (gaps) =>
      alignColumns(gaps.map((gap) => [gap.scope, formatFailedListing(gap)])),
    ),
    '',
    ...renderNotes(report.notes),
    ...(report.skipped.length ? [`Skipped on purpose: ${report.skipped.join(', ')}`] : []),
    formatSummary(report),
  ]);
}

/** Renders a plan for the approval prompt. If its first lines may have scrolled off the screen, they are repeated. */
export function formatPrompt(report: Report): string {
  const text = renderText(report);
  return text.split('\n').length > SCREEN_LINES ? text + joinLines(describeStakes(report)) : text;
}

function renderResources(report: Report): string[] {
  const { tagHeadings, picksResources = false } = findWords(report);
  if (tagHeadings)
    return tagHeadings.flatMap(([heading, ...states]) =>
      renderSection(heading, filterByState(report, ...states), renderTagChanges),
    );
  const { deleted, detached } = groupByAction(report);
  const deletes = report.type === 'plan' ? 'To delete' : 'Deleted';
  const detaches = report.type === 'plan' ? 'To detach' : 'Detached';
  const withData = deleted.filter((one) => one.holdsData);
  const others = deleted.filter((one) => !one.holdsData);
  return [
    ...renderSection(deletes, others, renderByEvidence),
    ...renderSection(`${deletes}, with the data in them`, withData, (entries) =>
      renderDataDeletions(entries, picksResources),
    ),
    ...renderSection(`${detaches}; these stay`, detached, (entries) => renderDetachments(entries, report)),
    ...renderSection('Staying', filterByState(report, 'stays'), picksResources ? renderSkipped : renderKept),
    ...renderSection('Unconfirmed, and possibly gone', filterByState(report, 'unconfirmed'), renderByReason),
    ...renderSection('Failed', filterByState(report, 'failed'), renderByReason),
    ...renderSection('Blocked', filterByState(report, 'blocked'), renderByReason),
    ...renderSection('Held back', filterByState(report, 'held'), renderByReason),
    ...renderSection('Left', filterByState(report, 'left'), renderByReason),
  ];
}

function renderTagChanges(entries: readonly Entry[]): string[] {
  const describe = (entry: Entry): string =>
    formatBlock(entry) ?? `${entry.mark}; ${entry.verdict}: ${entry.evidence[0]}`;
  return truncateLines(alignColumns(entries.map((entry) => [entry.kind, entry.name || entry.id, describe(entry)])));
}

/** A long list gets one row for each kind and type of evidence, so that a typical cluster fits on a screen. */
function renderByEvidence(entries: readonly Entry[]): string[] {
  const listsEach = entries.length <= MAX_UNGROUPED_ROWS;
  const getEvidenceKey = ({ kind, evidence }: Entry): string => `${kind} ${evidence[0]}`;
  const byEvidence = groupBy(entries, getEvidenceKey);
  const getRowKey = (entry: Entry): string => {
    const prefix = `${entry.kind} ${entry.verdict}`;
    if (listsEach) return `${prefix} ${entry.name}${entry.key}`;
    // An ownership tag that several resources share gets a row of its own. Other evidence may differ for each resource,
    // so it is grouped by its first word.
    const [evidence = ''] = entry.evidence;
    const isSharedTag = entry.verdict === 'marked' && (byEvidence.get(getEvidenceKey(entry))?.length ?? 0) > 1;
    return `${prefix} ${isSharedTag ? evidence : evidence.split(' ', 1)[0]}`;
  };
  const groups = [...groupBy(entries, getRowKey)].sort(([a], [b]) => a.localeCompare(b));
  const rows = groups.map(([, group]) => {
    const { kind, verdict, evidence } = group[0] as Entry;
    const alike = group.every((entry) => entry.evidence[0] === evidence[0]) ? '' : ', and the like';
    const count = listsEach ? [] : [`${group.length}`.padStart(3)];
    return [...count, kind, formatSomeNames(group, 1), `${verdict}: ${evidence[0] ?? ''}${alike}`];
  });
  return truncateLines(alignColumns(rows));
}

/** Names every resource whose data is deleted, however long the list is. */
function renderDataDeletions(entries: readonly Entry[], listsEach: boolean): string[] {
  const formatEvidence = ({ verdict, evidence }: Entry): string => `${verdict}: ${evidence[0] ?? ''}`;
  const sorted = entries.toSorted((a, b) => a.kind.localeCompare(b.kind) || a.name.localeCompare(b.name));
  if (listsEach || entries.length <= MAX_UNGROUPED_ROWS) {
    const formatSize = ({ dataGb }: Entry): string => (dataGb === undefined ? 'size unknown' : `${dataGb} GB`);
    return alignColumns(
      sorted.map((entry) => [entry.kind, entry.name || entry.id, formatSize(entry), formatEvidence(entry)]),
    );
  }
  return [...groupBy(sorted, (entry) => `${entry.kind}, ${formatEvidence(entry)}`)].flatMap(([heading, group]) => [
    `  ${heading}; ${formatDataAtStake(sumData(group))}`,
    ...wrapAllNames(group, '    '),
  ]);
}

function renderDetachments(entries: readonly Entry[], { resources }: Report): string[] {
  const byKey = new Map(resources.map((entry) => [entry.key, entry]));
  const rows = [...groupBy(entries, ({ host = '' }) => host)].flatMap(([key, attachments]) => {
    const host = byKey.get(key);
    return [...groupBy(attachments, ({ kind }) => kind)].map(([kind, ofKind]) => [
      host ? formatName(host) : key,
      `loses ${kind} ${formatSomeNames(ofKind, 3)}`,
    ]);
  });
  return truncateLines(alignColumns(rows));
}

/** The list may be truncated, so the resources that a person might want to act on come first. */
function renderKept(entries: readonly Entry[]): string[] {
  const rank = ({ verdict }: Entry): number => {
    if (verdict === 'suspected') return 0;
    return verdict === 'borrowed' ? 2 : 1;
  };
  const rows = entries
    .toSorted((a, b) => rank(a) - rank(b))
    .map((entry) => {
      const hint = entry.verdict === 'suspected' && !entry.reason ? ` (${entry.remedy})` : '';
      const reason = entry.verdict === 'kept' ? entry.evidence.at(-1) : (entry.reason ?? entry.evidence[0]);
      return [formatName(entry), `${entry.verdict}: ${reason}${hint}`];
    });
  return truncateLines(alignColumns(rows));
}

function renderSkipped(entries: readonly Entry[]): string[] {
  const rows = [...groupBy(entries, (entry) => `${entry.kind} ${formatBlock(entry)}`).values()].map((group) => {
    const first = group[0] as Entry;
    return [first.kind, formatSomeNames(group, 1), formatBlock(first) ?? ''];
  });
  return truncateLines(alignColumns(rows));
}

function renderByReason(entries: readonly Entry[]): string[] {
  return [...groupBy(entries, ({ reason }) => reason)].flatMap(([reason = '', group]) => {
    const remedy = group[0]?.remedy;
    const rows = [...groupBy(group, ({ kind }) => kind)].flatMap(([kind, ofKind]) =>
      wrapAllNames(ofKind, '').map((line, index) => [index ? '' : kind, line]),
    );
    return [`  ${reason}`, ...alignColumns(rows, '    '), ...(remedy ? [`    To lift it: ${remedy}.`] : [])];
  });
}

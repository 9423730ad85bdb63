// Renders a plan or a result for a terminal. A plan lists everything that a person approves. A result gives the totals,
// and then only what differs from the plan or needs a decision.
import { sumData } from '../../core/plan/data.ts';
import { splitReport } from '../../core/reports/combine.ts';
import type { Report } from '../../core/reports/model.ts';
import { pluralize } from '../../core/words.ts';
import { layOut, type Layout, type Part, section } from '../layout.ts';
import { buildClusterTable } from '../rows.ts';
import { renderCoverage, renderFailedListings } from '../text-parts.ts';
import { countKinds, formatNotes } from '../wording.ts';
import { filterByState, groupByAction, listNotes } from './entries.ts';
import {
  renderDeletions,
  renderKept,
  renderProblems,
  renderSkipped,
  renderTagChanges,
  tabulateDeletions,
} from './sections.ts';
import { describeSaving, describeStakes, formatDataAtStake } from './stakes.ts';
import { findWords, formatSummary, formatTitle } from './words.ts';

const SCREEN_LINES = 24;

export function renderText(report: Report, layout: Layout = {}): string {
  return layOut(listParts(report, layout), layout);
}

/** Renders a plan for the approval prompt. If its first lines may have scrolled off the screen, they are repeated. */
export function formatPrompt(report: Report, layout: Layout = {}): string {
  const text = renderText(report, layout);
  return text.split('\n').length > SCREEN_LINES ? text + layOut(describeStakes(report), layout) : text;
}

function listParts(report: Report, layout: Layout): Part[] {
  const { head, rows } = buildClusterTable(report);
  return [
    formatTitle(report),
    ...describeStakes(report),
    ...renderTotals(report),
    ...(report.clusters ? renderGroups(report, layout) : renderResources(report, layout)),
    // The list of clusters follows the resources and is never shortened, because it is what a person approves.
    ...section('Clusters', rows, () => ({ head, rows, isComplete: true })),
    ...renderFailedListings(report.gaps),
    '',
    ...renderClosingLines(report, layout),
  ];
}

/** The summary is the last line, unless nothing was found. The notes then say what may have been meant, so they end it. */
function renderClosingLines(report: Report, layout: Layout): string[] {
  const remarks = [...formatNotes(listNotes(report)), ...renderCoverage(report, layout)];
  const summary = formatSummary(report);
  return report.outcome === 'nothing-found' ? [summary, ...remarks] : [...remarks, summary];
}

function renderTotals(report: Report): string[] {
  const { deleted } = groupByAction(report);
  if (report.type === 'plan' || !deleted.length) return [];
  const data = sumData(deleted);
  return [
    `Deleted ${pluralize(deleted.length, 'resource')}: ${countKinds(deleted)}.`,
    ...(data.count ? [`Data that was deleted: ${formatDataAtStake(data)}.`] : []),
    ...describeSaving(report),
  ];
}

function renderGroups(report: Report, layout: Layout): Part[] {
  return splitReport(report).flatMap((group) => {
    const parts = renderResources(group, layout);
    if (!parts.length || !report.clusters?.length) return parts;
    return ['', `== ${group.cluster ? `Cluster ${group.cluster}` : 'Resources of no cluster'} ==`, ...parts];
  });
}

function renderResources(report: Report, layout: Layout): Part[] {
  const { tagHeadings, picksResources = false } = findWords(report);
  // Every resource of a refused plan is blocked for the same reason, which the summary gives.
  if (report.refusal !== undefined && !layout.verbose && !filterByState(report, 'failed', 'unconfirmed').length)
    return [];
  if (tagHeadings)
    return tagHeadings.flatMap(([heading, ...states]) =>
      section(heading, filterByState(report, ...states), (entries) => renderTagChanges(entries, layout)),
    );
  const listsAll = report.type === 'plan' || layout.verbose === true;
  const unplanned = report.resources.filter((entry) => entry.unplanned);
  return [
    ...(listsAll
      ? renderDeletions(report, layout)
      : section('Also deleted, after a later scan found them', unplanned, () => tabulateDeletions(unplanned, layout))),
    ...(picksResources ? renderSkipped(report, listsAll, layout) : renderKept(report, listsAll, layout)),
    ...renderProblems(report, layout),
  ];
}

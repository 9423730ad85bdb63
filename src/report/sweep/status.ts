// The HTML sections that only the daemon can fill: its mode and schedule, each target's health, and its leaks over time.
import { listSome } from '../../core/inventory.ts';
import type { DaemonStatus, TargetStatus } from '../../core/sweep/status.ts';
import type { TrendPoint } from '../../core/sweep/trend.ts';
import { formatDuration } from '../../plugin/index.ts';
import { type Content, type Markup, markup } from '../html/markup.ts';
import { renderTableSection } from '../html/page.ts';
import { pluralize, toSentence } from '../../core/words.ts';
import { formatTime } from '../plain.ts';

const WIDTH = 600;
const HEIGHT = 100;
/** The targets that need attention come first. */
const ORDER: readonly TargetStatus['state'][] = ['failing', 'waiting', 'blocked', 'busy', 'ok', 'not-swept'];

const MAX_FAILING_DESCRIBED = 3;
const MAX_FAILING_NAMED = 10;
/** The links are relative, so that they also work behind a proxy that adds a path prefix. */
const PAGES = [
  { page: 'sweep', path: './', title: 'Scheduled deletions' },
  { page: 'audit', path: 'report', title: 'Audit' },
] as const;

/** Renders what both of the daemon's pages start with: the links between them, the mode, and the failing targets. */
export function renderDaemonBanner(
  { armed, nextPassAt, targets }: DaemonStatus,
  current: (typeof PAGES)[number]['page'],
  now = Date.now(),
): Markup {
  const links = PAGES.map(
    ({ page, path, title }) =>
      markup`<a href="${path}"${page === current && markup` aria-current="page"`}>${title}</a>`,
  );
  const mode = armed
    ? markup`<span class="badge warn">Armed</span> This daemon deletes what is due.`
    : markup`<span class="badge">Dry run</span> This daemon was started with --dry-run, so it deletes nothing.`;
  const next = nextPassAt
    ? `The next pass starts in ${formatDuration(Math.max(0, Date.parse(nextPassAt) - now))}, at ${formatTime(nextPassAt)}.`
    : 'It is stopping, so no further pass will start.';
  const failing = targets.filter(({ state }) => state === 'failing');
  const others = failing.slice(MAX_FAILING_DESCRIBED).map(({ name }) => name);
  const failures = [
    ...failing
      .slice(0, MAX_FAILING_DESCRIBED)
      .map(
        ({ name, problem = 'its latest pass was incomplete' }) => `Target ${name} is failing: ${toSentence(problem)}`,
      ),
    ...(others.length ? [`Also failing: ${listSome(others, MAX_FAILING_NAMED)}.`] : []),
  ];
  return markup`<nav aria-label="Pages">${links}<a href="#status">Targets</a></nav><p id="mode">${mode} ${next}</p>${failures.map((text) => markup`<p class="note bad failing">${text}</p>`)}`;
}

export function renderStatusSections(targets: readonly TargetStatus[], now = Date.now()): Markup {
  const formatTimeSince = (time: string): string => formatDuration(now - Date.parse(time));
  const rows = targets
    .toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state))
    .map(({ name, state, since, passStartedAt, lastSuccessAt, problem }) => {
      const notes = [
        state === 'waiting' && 'no pass has finished yet',
        state === 'not-swept' && 'it has no sweep block, or --target excludes it',
        passStartedAt && `a pass has been running for ${formatTimeSince(passStartedAt)}`,
        problem,
      ];
      const lastSuccess = lastSuccessAt ? `${formatTimeSince(lastSuccessAt)} ago` : '';
      return [
        name,
        state,
        state === 'not-swept' ? '' : formatTimeSince(since),
        lastSuccess,
        notes.filter(Boolean).join('; '),
      ];
    });
  const table = { title: 'Targets', head: ['Target', 'State', 'In this state for', 'Last success', 'Note'], rows };
  const charts = targets.filter(({ trend }) => trend.length).map(renderChart);
  const renderCell = (text: string, column: string): Content =>
    column === 'State' ? markup`<span class="badge ${text}">${text}</span>` : text;
  const trendSection =
    charts.length > 0 &&
    markup`<section id="trend"><h2>Leaks over time</h2><p class="hint">The solid line shows leaks, and the dashed line shows orphans.</p><div class="charts">${charts}</div></section>`;
  return markup`${renderTableSection('status', table, renderCell)}${trendSection}`;
}

function renderChart({ name, state, trend }: TargetStatus): Content {
  const first = trend[0] as TrendPoint;
  const last = trend.at(-1) as TrendPoint;
  const start = Date.parse(first.time);
  const span = Date.parse(last.time) - start;
  const maxCount = Math.max(...trend.flatMap(({ leaks, orphans }) => [leaks, orphans]));
  const renderLine = (series: 'leaks' | 'orphans'): Markup => {
    const getX = (point: TrendPoint): number =>
      span ? Math.round((WIDTH * (Date.parse(point.time) - start)) / span) : WIDTH;
    const getY = (point: TrendPoint): number => Math.round(HEIGHT - (HEIGHT * point[series]) / (maxCount || 1));
    const points = trend.map((point) => `${getX(point)},${getY(point)}`);
    return markup`<polyline class="${series}" points="0,${getY(first)} ${points.join(' ')}"/>`;
  };
  const change = span ? `, compared with ${first.leaks} and ${first.orphans} at the start` : '';
  // A failed pass adds no point, so the last point may be old.
  const isFailing = state === 'failing';
  const when = isFailing ? 'in its last complete scan' : 'now';
  const words = `${pluralize(last.leaks, 'leak')} and ${pluralize(last.orphans, 'orphan')} ${when}${change}`;
  return markup`<figure><figcaption><b>${name}</b> ${isFailing && markup`<span class="badge failing">failing</span> `}${words}</figcaption>
<svg class="chart" role="img" aria-label="${words}" viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none">${renderLine('leaks')}${renderLine('orphans')}</svg>
<p class="axis hint"><span>${formatTime(first.time)}</span><span>0 to ${maxCount}</span><span>${formatTime(last.time)}</span></p></figure>`;
}

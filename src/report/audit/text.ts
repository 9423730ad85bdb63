import { byCluster } from '../../core/audit/report.ts';
import type { AuditedCluster, AuditedResource, AuditReport, Change, Leak, Orphan } from '../../core/audit/types.ts';
import { groupBy } from '../../plugin/index.ts';
import { columns, plural } from '../plain.ts';
import { auditTables } from '../rows.ts';
import { capped, names, noteLines, page, section } from '../text-layout.ts';
import {
  formatAge,
  formatAuditSummary,
  formatAuditTitle,
  formatCounts,
  formatBlock,
  MAYBE_INSTALLING,
  formatQuota,
  formatScanned,
  formatSize,
  selectRelevantQuotas,
  formatUsage,
} from '../wording.ts';

/** A cluster with up to this many leaks gets a row for each. */
const MOST_SINGLE_ROWS = 24;

/** Names an entry's target, where there is more than one. */
type Where = (entry: { target: string }) => string;

export function renderAuditText(report: AuditReport): string {
  const { targets, comparison } = report;
  const where: Where = ({ target }) => (targets.length > 1 ? `${target}: ` : '');
  const { totals, gaps } = auditTables(report);
  const since = comparison?.since;
  const changes = (list: readonly Change[]): string[] =>
    capped(columns(list.map((one) => [`${where(one)}${one.kind}`, one.name || one.id, findingOf(one)])));
  return page([
    formatAuditTitle(report),
    ...section('Clusters', report.clusters, (clusters) => clusterLines(clusters, where)),
    ...section('Leaks', report.leaks, (leaks) => byCluster(leaks).flatMap((group) => leakLines(group, where))),
    ...section('Leaks by likely producer', report.producers, (producers) =>
      columns(
        producers.map(({ producer, leaks, missingMarks, clusters, counts }) => [
          producer,
          `${plural(leaks, 'leak')} in ${plural(clusters, 'cluster')}${missingMarks ? `, ${missingMarks} unmarked` : ''}`,
          formatCounts(counts),
        ]),
      ),
    ),
    ...section('Orphans of running clusters', report.orphans, (orphans) =>
      byCluster(orphans).flatMap((group) => orphanLines(group, where)),
    ),
    ...section('Unowned and idle; these are not leaks', report.unowned, (idle) => unownedLines(idle, where)),
    ...section(`New since ${since}`, comparison?.new ?? [], changes),
    ...section(`Gone since ${since}`, comparison?.gone ?? [], changes),
    ...section(`Listed on ${since}, and out of sight now`, comparison?.unseen ?? [], changes),
    ...section('Quota', selectRelevantQuotas(report), (quotas) =>
      capped(quotas.map((one) => `  ${where(one)}${formatQuota(one)}`)),
    ),
    ...(totals.rows.length ? ['', 'Totals:', ...columns([totals.head, ...totals.rows])] : []),
    ...section('Could not see', report.gaps, () => columns(gaps.rows)),
    '',
    ...capped(
      targets
        .filter(({ reached }) => reached)
        .map(({ key, label, resources, scanned }) => {
          const place = targets.length > 1 ? ` in ${key} (${label})` : '';
          return `Scanned ${plural(resources, 'resource')}${place}: ${formatScanned(scanned) || 'nothing'}.`;
        }),
      '',
    ),
    ...noteLines(report.notes),
    ...(comparison ? [`Since ${since}: ${comparison.new.length} new, ${comparison.gone.length} gone.`] : []),
    formatAuditSummary(report),
  ]);
}

function findingOf({ list, cluster }: Change): string {
  return { clusters: '', leaks: `leak of ${cluster}`, unowned: 'unowned' }[list];
}

function clusterLines(clusters: readonly AuditedCluster[], where: Where): string[] {
  const heads = columns(
    clusters.map((cluster) => [
      `${where(cluster)}${cluster.id}`,
      cluster.state,
      `age ${formatAge(cluster.ageSeconds)}`,
      plural(cluster.total, 'resource'),
      plural(cluster.leaks, 'leak'),
      [
        cluster.orphans && plural(cluster.orphans, 'orphan'),
        cluster.blocked && `${cluster.blocked} blocked`,
        cluster.maybeInstalling && MAYBE_INSTALLING,
      ]
        .filter(Boolean)
        .join('; '),
    ]),
  );
  return clusters.flatMap(({ counts, usage }, index) => {
    const held = formatUsage(usage);
    const details = [formatCounts(counts), held && `holds ${held}`].filter(Boolean);
    return [heads[index] ?? '', ...details.map((detail) => `    ${detail}`)];
  });
}

function leakLines(leaks: readonly Leak[], where: Where): string[] {
  const first = leaks[0] as Leak;
  const sort = ({ key, name, type, kind, producer, maybeInstalling }: Leak): string =>
    `${type} ${kind} ${producer} ${maybeInstalling} ${leaks.length <= MOST_SINGLE_ROWS ? name + key : ''}`;
  const groups = [...groupBy(leaks, sort)].sort(([a], [b]) => a.localeCompare(b));
  const rows = groups.map(([, group]) => {
    const { type, kind, producer, ageSeconds, evidence, missingMark, maybeInstalling } = group[0] as Leak;
    const finding = missingMark ? `lacks ${missingMark}; evidence: ${evidence[0]}` : `${type}: ${evidence[0]}`;
    const why = [finding, maybeInstalling && MAYBE_INSTALLING];
    return [kind, names(group, 1), formatAge(ageSeconds), producer, why.filter(Boolean).join('; ')];
  });
  const holds = new Set(leaks.flatMap((leak) => formatBlock(leak) ?? []));
  const commands = [...groupBy(leaks, ({ command }) => command)].flatMap(([command, group]) => {
    const { type, caution } = group[0] as Leak;
    const removal = type === 'suspected' ? `To remove ${names(group, 1)} with the cluster` : 'To remove';
    const what = command?.startsWith('cloudreap repair') ? 'To put the marks back' : removal;
    if (command === undefined) return [`    ${names(group, 1)}: ${caution}`];
    return [`    ${what}${caution ? ` (careful: ${caution})` : ''}:`, `      ${command}`];
  });
  return [
    `  ${where(first)}${first.cluster}`,
    ...capped(columns(rows, '    '), '    '),
    ...capped(
      [...holds].map((hold) => `    Some would stay: ${hold}`),
      '    ',
    ),
    ...capped(commands, '    '),
  ];
}

function orphanLines(orphans: readonly Orphan[], where: Where): string[] {
  const first = orphans[0] as Orphan;
  const sort = ({ key, name, kind, reason }: Orphan): string =>
    `${kind} ${reason} ${orphans.length <= MOST_SINGLE_ROWS ? name + key : ''}`;
  const rows = [...groupBy(orphans, sort)]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([, group]) => {
      const { kind, ageSeconds, evidence, reason } = group[0] as Orphan;
      return [
        kind,
        names(group, 1) + formatSize(group),
        formatAge(ageSeconds),
        [evidence[0], reason].filter(Boolean).join('; '),
      ];
    });
  const commands = [...new Set(orphans.flatMap(({ command }) => command ?? []))];
  return [
    `  ${where(first)}${first.cluster}`,
    ...capped(columns(rows, '    '), '    '),
    ...(commands.length
      ? ['    To remove them, and leave the cluster:', ...commands.map((command) => `      ${command}`)]
      : []),
  ];
}

function unownedLines(resources: readonly AuditedResource[], where: Where): string[] {
  const rows = resources.map((one) => [
    `${where(one)}${one.kind}`,
    one.name || one.id,
    formatAge(one.ageSeconds),
    [...one.evidence, formatUsage(one.usage)].filter(Boolean).join('; '),
  ]);
  return capped(columns(rows));
}

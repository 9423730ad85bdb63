import { byCluster } from '../../core/audit/report.ts';
import type { AuditedCluster, AuditedResource, AuditReport, Change, Leak, Orphan } from '../../core/audit/types.ts';
import { groupBy } from '../../plugin/index.ts';
import { pluralize } from '../../core/words.ts';
import { buildAuditTables } from '../rows.ts';
import { alignColumns, truncateLines, formatSomeNames, renderNotes, joinLines, renderSection } from '../text-layout.ts';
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

/** A cluster with up to this many leaks or orphans gets a row for each. Above that, similar ones share a row. */
const MAX_UNGROUPED_ROWS = 24;

/** Returns the prefix "TARGET: " for an entry, or nothing if the audit has only one target. */
type FormatTargetPrefix = (entry: { target: string }) => string;

export function renderAuditText(report: AuditReport): string {
  const { targets, comparison } = report;
  const formatPrefix: FormatTargetPrefix = ({ target }) => (targets.length > 1 ? `${target}: ` : '');
  const { totals, gaps } = buildAuditTables(report);
  const since = comparison?.since;
  const renderChanges = (list: readonly Change[]): string[] =>
    truncateLines(
      alignColumns(list.map((one) => [`${formatPrefix(one)}${one.kind}`, one.name || one.id, describeFinding(one)])),
    );
  return joinLines([
    formatAuditTitle(report),
    ...renderSection('Clusters', report.clusters, (clusters) => renderClusters(clusters, formatPrefix)),
    ...renderSection('Leaks', report.leaks, (leaks) =>
      byCluster(leaks).flatMap((group) => renderLeaks(group, formatPrefix)),
    ),
    ...renderSection('Leaks by likely producer', report.producers, (producers) =>
      alignColumns(
        producers.map(({ producer, leaks, missingMarks, clusters, counts }) => [
          producer,
          `${pluralize(leaks, 'leak')} in ${pluralize(clusters, 'cluster')}${missingMarks ? `, ${missingMarks} unmarked` : ''}`,
          formatCounts(counts),
        ]),
      ),
    ),
    ...renderSection('Orphans of running clusters', report.orphans, (orphans) =>
      byCluster(orphans).flatMap((group) => renderOrphans(group, formatPrefix)),
    ),
    ...renderSection('Unowned and idle; these are not leaks', report.unowned, (idle) =>
      renderUnowned(idle, formatPrefix),
    ),
    ...renderSection(`New since ${since}`, comparison?.new ?? [], renderChanges),
    ...renderSection(`Gone since ${since}`, comparison?.gone ?? [], renderChanges),
    ...renderSection(`Listed on ${since}, and out of sight now`, comparison?.unseen ?? [], renderChanges),
    ...renderSection('Quota', selectRelevantQuotas(report), (quotas) =>
      truncateLines(quotas.map((one) => `  ${formatPrefix(one)}${formatQuota(one)}`)),
    ),
    ...(totals.rows.length ? ['', 'Totals:', ...alignColumns([totals.head, ...totals.rows])] : []),
    ...renderSection('Could not see', report.gaps, () => alignColumns(gaps.rows)),
    '',
    ...truncateLines(
      targets
        .filter(({ reached }) => reached)
        .map(({ key, label, resources, scanned }) => {
          const location = targets.length > 1 ? ` in ${key} (${label})` : '';
          return `Scanned ${pluralize(resources, 'resource')}${location}: ${formatScanned(scanned) || 'nothing'}.`;
        }),
      '',
    ),
    ...renderNotes(report.notes),
    ...(comparison ? [`Since ${since}: ${comparison.new.length} new, ${comparison.gone.length} gone.`] : []),
    formatAuditSummary(report),
  ]);
}

function describeFinding({ list, cluster }: Change): string {
  return { clusters: '', leaks: `leak of ${cluster}`, unowned: 'unowned' }[list];
}

function renderClusters(clusters: readonly AuditedCluster[], formatPrefix: FormatTargetPrefix): string[] {
  const heads = alignColumns(
    clusters.map((cluster) => [
      `${formatPrefix(cluster)}${cluster.id}`,
      cluster.state,
      `age ${formatAge(cluster.ageSeconds)}`,
      pluralize(cluster.total, 'resource'),
      pluralize(cluster.leaks, 'leak'),
      [
        cluster.orphans && pluralize(cluster.orphans, 'orphan'),
        cluster.blocked && `${cluster.blocked} blocked`,
        cluster.maybeInstalling && MAYBE_INSTALLING,
      ]
        .filter(Boolean)
        .join('; '),
    ]),
  );
  return clusters.flatMap(({ counts, usage }, index) => {
    const quotaUsed = formatUsage(usage);
    const details = [formatCounts(counts), quotaUsed && `holds ${quotaUsed}`].filter(Boolean);
    return [heads[index] ?? '', ...details.map((detail) => `    ${detail}`)];
  });
}

function renderLeaks(leaks: readonly Leak[], formatPrefix: FormatTargetPrefix): string[] {
  const first = leaks[0] as Leak;
  const getGroupKey = ({ key, name, type, kind, producer, maybeInstalling }: Leak): string =>
    `${type} ${kind} ${producer} ${maybeInstalling} ${leaks.length <= MAX_UNGROUPED_ROWS ? name + key : ''}`;
  const groups = [...groupBy(leaks, getGroupKey)].sort(([a], [b]) => a.localeCompare(b));
  const rows = groups.map(([, group]) => {
    const { type, kind, producer, ageSeconds, evidence, missingMark, maybeInstalling } = group[0] as Leak;
    const finding = missingMark ? `lacks ${missingMark}; evidence: ${evidence[0]}` : `${type}: ${evidence[0]}`;
    const details = [finding, maybeInstalling && MAYBE_INSTALLING];
    return [kind, formatSomeNames(group, 1), formatAge(ageSeconds), producer, details.filter(Boolean).join('; ')];
  });
  const blocks = new Set(leaks.flatMap((leak) => formatBlock(leak) ?? []));
  const commands = [...groupBy(leaks, ({ command }) => command)].flatMap(([command, group]) => {
    const { type, caution } = group[0] as Leak;
    const removal = type === 'suspected' ? `To remove ${formatSomeNames(group, 1)} with the cluster` : 'To remove';
    const purpose = command?.startsWith('cloudreap repair') ? 'To put the marks back' : removal;
    if (command === undefined) return [`    ${formatSomeNames(group, 1)}: ${caution}`];
    return [`    ${purpose}${caution ? ` (careful: ${caution})` : ''}:`, `      ${command}`];
  });
  return [
    `  ${formatPrefix(first)}${first.cluster}`,
    ...truncateLines(alignColumns(rows, '    '), '    '),
    ...truncateLines(
      [...blocks].map((block) => `    Some would stay: ${block}`),
      '    ',
    ),
    ...truncateLines(commands, '    '),
  ];
}

function renderOrphans(orphans: readonly Orphan[], formatPrefix: FormatTargetPrefix): string[] {
  const first = orphans[0] as Orphan;
  const getGroupKey = ({ key, name, kind, reason }: Orphan): string =>
    `${kind} ${reason} ${orphans.length <= MAX_UNGROUPED_ROWS ? name + key : ''}`;
  const rows = [...groupBy(orphans, getGroupKey)]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([, group]) => {
      const { kind, ageSeconds, evidence, reason } = group[0] as Orphan;
      return [
        kind,
        formatSomeNames(group, 1) + formatSize(group),
        formatAge(ageSeconds),
        [evidence[0], reason].filter(Boolean).join('; '),
      ];
    });
  const commands = [...new Set(orphans.flatMap(({ command }) => command ?? []))];
  return [
    `  ${formatPrefix(first)}${first.cluster}`,
    ...truncateLines(alignColumns(rows, '    '), '    '),
    ...(commands.length
      ? ['    To remove them, and leave the cluster:', ...commands.map((command) => `      ${command}`)]
      : []),
  ];
}

function renderUnowned(resources: readonly AuditedResource[], formatPrefix: FormatTargetPrefix): string[] {
  const rows = resources.map((one) => [
    `${formatPrefix(one)}${one.kind}`,
    one.name || one.id,
    formatAge(one.ageSeconds),
    [...one.evidence, formatUsage(one.usage)].filter(Boolean).join('; '),
  ]);
  return truncateLines(alignColumns(rows));
}

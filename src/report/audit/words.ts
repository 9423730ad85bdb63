// The title and the summary of an audit, which every format shares.
import type { AuditReport, Leak } from '../../core/audit/types.ts';
import { joinWithAnd, pluralize } from '../../core/words.ts';
import { formatSize, formatSkippedServices } from '../wording.ts';

const LEAK_NOUNS: Readonly<Record<Leak['type'], string>> = {
  remains: 'leftover resource',
  'missing-mark': 'untagged resource',
  suspected: 'suspected resource',
};

export function formatTargets({ targets }: { targets: readonly { label: string }[] }): string {
  const [only] = targets;
  return only && targets.length === 1 ? only.label : pluralize(targets.length, 'target');
}

export function formatAuditTitle(report: AuditReport): string {
  const where = formatTargets(report);
  return report.cluster === undefined ? `Audit of ${where}` : `Audit of cluster ${report.cluster} in ${where}`;
}

export function formatAuditSummary(report: AuditReport): string {
  const { outcome, cluster, clusters, gaps, targets } = report;
  const skipped = [...new Set(targets.flatMap((target) => target.skipped))];
  const nothing = cluster === undefined ? 'No clusters were found.' : `No resources of cluster ${cluster} were found.`;
  const sentences = [
    outcome === 'incomplete' && `Incomplete: ${pluralize(gaps.length, 'listing')} failed, so there may be more.`,
    outcome === 'nothing-found'
      ? nothing
      : `Checked ${pluralize(clusters.length, 'cluster')}. ${formatFindings(report)}`,
    formatUntagged(report),
    skipped.length > 0 && formatSkippedServices(skipped),
  ];
  return sentences.filter(Boolean).join(' ');
}

function formatUntagged({ untagged }: AuditReport): string {
  const [first] = untagged;
  if (!first) return '';
  const lack = first.missingTags ? 'without a required tag' : 'without any tag';
  return `Outside clusters, found ${pluralize(untagged.length, 'resource')} in use ${lack}.`;
}

function formatFindings({ leaks, orphans, unowned, gaps }: AuditReport): string {
  const leakCounts = Object.entries(LEAK_NOUNS).map(([type, noun]) => {
    const { length } = leaks.filter((leak) => leak.type === type && leak.host === undefined);
    return length && pluralize(length, noun);
  });
  const attachments = leaks.filter(({ host }) => host !== undefined).length;
  const found = joinWithAnd([
    ...leakCounts,
    attachments && `${pluralize(attachments, 'attachment')} (such as a tag on a shared network)`,
    orphans.length && pluralize(orphans.length, 'orphan') + formatSize(orphans),
    !leaks.length && !orphans.length && 'no leaks',
    unowned.length && pluralize(unowned.length, 'idle resource'),
  ]);
  return `Found ${found}${gaps.length ? ' in what could be listed' : ''}.`;
}

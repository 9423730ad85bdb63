// The sentences and figures that every format shares. They are not escaped, because each format has its own rules.
import { sumUsage } from '../core/audit/summary.ts';
import type { AuditReport, Leak, QuotaUse } from '../core/audit/types.ts';
import { KUBERNETES } from '../core/prune/roots.ts';
import type { Entry } from '../core/reports/model.ts';
import { formatDuration, type Gap, groupBy, quoteArgument, type Usage } from '../plugin/index.ts';
import { pluralize, toSentence } from '../core/words.ts';

export const MAYBE_INSTALLING = 'may be an install under way';

export const LEAK_WORDS: Readonly<Record<Leak['type'], string>> = {
  'missing-mark': 'missing mark',
  remains: 'remains',
  suspected: 'suspected',
};

export function formatAge(seconds: number | undefined): string {
  return seconds === undefined ? '-' : formatDuration(seconds * 1000);
}

export function formatUsage({ cores, ramMb, diskGb, floatingIps, loadBalancers }: Usage = {}): string {
  const round = (amount: number): number => Math.round(amount * 10) / 10;
  const parts = [
    cores && pluralize(cores, 'core'),
    ramMb && `${round(ramMb / 1024)} GB RAM`,
    diskGb && `${round(diskGb)} GB disk`,
    floatingIps && pluralize(floatingIps, 'floating IP'),
    loadBalancers && pluralize(loadBalancers, 'load balancer'),
  ];
  return parts.filter(Boolean).join(', ');
}

export function formatSize(resources: readonly { usage?: Usage }[]): string {
  const { diskGb } = sumUsage(resources);
  return diskGb ? ` (${formatUsage({ diskGb })})` : '';
}

export function formatCounts(counts: Readonly<Record<string, number>>): string {
  return Object.entries(counts)
    .map(([kind, count]) => `${count} ${kind}`)
    .join(', ');
}

/**
 * Lists what was scanned. An Azure subscription has a listing named "THINGS of PARENT" for every zone and gallery, so
 * such listings are counted and not named.
 */
export function formatScanned(scanned: readonly string[]): string {
  const groups = [...groupBy(scanned, (scope) => scope.replace(/ of .*/s, ''))];
  return groups
    .map(([things, scopes]) => (scopes.length > 1 ? `${things} (${scopes.length} listings)` : scopes[0]))
    .join(', ');
}

export function formatQuota({ name, region, used, limit, freeable }: QuotaUse): string {
  const freed = freeable ? `, of which ${freeable} can be freed` : '';
  return `${name}${region ? ` in ${region}` : ''}: ${used} of ${limit ?? 'unlimited'}${freed}`;
}

/** Returns the quotas that have a limit and are in use, the fullest first. */
export function selectRelevantQuotas({ quotas }: AuditReport): QuotaUse[] {
  const getUtilization = ({ used, limit }: QuotaUse): number => used / (limit || 1);
  return quotas
    .filter(({ used, limit }) => used > 0 && limit !== undefined)
    .sort((a, b) => getUtilization(b) - getUtilization(a));
}

export function formatFailedListing({ service, message }: Gap): string {
  return service === '*' || service === KUBERNETES
    ? message
    : `${message} (--skip ${quoteArgument(service)} accepts this)`;
}

/** Says why a resource is not deleted, and how to resolve that. */
export function formatBlock({ reason, remedy }: Pick<Entry, 'reason' | 'remedy'>): string | undefined {
  return [reason, remedy].flatMap((clause) => (clause ? toSentence(clause) : [])).join(' ') || undefined;
}

export function formatAuditTitle({ cluster, targets }: AuditReport): string {
  const [only] = targets;
  const where = only && targets.length === 1 ? only.label : pluralize(targets.length, 'target');
  return cluster === undefined ? `Audit of ${where}` : `Audit of cluster ${cluster} in ${where}`;
}

export function formatAuditSummary({
  outcome,
  cluster,
  clusters,
  leaks,
  orphans,
  unowned,
  gaps,
  targets,
}: AuditReport): string {
  const orphaned = orphans.length ? `${pluralize(orphans.length, 'orphan')}${formatSize(orphans)}, ` : '';
  const found = `${pluralize(clusters.length, 'cluster')}, ${pluralize(leaks.length, 'leak')}, ${orphaned}${pluralize(unowned.length, 'unowned resource')}`;
  const skipped = [...new Set(targets.flatMap((target) => target.skipped))].join(', ');
  const unread = skipped && ` Skipped on purpose: ${skipped}.`;
  if (outcome === 'incomplete') {
    return `Incomplete: ${found} in what could be read. With ${pluralize(gaps.length, 'gap')}, there may be more.${unread}`;
  }
  if (outcome === 'leaks-found') return `${leaks.length ? 'Leaks' : 'Orphans'} found: ${found}.${unread}`;
  if (outcome === 'nothing-found') return `Nothing of ${cluster ?? 'any cluster'} was found.${unread}`;
  return `${skipped ? 'No leaks in what was read' : 'Clean'}: ${found}.${unread}`;
}

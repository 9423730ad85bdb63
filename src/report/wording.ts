// The sentences and figures that every format shares. They are raw text: each format makes them safe in its own way.
import { sumUsage } from '../core/audit/summary.ts';
import type { AuditReport, Leak, QuotaUse } from '../core/audit/types.ts';
import { nameOf } from '../core/inventory.ts';
import type { ResourceReport, State } from '../core/report/describe.ts';
import { isBatch, isPrune, type RemovalReport } from '../core/prune/report.ts';
import { KUBERNETES } from '../core/prune/roots.ts';
import { formatDuration, type Gap, groupBy, quoteArgument, type Usage } from '../plugin/index.ts';
import { adviseOnIncomplete } from './advice.ts';
import { plural } from './plain.ts';

export const MAYBE_INSTALLING = 'may be an install under way';

export const LEAK_WORDS: Readonly<Record<Leak['type'], string>> = {
  'missing-mark': 'missing mark',
  remains: 'remains',
  suspected: 'suspected',
};

export function ageText(seconds: number | undefined): string {
  return seconds === undefined ? '-' : formatDuration(seconds * 1000);
}

export function usageText({ cores, ramMb, diskGb, floatingIps, loadBalancers }: Usage = {}): string {
  const rounded = (amount: number): number => Math.round(amount * 10) / 10;
  const parts = [
    cores && plural(cores, 'core'),
    ramMb && `${rounded(ramMb / 1024)} GB RAM`,
    diskGb && `${rounded(diskGb)} GB disk`,
    floatingIps && plural(floatingIps, 'floating IP'),
    loadBalancers && plural(loadBalancers, 'load balancer'),
  ];
  return parts.filter(Boolean).join(', ');
}

export function sizeText(holders: readonly { usage?: Usage }[]): string {
  const { diskGb } = sumUsage(holders);
  return diskGb ? ` (${usageText({ diskGb })})` : '';
}

export function countsText(counts: Readonly<Record<string, number>>): string {
  return Object.entries(counts)
    .map(([kind, count]) => `${count} ${kind}`)
    .join(', ');
}

/** A subscription has a listing for every zone and gallery, named "THINGS of PARENT". Those are counted. */
export function scannedText(scanned: readonly string[]): string {
  const sorts = [...groupBy(scanned, (scope) => scope.replace(/ of .*/s, ''))];
  return sorts
    .map(([sort, scopes]) => (scopes.length > 1 ? `${sort} (${scopes.length} listings)` : scopes[0]))
    .join(', ');
}

export function quotaText({ name, region, used, limit, freeable }: QuotaUse): string {
  const freed = freeable ? `, of which ${freeable} can be freed` : '';
  return `${name}${region ? ` in ${region}` : ''}: ${used} of ${limit ?? 'unlimited'}${freed}`;
}

/** Those that a person could care about, the fullest first. */
export function tellingQuotas({ quotas }: AuditReport): QuotaUse[] {
  const share = ({ used, limit }: QuotaUse): number => used / (limit || 1);
  return quotas.filter(({ used, limit }) => used > 0 && limit !== undefined).sort((a, b) => share(b) - share(a));
}

export function gapText({ service, message }: Gap): string {
  return service === '*' || service === KUBERNETES
    ? message
    : `${message} (--skip ${quoteArgument(service)} accepts this)`;
}

/** Why something stays, and what would let it go. */
export function holdText({ reason, remedy }: Pick<ResourceReport, 'reason' | 'remedy'>): string | undefined {
  return reason && remedy ? `${reason}; to lift it, ${remedy}` : (reason ?? remedy);
}

export function auditTitle({ cluster, targets }: AuditReport): string {
  const [only] = targets;
  const where = only && targets.length === 1 ? only.label : plural(targets.length, 'target');
  return cluster === undefined ? `Audit of ${where}` : `Audit of cluster ${cluster} in ${where}`;
}

export function auditSummary({
  outcome,
  cluster,
  clusters,
  leaks,
  orphans,
  unowned,
  gaps,
  targets,
}: AuditReport): string {
  const orphaned = orphans.length ? `${plural(orphans.length, 'orphan')}${sizeText(orphans)}, ` : '';
  const found = `${plural(clusters.length, 'cluster')}, ${plural(leaks.length, 'leak')}, ${orphaned}${plural(unowned.length, 'unowned resource')}`;
  const skipped = [...new Set(targets.flatMap((target) => target.skipped))].join(', ');
  const unread = skipped && ` Skipped on purpose: ${skipped}.`;
  if (outcome === 'incomplete') {
    return `Incomplete: ${found} in what could be read. With ${plural(gaps.length, 'gap')}, there may be more.${unread}`;
  }
  if (outcome === 'leaks-found') return `${leaks.length ? 'Leaks' : 'Orphans'} found: ${found}.${unread}`;
  if (outcome === 'nothing-found') return `Nothing of ${cluster ?? 'any cluster'} was found.${unread}`;
  return `${skipped ? 'No leaks in what was read' : 'Clean'}: ${found}.${unread}`;
}

/** As in "nothing of …". */
export function subjectText(report: RemovalReport): string {
  if (isBatch(report)) return report.clusters.length ? 'these clusters' : 'a selected cluster';
  return !isPrune(report) && report.tags
    ? `what is tagged ${report.tags.join(' and ')}`
    : (report.cluster ?? 'every cluster');
}

export function clusterTitle(report: RemovalReport): string {
  const { cluster, target } = report;
  if (isBatch(report)) return `${plural(report.clusters.length, 'cluster')} in ${target.label}`;
  if (!isPrune(report))
    return `${report.tags ? `What is tagged ${report.tags.join(' and ')}` : `Cluster ${cluster}`} in ${target.label}`;
  return `Orphans ${cluster === undefined ? '' : `of cluster ${cluster} `}in ${target.label}`;
}

export function inState({ resources }: RemovalReport, ...states: State[]): ResourceReport[] {
  return resources.filter(({ state }) => states.includes(state));
}

/** A plan's or result's entries by what becomes of them. */
export function fatesOf(report: RemovalReport): Record<'deleted' | 'detached' | 'remaining', ResourceReport[]> {
  const going = inState(report, 'planned', 'deleted', 'detached');
  const deleted = going.filter(({ action }) => action === 'delete');
  const keys = new Set(deleted.map(({ key }) => key));
  // An entry in something that goes anyway is no news.
  const detached = going.filter(({ action, host = '' }) => action === 'detach' && !keys.has(host));
  return { deleted, detached, remaining: inState(report, 'blocked', 'held', 'failed', 'left') };
}

/** What is probably the cluster's, and stays for want of proof. */
export function suspectsIn(report: RemovalReport): ResourceReport[] {
  return inState(report, 'stays', 'blocked').filter(({ verdict }) => verdict === 'suspected');
}

export function suspectText(entry: ResourceReport): string {
  if (entry.state === 'blocked') return holdText(entry) ?? nameOf(entry);
  return `${nameOf(entry)} is suspected: ${entry.evidence[0]} (${holdText(entry)})`;
}

export function clusterSummary(report: RemovalReport): string {
  const staying = inState(report, 'stays');
  const sentence = (noun: string, { length }: readonly ResourceReport[], why = ''): string =>
    length ? ` ${plural(length, noun)} ${length > 1 ? 'stay' : 'stays'}${why}.` : '';
  const kept = staying.filter(({ verdict }) => verdict === 'kept');
  const spared = staying.filter(({ spared, verdict }) => spared && verdict !== 'suspected');
  if (isPrune(report)) {
    const nearMisses = staying.length
      ? ` ${staying.length} ${staying.length > 1 ? 'near misses stay' : 'near miss stays'}.`
      : '';
    return outcomeText(report) + nearMisses;
  }
  return (
    outcomeText(report) +
    sentence('kept resource', kept) +
    sentence('planned resource', spared, ", as no longer the cluster's") +
    sentence('suspected resource', suspectsIn(report))
  );
}

export function fateText(report: RemovalReport): string {
  const { deleted, detached } = fatesOf(report);
  const unconfirmed = inState(report, 'unconfirmed').length;
  return report.type === 'plan'
    ? `${deleted.length} to delete, ${detached.length} to detach`
    : `${deleted.length} deleted, ${detached.length} detached${unconfirmed ? `, ${unconfirmed} unconfirmed` : ''}`;
}

function outcomeText(report: RemovalReport): string {
  const { type, outcome, scanned, gaps } = report;
  const nothing = isPrune(report) ? 'Nothing to prune' : `Nothing of ${subjectText(report)}`;
  if (outcome === 'nothing-found') return `${nothing} was found. Looked at: ${scannedText(scanned)}.`;
  const [counts, { remaining }] = [fateText(report), fatesOf(report)];
  if (outcome === 'planned') return `Plan: ${counts}. Nothing has been changed.`;
  if (outcome === 'destroyed') return `Destroyed: ${counts}. A fresh scan finds nothing more to remove.`;
  if (outcome === 'pruned') return `Pruned: ${counts}. A fresh scan shows that they are gone.`;
  const rest = `${counts}, ${remaining.length} ${type === 'plan' ? 'would remain' : 'remaining'}`;
  if (outcome === 'blocked') return `Blocked: ${rest}. A person has to decide.`;
  return `Incomplete: ${rest}${gaps.length ? `, ${plural(gaps.length, 'gap')}` : ''}. ${adviseOnIncomplete(report)}`;
}

// The sentences and figures that every format shares. They are not escaped, because each format has its own rules.
import { countOccurrences, sumUsage } from '../core/audit/summary.ts';
import type { AuditReport, ClusterProtection, Leak, QuotaUse } from '../core/audit/types.ts';
import { groupScopes, listSome } from '../core/inventory.ts';
import { KUBERNETES } from '../core/prune/roots.ts';
import type { Entry } from '../core/reports/model.ts';
import { formatDuration, type Gap, quoteArgument, type Usage } from '../plugin/index.ts';
import { formatKind, pluralize, toSentence } from '../core/words.ts';

/** A note that starts with this is a warning. */
const WARNING = 'warning: ';

export const MAYBE_INSTALLING = 'may still be installing';

export const LEAK_WORDS: Readonly<Record<Leak['type'], string>> = {
  'missing-mark': 'untagged',
  remains: 'leftover',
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
    diskGb && `${round(diskGb) || diskGb} GB disk`,
    floatingIps && pluralize(floatingIps, 'floating IP'),
    loadBalancers && pluralize(loadBalancers, 'load balancer'),
  ];
  return parts.filter(Boolean).join(', ');
}

export function formatProtection(protection: ClusterProtection | undefined): string {
  if (!protection) return '';
  return { keep: 'kept', until: `until ${protection.until}`, live: 'listed as live' }[protection.type];
}

export function formatSize(resources: readonly { usage?: Usage }[]): string {
  const { diskGb } = sumUsage(resources);
  return diskGb ? ` (${formatUsage({ diskGb })})` : '';
}

/** Gives "8 ports, 2 security groups". */
export function formatKindCounts(counts: Readonly<Record<string, number>>): string {
  return Object.entries(counts)
    .map(([kind, count]) => pluralize(count, formatKind(kind)))
    .join(', ');
}

export function countKinds(resources: readonly { kind: string }[]): string {
  return formatKindCounts(countOccurrences(resources.map(({ kind }) => kind)));
}

export function formatSomeNames(entries: readonly { name: string; id: string }[], limit: number): string {
  return listSome(
    entries.map(({ name, id }) => name || id),
    limit,
  );
}

export function formatNotes(notes: readonly string[]): string[] {
  return notes.map((note) =>
    note.startsWith(WARNING) ? `Warning: ${toSentence(note.slice(WARNING.length))}` : `Note: ${toSentence(note)}`,
  );
}

export function formatSkippedServices(skipped: readonly string[]): string {
  return `Not scanned, because of --skip: ${skipped.join(', ')}.`;
}

/** Counts by an adjective, such as a state: "2 running, 1 stopped". */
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
  return [...groupScopes(scanned)]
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
    : `${message.replace(/\.$/, '')}. To go on without it, use --skip ${quoteArgument(service)}.`;
}

/** Says why a resource is not deleted, and how to resolve that. */
export function formatBlock({ reason, remedy }: Pick<Entry, 'reason' | 'remedy'>): string | undefined {
  return [reason, remedy].flatMap((clause) => (clause ? toSentence(clause) : [])).join(' ') || undefined;
}

import type { Cost } from '../core/reports/fields.ts';
import type { SweptCluster } from '../core/sweep/result.ts';
import type { Notice } from './pass/ports.ts';
import { formatKind, pluralize, toSentence } from '../core/words.ts';
import { formatMonthlyCost } from '../report/cost.ts';
import { formatTime, sanitizeLine } from '../report/plain.ts';
import { formatDataAtStake } from '../report/plan/stakes.ts';

const MAX_LINE_LENGTH = 600;
/** A chat message holds about this many lines. */
const MAX_RESOURCE_LINES = 25;
const EMAIL = /^\w+([.+-]\w+)*@[\w-]+(\.[\w-]+)+[,;]?$/;
/** Slack reads `<!channel>` and `<url|words>` in any text. */
const escapeForSlack = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/**
 * Slack turns anything that looks like a URL or a host into a link, which a webhook cannot disable, and
 * Slack-compatible servers act on a bare `@channel`. A zero-width space prevents both. An email address is left intact,
 * because it identifies an owner.
 */
function preventAutoLinks(text: string): string {
  const breakUp = (word: string): string => word.replace(/:(?=\/\/)|\.(?=\p{L})|[@#](?=\w)/gu, '$&\u200b');
  return text.replace(/\S+/g, (word) => (EMAIL.test(word) ? word : breakUp(word)));
}

function formatHeadline({ event, clusters, resources = [] }: Notice): string {
  const count = clusters.length + resources.length;
  const subject = pluralize(count, resources.length ? 'resource' : 'cluster');
  const headlines = {
    marked: `${subject} will be deleted`,
    spared: `${subject} will not be deleted after all`,
    destroyed: `destroyed ${subject}`,
    blocked: count
      ? `the deletion of ${subject} is blocked, and needs your decision`
      : 'the sweep is blocked, and needs your decision',
    failing: clusters.length ? `the deletion of ${subject} keeps failing` : 'the sweep keeps failing',
    orphaned: 'orphaned resources of running clusters will be deleted',
    pruned: 'deleted orphaned resources of running clusters',
  };
  return headlines[event];
}

function formatCost(cost: Cost | undefined, event: Notice['event']): string | undefined {
  const verb = event === 'destroyed' || event === 'pruned' ? 'cost' : 'costs';
  return cost && `It ${verb} ${formatMonthlyCost(cost)}.`;
}

function formatClusterLine(event: Notice['event'], cluster: SweptCluster): string {
  const { id, owner, reason, obstacle, destroyAfter, resourceCount = 0, detachCount = 0, data, cost } = cluster;
  const dataAtStake =
    data?.count || data?.unlisted ? `. Data that will be lost: ${formatDataAtStake(data)}` : ' and no data';
  const deadline = `It will be deleted after ${formatTime(destroyAfter)}, with ${pluralize(resourceCount - detachCount, 'resource')}${dataAtStake}.`;
  const sentences = [
    toSentence(obstacle ?? reason),
    event === 'marked' && deadline,
    formatCost(cost, event),
    owner && `Owner: ${owner}`,
  ];
  return `- ${id}: ${sentences.filter(Boolean).join(' ')}`;
}

/** Data comes first, so that it is named even in a notice that is cut short. */
function formatResourceLines({ event, resources = [] }: Notice): string[] {
  const sorted = resources.toSorted((a, b) => Number(b.holdsData ?? false) - Number(a.holdsData ?? false));
  const lines = sorted
    .slice(0, MAX_RESOURCE_LINES)
    .map(({ kind, name, id, evidence, reason, holdsData, destroyAfter }) => {
      const deadline = ` It will be deleted after ${formatTime(destroyAfter)}${holdsData ? ', with its data' : ''}.`;
      return `- ${formatKind(kind)} ${name || id}: ${toSentence(reason ?? evidence[0] ?? '')}${event === 'marked' ? deadline : ''}`;
    });
  const more = resources.length - lines.length;
  const advice =
    'To keep one of them, add the tag cloudreap-keep to it. To postpone its deletion, tag it cloudreap-expires=YYYY-MM-DD.';
  return [
    ...lines,
    ...(more ? [`The sweep's report lists ${more} more.`] : []),
    ...(event === 'marked' && lines.length ? [advice] : []),
  ];
}

/** Any of these lines may contain untrusted text from the cloud. */
function formatEventLines(notice: Notice): string[] {
  const { event, target, message, clusters, orphans = [] } = notice;
  const targetName = target.label ? `${target.name} (${target.label})` : target.name;
  const orphanLines = orphans.map(({ cluster, kind, name, id, evidence, pruneAfter, cost }) => {
    const deadline = event === 'orphaned' ? ` It will be deleted after ${formatTime(pruneAfter)}.` : '';
    const line = `- ${cluster}: ${formatKind(kind)} ${name || id}: ${toSentence(evidence[0] ?? 'it is unused')}${deadline}`;
    return cost ? `${line} ${formatCost(cost, event)}` : line;
  });
  return [
    `cloudreap, ${targetName}: ${formatHeadline(notice)}`,
    ...orphanLines,
    ...formatResourceLines(notice),
    ...(message ? [toSentence(message)] : []),
    ...clusters.map((cluster) => formatClusterLine(event, cluster)),
    ...(event === 'orphaned' ? ['To keep one of them, add the tag cloudreap-keep to it.'] : []),
  ].map((line) => sanitizeLine(line).slice(0, MAX_LINE_LENGTH));
}

export function formatNotice(
  notice: Notice,
  { helpUrl, daemonUrl }: { helpUrl?: string; daemonUrl?: string },
  type: 'webhook' | 'slack',
): string {
  const isSlack = type === 'slack';
  const marked = notice.event === 'marked' ? notice.clusters : [];
  // A command with a zero-width space in it would not work, so Slack gets no command for an id that needs one.
  const commands = marked.flatMap(({ id, command }) =>
    command && (!isSlack || preventAutoLinks(id) === id) ? command : [],
  );
  const advice = commands.length
    ? ['To postpone the deletion, run this with your own cloud login:', ...commands]
    : marked.slice(0, 1).map(() => 'To postpone the deletion, run cloudreap extend with the id of the cluster.');
  const formatLink = (words: string, url?: string): string[] =>
    url ? [`${words}: ${isSlack ? `<${escapeForSlack(url)}>` : url}`] : [];
  const lines = formatEventLines(notice);
  return [
    ...(isSlack ? [...lines.map(preventAutoLinks), ...advice].map(escapeForSlack) : [...lines, ...advice]),
    ...formatLink('Help', notice.event === 'marked' ? helpUrl : undefined),
    ...formatLink('Latest pass', daemonUrl),
  ].join('\n');
}

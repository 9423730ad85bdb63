import type { SweptCluster } from '../core/sweep/result.ts';
import type { Notice } from './pass/ports.ts';
import { pluralize } from '../core/words.ts';
import { formatTime, sanitizeLine } from '../report/plain.ts';
import { formatDataAtStake } from '../report/plan/stakes.ts';

const MAX_LINE_LENGTH = 600;
const EMAIL = /^\w+([.+-]\w+)*@[\w-]+(\.[\w-]+)+[,;]?$/;
const HEADLINES = {
  marked: 'marked for deletion',
  spared: 'spared after all',
  destroyed: 'destroyed',
  blocked: 'blocked; a person has to decide',
  failing: 'failing again',
  orphaned: 'found in running clusters, to be removed',
  pruned: 'removed from running clusters',
} as const;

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

function formatClusterLine(event: Notice['event'], cluster: SweptCluster): string {
  const { id, owner, reason, obstacle, destroyAfter, resourceCount = 0, data } = cluster;
  const contents = `${pluralize(resourceCount, 'resource')}${data?.count || data?.unlisted ? `; data: ${formatDataAtStake(data)}` : ' and no data'}`;
  const deadline = event === 'marked' ? `; it goes after ${formatTime(destroyAfter)}, with ${contents}` : '';
  return `- ${id}: ${obstacle ?? reason}${deadline}${owner ? `; owner: ${owner}` : ''}`;
}

/** Any of these lines may contain untrusted text from the cloud. */
function formatEventLines({ event, target, message, clusters, orphans }: Notice): string[] {
  const subject = orphans ? 'orphans' : clusters.length ? pluralize(clusters.length, 'cluster') : 'the sweep is';
  const place = target.label ? `${target.name} (${target.label})` : target.name;
  const orphanLines = (orphans ?? []).map(({ cluster, kind, name, id, evidence, pruneAfter }) => {
    return `- ${cluster}: ${kind} ${name || id}: ${evidence[0]}${event === 'orphaned' ? `; it goes after ${pruneAfter}` : ''}`;
  });
  return [
    `cloudreap, ${place}: ${subject} ${HEADLINES[event]}`,
    ...orphanLines,
    ...(message ? [message] : []),
    ...clusters.map((cluster) => formatClusterLine(event, cluster)),
    ...(event === 'orphaned' ? ['To spare one, put cloudreap-keep on it.'] : []),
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
    ? ['To postpone it, run this with your own cloud login:', ...commands]
    : marked.slice(0, 1).map(() => 'To postpone it, run cloudreap extend with its id.');
  const formatLink = (words: string, url?: string): string[] =>
    url ? [`${words}: ${isSlack ? `<${escapeForSlack(url)}>` : url}`] : [];
  const lines = formatEventLines(notice);
  return [
    ...(isSlack ? [...lines.map(preventAutoLinks), ...advice].map(escapeForSlack) : [...lines, ...advice]),
    ...formatLink('Help', marked.length ? helpUrl : undefined),
    ...formatLink('Latest pass', daemonUrl),
  ].join('\n');
}

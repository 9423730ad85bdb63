import { digest } from '../core/digest.ts';
import type { Notice } from '../engine/sweep/ports.ts';
import { plain, plural } from '../report/plain.ts';
import { callEndpoint, type Setup } from './endpoint.ts';

const LONGEST_LINE = 600;
const HEADLINES = {
  marked: 'marked for deletion',
  destroyed: 'destroyed',
  blocked: 'blocked; a person has to decide',
  failing: 'failing again',
  orphaned: 'found in running clusters, to be removed',
  pruned: 'removed from running clusters',
} as const;

const ADVICE: Partial<Record<Notice['event'], string[]>> = {
  marked: ['To spare a cluster, put cloudreap-keep on one of its servers or networks.'],
  orphaned: ['To spare one, put cloudreap-keep on it.'],
};

function noticeLines({ event, target, message, clusters, orphans }: Notice): string[] {
  const subject = orphans ? 'orphans' : clusters.length ? plural(clusters.length, 'cluster') : 'the sweep is';
  const place = target.label ? `${target.name} (${target.label})` : target.name;
  const lines = clusters.map(({ id, reason, obstacle, destroyAfter }) => {
    return `- ${id}: ${obstacle ?? reason}${event === 'marked' ? `; it goes after ${destroyAfter}` : ''}`;
  });
  const orphanLines = (orphans ?? []).map(({ cluster, kind, name, id, evidence, pruneAfter }) => {
    return `- ${cluster}: ${kind} ${name || id}: ${evidence[0]}${event === 'orphaned' ? `; it goes after ${pruneAfter}` : ''}`;
  });
  const advice = ADVICE[event] ?? [];
  return [
    `cloudreap, ${place}: ${subject} ${HEADLINES[event]}`,
    ...orphanLines,
    ...(message ? [message] : []),
    ...lines,
    ...advice,
  ].map((line) => plain(line).slice(0, LONGEST_LINE));
}

/** Slack reads `<!channel>` and `<url|words>` in any text. */
const forSlack = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

function bodyOf(type: 'webhook' | 'slack', notice: Notice): object {
  const text = noticeLines(notice).join('\n');
  if (type === 'slack') return { text: forSlack(text), mrkdwn: false, unfurl_links: false };
  const clusters = notice.clusters.map((cluster) => ({ ...cluster, report: undefined }));
  return { schemaVersion: 1, type: 'notice', sentAt: new Date().toISOString(), ...notice, clusters, text };
}

/** Every webhook is tried, whether or not another fails. */
export async function sendNotice(notice: Notice, setup: Setup, signal: AbortSignal, told: Set<string>): Promise<void> {
  const webhooks = setup.config.notify.filter(({ events }) => events.includes(notice.event));
  const sendings = webhooks.map(async (webhook) => {
    const name = digest(JSON.stringify(webhook.url));
    if (told.has(name)) return;
    await callEndpoint(webhook, setup, {
      service: 'webhook',
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(bodyOf(webhook.type, notice)),
      signal,
    });
    told.add(name);
  });
  for (const end of await Promise.allSettled(sendings)) if (end.status === 'rejected') throw end.reason;
}

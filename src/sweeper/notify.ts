import { digest } from '../core/digest.ts';
import type { Notice } from '../engine/sweep/ports.ts';
import { callEndpoint, type Setup } from './endpoint.ts';
import { noticeText } from './notice-text.ts';

function bodyOf(type: 'webhook' | 'slack', notice: Notice, { config }: Setup): object {
  const text = noticeText(notice, { helpUrl: config.owners.helpUrl, daemonUrl: config.daemon.url }, type);
  if (type === 'slack') return { text, mrkdwn: false, unfurl_links: false };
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
      body: JSON.stringify(bodyOf(webhook.type, notice, setup)),
      signal,
    });
    told.add(name);
  });
  for (const end of await Promise.allSettled(sendings)) if (end.status === 'rejected') throw end.reason;
}

import { digest } from '../core/digest.ts';
import type { Notice } from './pass/ports.ts';
import { callEndpoint, type Setup } from './endpoint.ts';
import { formatNotice } from './notice-text.ts';

function buildBody(type: 'webhook' | 'slack', notice: Notice, { config }: Setup): object {
  const text = formatNotice(notice, { helpUrl: config.owners.helpUrl, daemonUrl: config.daemon.url }, type);
  if (type === 'slack') return { text, mrkdwn: false, unfurl_links: false };
  const clusters = notice.clusters.map((cluster) => ({ ...cluster, report: undefined }));
  return { schemaVersion: 1, type: 'notice', sentAt: new Date().toISOString(), ...notice, clusters, text };
}

/** Every webhook is tried, whether or not another fails. */
export async function sendNotice(
  notice: Notice,
  setup: Setup,
  signal: AbortSignal,
  notified: Set<string>,
): Promise<void> {
  const webhooks = setup.config.notify.filter(({ events }) => events.includes(notice.event));
  const deliveries = webhooks.map(async (webhook) => {
    const name = digest(JSON.stringify(webhook.url));
    if (notified.has(name)) return;
    await callEndpoint(webhook, setup, {
      service: 'webhook',
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(buildBody(webhook.type, notice, setup)),
      signal,
    });
    notified.add(name);
  });
  for (const result of await Promise.allSettled(deliveries)) if (result.status === 'rejected') throw result.reason;
}

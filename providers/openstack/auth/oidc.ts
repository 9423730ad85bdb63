import { CloudError } from 'cloudreap/plugin';
import type { Grant } from './credentials.ts';
import { type Channel, exchange } from './exchange.ts';

export async function fetchAccessToken(grant: Grant, channel: Channel): Promise<string> {
  const { clientId, clientSecret, form, tokenField } = grant;
  const basic = clientSecret && Buffer.from(`${clientId}:${clientSecret}`).toString('base64');
  channel.hide(basic);
  const { json } = await exchange(channel, {
    method: 'POST',
    url: grant.tokenUrl ?? (await discoverTokenUrl(grant.discoveryUrl ?? '', channel)),
    headers: { 'content-type': 'application/x-www-form-urlencoded', ...(basic && { authorization: `Basic ${basic}` }) },
    body: new URLSearchParams(basic ? form : { ...form, client_id: clientId }).toString(),
    isComplete: (reply) => Object.keys(reply).length > 0,
  });
  const token = json[tokenField];
  if (typeof token !== 'string') {
    throw new CloudError(
      'fatal',
      `the identity provider's response has no "${tokenField}" field. Check access_token_type`,
    );
  }
  channel.hide(token);
  return token;
}

async function discoverTokenUrl(url: string, channel: Channel): Promise<string> {
  const { json } = await exchange(channel, {
    method: 'GET',
    url,
    isComplete: ({ token_endpoint: found }) => typeof found === 'string' && URL.canParse(found),
  });
  const found = new URL(String(json.token_endpoint));
  if (found.origin === new URL(url).origin) return found.href;
  throw new CloudError(
    'fatal',
    `the discovery document sends logins to ${found.origin}, which is not in the cloud configuration. ` +
      `If that address is correct, set access_token_endpoint to ${found.origin}${found.pathname}`,
  );
}

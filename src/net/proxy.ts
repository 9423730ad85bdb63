import { BlockList, isIP } from 'node:net';
import { CloudError, type Host } from '../plugin/index.ts';

/** Returns the proxy that the environment selects for a URL, by the rules that curl, Go and Python share. */
export function findProxy(
  target: URL,
  env: Host['env'],
  variables: readonly string[] = [target.protocol.replace(':', '_proxy')],
): URL | undefined {
  const pickSpelling = (name: string): string => (env[name] ? name : name.toUpperCase());
  const variable = variables.map(pickSpelling).find((name) => env[name]) ?? '';
  const value = env[variable]?.trim();
  const exempt = (env[pickSpelling('no_proxy')] ?? '').toLowerCase().split(/[\s,]+/);
  if (!value || exempt.some((entry) => matchesNoProxyEntry(entry, target))) return undefined;
  const url = value.includes('://') ? value : `http://${value}`;
  if (/^https?:/i.test(url) && URL.canParse(url)) return new URL(url);
  // The message does not quote the value, because it may hold a password.
  throw new CloudError('fatal', `${variable} must be the URL of an HTTP proxy, such as http://proxy.example:3128`);
}

function matchesNoProxyEntry(entry: string, target: URL): boolean {
  if (entry === '*') return true;
  const normalizeHost = (host: string): string => host.replace(/^\[(.*)\]$/, '$1').replace(/\.$/, '');
  const [, name = entry, port] = (isIP(entry) ? null : /^([^/]+):(\d+)$/.exec(entry)) ?? [];
  if (port !== undefined && port !== (target.port || (target.protocol === 'https:' ? '443' : '80'))) return false;
  const host = normalizeHost(target.hostname);
  if (isIP(host)) return isInRange(host, normalizeHost(name));
  const domain = normalizeHost(name).replace(/^\*?\./, '');
  return domain !== '' && (host === domain || host.endsWith(`.${domain}`));
}

/** `range` is an address, with or without a prefix length. */
function isInRange(address: string, range: string): boolean {
  const [family, maxLength] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const [network = '', length = String(maxLength)] = range.split('/');
  if (isIP(network) !== isIP(address) || !/^\d+$/.test(length) || Number(length) > maxLength) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(length), family);
  return list.check(address, family);
}

import type { Service, Session } from './session.ts';

/** A resource as its service shows it. */
export type Item = { id: string; kind?: Kind; name?: string } & Record<string, any>;

interface KindSpec {
  service: Service;
  path: string;
  /** What to append to the path, once for each listing that it takes to see them all. */
  listings?: string[];
}

const DETAIL = ['/detail'];

export const KINDS = {
  server: { service: 'compute', path: '/servers', listings: DETAIL },
  serverGroup: { service: 'compute', path: '/os-server-groups' },
  network: { service: 'network', path: '/networks' },
  subnet: { service: 'network', path: '/subnets' },
  subnetPool: { service: 'network', path: '/subnetpools' },
  router: { service: 'network', path: '/routers' },
  port: { service: 'network', path: '/ports' },
  trunk: { service: 'network', path: '/trunks' },
  floatingIp: { service: 'network', path: '/floatingips' },
  securityGroup: { service: 'network', path: '/security-groups' },
  loadBalancer: { service: 'balancer', path: '/lbaas/loadbalancers' },
  listener: { service: 'balancer', path: '/lbaas/listeners' },
  pool: { service: 'balancer', path: '/lbaas/pools' },
  volume: { service: 'volume', path: '/volumes', listings: DETAIL },
  snapshot: { service: 'volume', path: '/snapshots', listings: DETAIL },
  backup: { service: 'volume', path: '/backups', listings: DETAIL },
  image: { service: 'image', path: '/images', listings: ['', '?os_hidden=true'] },
  share: { service: 'share', path: '/shares', listings: DETAIL },
  shareSnapshot: { service: 'share', path: '/snapshots', listings: DETAIL },
  container: { service: 'object', path: '' },
  secret: { service: 'secret', path: '/secrets' },
  secretContainer: { service: 'secret', path: '/containers' },
  shareNetwork: { service: 'share', path: '/share-networks', listings: DETAIL },
  volumeGroup: { service: 'volume', path: '/groups', listings: DETAIL },
  volumeTransfer: { service: 'volume', path: '/os-volume-transfer', listings: DETAIL },
  vpnService: { service: 'network', path: '/vpn/vpnservices' },
  vpnConnection: { service: 'network', path: '/vpn/ipsec-site-connections' },
  vpnEndpointGroup: { service: 'network', path: '/vpn/endpoint-groups' },
  vpnIkePolicy: { service: 'network', path: '/vpn/ikepolicies' },
  vpnIpsecPolicy: { service: 'network', path: '/vpn/ipsecpolicies' },
  zone: { service: 'dns', path: '/zones' },
  recordSet: { service: 'dns', path: '/recordsets' },
  stack: { service: 'heat', path: '/stacks' },
  keyPair: { service: 'compute', path: '/os-keypairs' },
  credential: { service: 'identity', path: '/users/{user}/application_credentials' },
} satisfies Record<string, KindSpec>;

export type Kind = keyof typeof KINDS;

/** The path of one resource. */
export function locate(session: Session, kind: Kind, { id, zone_id: zone, stack_name: stack }: Item) {
  if (kind === 'recordSet') return `/zones/${zone}/recordsets/${id}`;
  const path = KINDS[kind].path.replace('{user}', session.userId);
  return `${path}/${kind === 'stack' ? `${stack}/` : ''}${encodeURIComponent(id)}`;
}

/** Barbican gives a URL in place of an id, and a key pair has only its name. */
export function withId(item: Record<string, any>): Item {
  if (item.keypair) return { ...item.keypair, id: item.keypair.name };
  if (item.stack_name) return { ...item, name: item.stack_name } as Item;
  const ref: string | undefined = item.secret_ref ?? item.container_ref;
  return (ref ? { ...item, id: ref.split('/').at(-1), ref } : item) as Item;
}

/** A real service fails now and then, which says nothing about the program. Failing twice does fail the test. */
async function read(session: Session, kind: Kind, url: string) {
  const attempt = () => session.attempt(KINDS[kind].service, 'GET', url);
  const reply = await attempt();
  return reply.status >= 500 ? attempt() : reply;
}

async function pages(session: Session, kind: Kind, path: string) {
  const items: Item[] = [];
  for (let paging = ''; ; ) {
    const url = paging ? `${path}${path.includes('?') ? '&' : '?'}${paging}` : path;
    const { status, json, text } = await read(session, kind, url);
    if (status === 404 && /^(trunk|vpn)/.test(kind)) return [];
    if (status >= 300) throw new Error(`listing ${url}: HTTP ${status} ${text}`);
    const key = Object.keys(json ?? {}).find((name) => Array.isArray(json[name]) && !name.endsWith('_links'));
    const page: Item[] = kind === 'container' ? (json ?? []).map(({ name }) => ({ id: name, name })) : json[key];
    items.push(...page.map(withId));
    const hasNoLinks = kind === 'serverGroup' || kind === 'container';
    if (
      !page.length ||
      !(hasNoLinks || json.next || json.links?.next || json[`${key}_links`]?.some((link) => link.rel === 'next'))
    )
      return items;
    const byOffset = kind === 'serverGroup' || KINDS[kind].service === 'secret';
    paging = byOffset ? `offset=${items.length}` : `marker=${encodeURIComponent(page.at(-1).id)}`;
  }
}

/** The project's own resources of one kind. */
export async function list(session: Session, kind: Kind): Promise<Item[]> {
  const { service, path, listings = [''] }: KindSpec = KINDS[kind];
  if (!session.endpoint(service)) return [];
  const paths = listings.map((listing) => path.replace('{user}', session.userId) + listing);
  const all = (await Promise.all(paths.map((one) => pages(session, kind, one)))).flat();
  // Designate keeps these two records in every zone.
  const items = all.filter(({ type, name, zone_name: zone }) => !(name === zone && ['SOA', 'NS'].includes(type)));
  const own = items.filter(
    (item) => (item.project_id ?? item.tenant_id ?? item.owner ?? session.projectId) === session.projectId,
  );
  const whole = kind === 'container' ? await Promise.all(own.map(({ id }) => show(session, kind, id))) : own;
  return whole.filter(Boolean).map((item) => ({ ...item, kind }));
}

/** The resource as it is now, or undefined once it is gone. */
export async function show(session: Session, kind: Kind, id: string): Promise<Item | undefined> {
  const { service, path } = KINDS[kind];
  if (service === 'dns' || service === 'heat') return (await list(session, kind)).find((item) => item.id === id);
  const reply = await session.attempt(
    service,
    kind === 'container' ? 'HEAD' : 'GET',
    `${path}/${encodeURIComponent(id)}`,
  );
  if (reply.status === 404) return undefined;
  if (reply.status >= 300) throw new Error(`reading ${kind} ${id}: HTTP ${reply.status} ${reply.text}`);
  if (service === 'secret') return withId(reply.json);
  if (kind !== 'container') return kind === 'image' ? reply.json : (Object.values(reply.json)[0] as Item);
  const metadata = Object.fromEntries(
    Object.entries(reply.headers).filter(([name]) => name.startsWith('x-container-meta-')),
  );
  return { id, name: id, metadata, objects: Number(reply.headers['x-container-object-count']) };
}

/** Every resource of the sessions' projects, by id. */
export async function inventory(...sessions: Session[]) {
  const lists = await Promise.all(
    sessions.flatMap((session) => Object.keys(KINDS).map((kind) => list(session, kind as Kind))),
  );
  return new Map(lists.flat().map((item) => [item.id, item]));
}

// Empties a throwaway project, kind by kind.
import { inventory, type Item, type Kind, KINDS, list, locate } from './inventory.ts';
import { type Session, times, until } from './session.ts';

const ROUTER_PORT = /^network:(router_interface|ha_router)/;
const SLOW_KINDS: Kind[] = [
  'server',
  'loadBalancer',
  'volume',
  'snapshot',
  'backup',
  'share',
  'shareSnapshot',
  'stack',
  'zone',
];

/** `operator` is an admin, for what a member may not delete. */
export async function purge(session: Session, operator: Session) {
  const items = [...(await inventory(session)).values()];
  const each = (kind: Kind, work: (item: Item) => unknown) => {
    const ofKind = items.filter((item) => item.kind === kind);
    return times(ofKind.length, (index) => work(ofKind[index]));
  };

  async function removeOne(item: Item, by = session, query = '') {
    const { kind, id } = item;
    const { status, text } = await by.attempt(KINDS[kind].service, 'DELETE', locate(session, kind, item) + query);
    if (status >= 300 && status !== 404) throw new Error(`cleaning up ${kind} ${id}: HTTP ${status} ${text}`);
  }

  /** Slow kinds are asked again until they are gone, since one may be busy or on its way already. */
  async function remove(kind: Kind, by = session, query = '') {
    if (!SLOW_KINDS.includes(kind)) return each(kind, (item) => removeOne(item, by));
    if (!items.some((item) => item.kind === kind)) return undefined;
    return until(`each ${kind} to go`, async () => {
      const left = await list(session, kind);
      const idle = left.filter(
        (item) =>
          !item.has_dependent_backups &&
          !left.some(({ name }) => kind === 'zone' && name.endsWith(`.${item.name}`)) &&
          !/deleting|PENDING|DELETE_IN_PROGRESS|^DELETED/.test(
            `${item.status} ${item.stack_status} ${item.provisioning_status} ${item['OS-EXT-STS:task_state']}`,
          ),
      );
      await times(idle.length, (index) => removeOne(idle[index], by, query));
      return !left.length;
    });
  }

  async function manila() {
    await remove('shareSnapshot');
    await remove('share');
    await each('shareNetwork', async (network) => {
      for (const { id } of network.share_network_subnets.slice(1))
        await session.call('share', 'DELETE', `/share-networks/${network.id}/subnets/${id}`);
      await removeOne(network);
    });
  }

  const servers = remove('server', operator);
  const shares = manila();
  async function networking() {
    await Promise.all([servers, shares, remove('loadBalancer', session, '?cascade=true')]);
    for (const kind of ['vpnConnection', 'vpnService', 'vpnEndpointGroup', 'vpnIkePolicy', 'vpnIpsecPolicy'] as const)
      await remove(kind);
    await each('trunk', (trunk) =>
      session.call('network', 'PUT', `/trunks/${trunk.id}`, { trunk: { admin_state_up: true } }),
    );
    await remove('trunk');
    await each('port', (port) => port.device_owner.startsWith('network:') || removeOne(port));
    await remove('floatingIp');
    await each('router', (router) =>
      session.call('network', 'PUT', `/routers/${router.id}`, { router: { routes: [] } }),
    );
    // A VPN's own interface has gone with the VPN. Any other that remains makes the router's deletion fail.
    const detach = (port: Item) =>
      session.attempt('network', 'PUT', `/routers/${port.device_id}/remove_router_interface`, { port_id: port.id });
    await each('port', (port) => ROUTER_PORT.test(port.device_owner) && detach(port));
    await Promise.all([remove('router'), remove('network')]);
    // Groups are deleted one at a time, because OVN can fail on two that refer to each other.
    for (const group of items.filter(({ kind }) => kind === 'securityGroup')) await removeOne(group, operator);
    await Promise.all([remove('subnetPool'), remove('secretContainer')]);
    // Only its maker can delete a private one, and it costs the lab nothing.
    await each('secret', ({ id }) => session.attempt('secret', 'DELETE', `/secrets/${id}`));
  }

  async function emptyContainer({ id }: Item) {
    const path = `/${encodeURIComponent(id)}`;
    const objects = await session.call('object', 'GET', `${path}?format=json`);
    await times(objects.length, (index) =>
      session.call('object', 'DELETE', `${path}/${encodeURIComponent(objects[index].name)}`),
    );
  }

  async function volumes() {
    await Promise.all([servers, remove('snapshot')]);
    if (!items.some(({ kind }) => kind.startsWith('volume'))) return;
    const { attachments } = await session.call('volume', 'GET', '/attachments');
    for (const { id } of attachments) await session.attempt('volume', 'DELETE', `/attachments/${id}`);
    await remove('volumeTransfer');
    await each('volumeGroup', ({ id }) =>
      session.call('volume', 'POST', `/groups/${id}/action`, { delete: { 'delete-volumes': true } }),
    );
    // Cinder refuses to delete a volume while it is still a member of a group.
    await until('each volume group to go', async () => !(await list(session, 'volumeGroup')).length);
    await remove('volume');
  }

  await Promise.all([
    networking(),
    volumes(),
    remove('backup'),
    remove('keyPair'),
    remove('serverGroup'),
    each('image', (image) => image.protected && unprotect(session, image)).then(() => remove('image')),
    each('container', emptyContainer).then(() => remove('container')),
  ]);
  // Whatever could hold a stack's parts is gone by now, and Neutron has withdrawn its records.
  await Promise.all([remove('stack'), remove('zone')]);
}

export function unprotect(session: Session, image: Item) {
  const patch = JSON.stringify([{ op: 'replace', path: '/protected', value: false }]);
  return session.call('image', 'PATCH', `/images/${image.id}`, patch, {
    'content-type': 'application/openstack-images-v2.1-json-patch',
  });
}

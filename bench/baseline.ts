// What a good script does: it is told what to delete, and goes kind by kind. It discovers and verifies nothing.
import { type Item, type Kind, KINDS, list } from '../test/providers/openstack/support/inventory.ts';
import { type Session, times } from '../test/providers/openstack/support/session.ts';
import { pause } from '../test/support/virtual-clock.ts';

const WORKERS = 8;
const POLL_MS = 500;
const PATIENCE_MS = 300_000;

export async function deleteKindByKind(session: Session, doomed: readonly Item[]): Promise<void> {
  const of = (kind: Kind) => doomed.filter((item) => item.kind === kind);
  const each = <One>(items: One[], work: (item: One) => Promise<unknown>) =>
    times(items.length, (index) => work(items[index]), WORKERS);

  function remove(kind: Kind, items = of(kind)) {
    const { service, path } = KINDS[kind];
    const query = kind === 'loadBalancer' ? '?cascade=true' : '';
    return each(items, ({ id }) => session.call(service, 'DELETE', `${path}/${encodeURIComponent(id)}${query}`));
  }

  async function removeAndWait(kind: Kind) {
    const ids = new Set(of(kind).map(({ id }) => id));
    await remove(kind);
    const deadline = Date.now() + PATIENCE_MS;
    while (ids.size && (await list(session, kind)).some(({ id }) => ids.has(id))) {
      if (Date.now() > deadline) throw new Error(`the baseline timed out waiting for each ${kind} to go`);
      await pause(POLL_MS);
    }
  }

  async function empty({ id }: Item) {
    const path = `/${encodeURIComponent(id)}`;
    const objects: Item[] = await session.call('object', 'GET', `${path}?format=json`);
    await each(objects, ({ name }) => session.call('object', 'DELETE', `${path}/${encodeURIComponent(name)}`));
  }

  const servers = removeAndWait('server');
  async function networking() {
    const interfaces = of('port').filter((port) => port.device_owner.startsWith('network:'));
    const ports = of('port').filter((port) => !interfaces.includes(port));
    const detach = ({ id, device_id: router }: Item) =>
      session.call('network', 'PUT', `/routers/${router}/remove_router_interface`, { port_id: id });
    await Promise.all([servers, remove('floatingIp').then(() => removeAndWait('loadBalancer'))]);
    await remove('trunk');
    await remove('port', ports);
    await Promise.all([remove('securityGroup'), each(interfaces, detach)]);
    await Promise.all([remove('router'), remove('network')]);
  }

  await Promise.all([
    networking(),
    Promise.all([servers, removeAndWait('snapshot')]).then(() => removeAndWait('volume')),
    removeAndWait('shareSnapshot').then(() => removeAndWait('share')),
    servers.then(() => Promise.all([remove('serverGroup'), remove('image')])),
    each(of('container'), empty).then(() => remove('container')),
  ]);
}

// What failures leave behind, and the links by which it can be traced.
import { listenersFor } from '../../providers/openstack/support/builder.ts';
import { until } from '../../providers/openstack/support/session.ts';
import { type Cases, UNKNOWN } from './probe.ts';

const at = (version: string) => ({ 'openstack-api-version': `volume ${version}` });

export const leftoverCases: Cases = {
  async 'Leftovers: a volume that is reserved for no server'({ make, cinder, answerer, backend, now, check }) {
    const [volume, other] = await Promise.all([make.volume('reserved'), make.volume('other')]);
    const { id } = await make.reserve(volume, { id: UNKNOWN });
    check(await now('volume', volume)).toMatchObject({ status: 'reserved', attachments: [] });
    const listed = [{ id, status: 'reserved', instance: UNKNOWN, volume_id: volume.id }];
    for (const path of ['', '/detail', `?volume_id=${volume.id}`, `?instance_id=${UNKNOWN}`])
      check((await cinder(`GET /attachments${path}`, 200, undefined, at('3.27'))).attachments).toMatchObject(listed);
    check((await cinder(`GET /attachments?volume_id=${other.id}`, 200)).attachments).toEqual([]);
    check(Object.keys(await cinder('GET /attachments?limit=1', 200)), 'no links').toEqual(['attachments']);
    check((await cinder(`GET /attachments?marker=${id}`, 200)).attachments).toEqual([]);
    await cinder('GET /attachments?bogus=1', 400);
    await cinder('GET /attachments', 404, undefined, at('3.26'));
    await cinder(`GET /attachments/${id}`, [200, volume.id]);
    await cinder(`DELETE /volumes/${volume.id}`, 400);
    await cinder(`POST /volumes/${volume.id}/metadata`, 200, { metadata: { stamp: 'x' } });
    await answerer('volume', await backend.neighbour())(`DELETE /attachments/${id}`, 403);
    await cinder(`DELETE /attachments/${id}`, 200, undefined, at('3.27'));
    await cinder(`DELETE /attachments/${id}`, 404);
    check((await now('volume', volume)).status).toBe('available');
  },

  async 'Leftovers: a server that finds no host'({ make, nova, cinder, now, gone, check }) {
    const image = await make.hostlessImage();
    const port = await make.port('port', await make.network('net'));
    const root = await make.volume('root', { imageRef: image.id });
    check(root).toMatchObject({ bootable: 'true', volume_image_metadata: { image_id: image.id } });
    const server = await make.server('server', [port], { rootVolume: root, status: 'ERROR' });
    check(server).toMatchObject({
      addresses: {},
      'os-extended-volumes:volumes_attached': [{ id: root.id, delete_on_termination: true }],
    });
    check(await now('port', port)).toMatchObject({ device_id: '', device_owner: '' });
    check(await now('volume', root)).toMatchObject({ status: 'reserved', attachments: [] });
    check((await cinder('GET /attachments', 200)).attachments).toMatchObject([
      { status: 'reserved', instance: server.id },
    ]);
    await nova(`PUT /servers/${server.id}/tags/late`, 409);
    await nova(`POST /servers/${server.id}/metadata`, 409, { metadata: { key: 'value' } });
    await nova(`PUT /servers/${server.id}`, [200, 'late'], { server: { description: 'late' } });
    await nova(`DELETE /servers/${server.id}`, 204);
    await Promise.all([gone('server', server), gone('volume', root)]);
    check(await now('port', port)).toBeDefined();
  },

  async 'Leftovers: what was made from an image or a volume'({ make, nova, answerer, backend, now, check }) {
    const image = await make.bootableImage('image');
    const empty = await make.image('empty');
    const boot = { name: 'early', flavorRef: backend.fixtures.flavor, imageRef: empty.id, networks: 'none' };
    await nova('POST /servers', [400, 'not active'], { server: boot });
    const [server, volume] = await Promise.all([
      make.server('server', [], { imageRef: image.id }),
      make.volume('volume', { imageRef: image.id, metadata: { key: 'value' } }),
    ]);
    const clone = await make.volume('clone', { source_volid: volume.id });
    check(clone).toMatchObject({ source_volid: volume.id, volume_image_metadata: { image_id: image.id } });
    check(clone.metadata).toEqual({});
    await answerer('image')(`DELETE /images/${image.id}`, 204);
    check((await now('server', server)).image.id, 'nothing protects the image').toBe(image.id);
  },

  async 'Leftovers: ports whose parent does not exist'({ make, neutron, check }) {
    const network = await make.network('net');
    for (const device_owner of ['Octavia', 'compute:nova', 'compute:kuryr', 'trunk:subport', 'ovn-lb-hm:distributed']) {
      const { id } = await make.port('port', network, { device_owner, device_id: UNKNOWN });
      await neutron(`DELETE /networks/${network.id}`, [409, 'NetworkInUse']);
      const { port } = await neutron(`PUT /ports/${id}`, 200, { port: { description: 'x'.repeat(255) } });
      check(port).toMatchObject({ device_owner, description: 'x'.repeat(255) });
      await neutron(`PUT /ports/${id}`, [400, 'HTTPBadRequest'], { port: { description: 'x'.repeat(256) } });
      await neutron(`DELETE /ports/${id}`, 204);
    }
  },

  async "Leftovers: a balancer's members, and the user's VIP port"({ make, answerer, backend, now, gone, check }) {
    const octavia = answerer('balancer');
    const network = await make.routedNetwork('net');
    const vip = await make.port('vip', network);
    const node = await make.port('node', network);
    const balancer = await make.loadBalancer('lb', network, { vip_port_id: vip.id, listeners: listenersFor([node]) });
    const address = await make.floatingIp(vip);
    const used = await now('port', vip);
    check(used).toMatchObject({ name: 'vip', device_owner: '', device_id: '' });
    check(used.security_groups).toHaveLength(1);
    check(used.security_groups, "the amphora's group replaces the port's").not.toEqual(vip.security_groups);

    const pools = async () => (await octavia(`GET /lbaas/pools?project_id=${backend.member.projectId}`, 200)).pools;
    const [pool] = await pools();
    const { members } = await octavia(`GET /lbaas/pools/${pool.id}/members`, 200);
    check(members).toMatchObject([{ address: node.fixed_ips[0].ip_address, subnet_id: network.subnet.id }]);
    check(pool).toMatchObject({
      loadbalancers: [{ id: balancer.id }],
      members: [{ id: members[0].id }],
    });
    check(pool).not.toHaveProperty('healthmonitor_id');
    // On the lab, a pool that came with its balancer stays PENDING_CREATE and takes no monitor.
    const second = await make.pool('second', balancer, await make.listener('second', balancer, 8443));
    const monitor = await make.monitor(balancer, second);
    check((await pools()).find(({ id }) => id === second.id).healthmonitor_id).toBe(monitor.id);

    const path = `/lbaas/loadbalancers/${balancer.id}`;
    await octavia(`PUT ${path}`, 200, { loadbalancer: { tags: ['stamp'] } });
    await until('the tag', async () => (await now('loadBalancer', balancer)).provisioning_status === 'ACTIVE');
    check((await now('loadBalancer', balancer)).tags).toEqual(['stamp']);
    await octavia(`DELETE ${path}?cascade=true`, 204);
    await gone('loadBalancer', balancer);
    await octavia(`GET /lbaas/pools/${pool.id}/members`, 404);
    check((await now('port', vip)).security_groups).toEqual([]);
    check((await now('floatingIp', address)).port_id).toBe(vip.id);
  },
};

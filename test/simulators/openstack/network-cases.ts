import { list } from '../../providers/openstack/support/inventory.ts';
import { times } from '../../providers/openstack/support/session.ts';
import { type Cases, hasNext, UNKNOWN } from './probe.ts';

export const networkCases: Cases = {
  async 'Neutron: ports and trunks'({ make, neutron, nova, now, gone, check }) {
    const network = await make.network('net');
    const [parent, subport, spare, plain] = await times(4, (index) => make.port(`port-${index}`, network));
    const trunk = await make.trunk('trunk', parent, { subports: [subport, spare] });
    const server = await make.server('server', [parent, plain]);
    check((await now('port', parent)).trunk_details).toMatchObject({ trunk_id: trunk.id, sub_ports: [{}, {}] });
    await neutron(`DELETE /ports/${parent.id}`, [409, 'PortInUseAsTrunkParent']);
    await neutron(`DELETE /ports/${subport.id}`, [409, 'PortInUseAsSubPort']);
    await neutron(`PUT /trunks/${trunk.id}/remove_subports`, 200, { sub_ports: [{ port_id: spare.id }] });
    await neutron(`DELETE /ports/${plain.id}`, 204);
    await neutron(`DELETE /ports/${plain.id}`, [404, 'PortNotFound']);
    check((await now('server', server)).status).toBe('ACTIVE');

    await nova(`DELETE /servers/${server.id}`, 204);
    await gone('server', server);
    check(await now('port', parent)).toMatchObject({ device_id: '', device_owner: '', status: 'DOWN' });
    await neutron(`PUT /trunks/${trunk.id}`, 200, { trunk: { admin_state_up: false } });
    await neutron(`DELETE /trunks/${trunk.id}`, [409, 'TrunkDisabled']);
    await neutron(`PUT /trunks/${trunk.id}`, 200, { trunk: { admin_state_up: true } });
    await neutron(`DELETE /trunks/${trunk.id}`, 204);
    await neutron(`DELETE /trunks/${trunk.id}`, [404, 'TrunkNotFound']);
    await neutron(`GET /ports/${subport.id}`, 200);
  },

  async 'Neutron: networks, routers and addresses'({ make, neutron, now, check }) {
    const network = await make.routedNetwork('net');
    const { router, subnet } = network;
    const link = network.parts.at(-1);
    const [bound, forwarded] = await times(2, (index) => make.port(`port-${index}`, network));
    const address = await make.floatingIp(bound);
    const forwarder = await make.floatingIp();
    await make.portForwarding(forwarder, forwarded, 2222);
    const unlink = `PUT /routers/${router.id}/remove_router_interface`;

    await neutron(`DELETE /networks/${network.id}`, [409, 'NetworkInUse']);
    await neutron(`DELETE /subnets/${subnet.id}`, [409, 'SubnetInUse']);
    await neutron(`DELETE /ports/${link.id}`, [409, 'ServicePortInUse']);
    await neutron(`DELETE /routers/${router.id}`, 409);
    await neutron(`PUT /routers/${router.id}`, [409, 'RouterExternalGatewayInUseByFloatingIp'], {
      router: { external_gateway_info: {} },
    });
    await neutron(`DELETE /floatingips/${forwarder.id}`, [409, 'FipInUseByPortForwarding']);
    check(await now('floatingIp', forwarder)).toMatchObject({ port_id: null, router_id: router.id });
    await neutron(`DELETE /ports/${bound.id}`, 204);
    check(await now('floatingIp', address)).toMatchObject({ port_id: null, router_id: null });
    await neutron(unlink, [409, 'RouterInterfaceInUseByFloatingIP'], { port_id: link.id });
    await neutron(`DELETE /ports/${forwarded.id}`, 204);
    check((await now('floatingIp', forwarder)).port_forwardings).toEqual([]);

    const routes = [{ destination: '172.20.0.0/24', nexthop: `${network.prefix}.0.50` }];
    await neutron(`PUT /routers/${router.id}`, 200, { router: { routes } });
    await neutron(unlink, [409, 'RouterInterfaceInUseByRoute'], { port_id: link.id });
    await neutron(`PUT /routers/${router.id}/remove_extraroutes`, 200, { router: { routes } });
    await neutron(unlink, 200, { subnet_id: subnet.id });
    await neutron(unlink, [404, 'RouterInterfaceNotFound"'], { port_id: link.id });
    await neutron(unlink, [404, 'RouterInterfaceNotFoundForSubnet'], { subnet_id: subnet.id });
    check((await neutron(`GET /ports?device_id=${router.id}`, 200)).ports, 'the gateway port is hidden').toEqual([]);
    await neutron(`DELETE /routers/${router.id}`, 204);
    await neutron(`DELETE /routers/${router.id}`, [404, 'RouterNotFound']);

    const { revision_number: revision } = await now('network', network);
    await neutron(`PUT /networks/${network.id}/tags/late`, 201);
    await neutron(`DELETE /networks/${network.id}`, [412, 'RevisionNumberConstraintFailed'], undefined, {
      'if-match': `revision_number=${revision}`,
    });
    await neutron(`DELETE /networks/${network.id}`, 204);
    await neutron(`GET /subnets/${subnet.id}`, 404);
  },

  async 'Neutron: groups, pools and other projects'({ make, neutron, answerer, backend, now, check }) {
    const pool = await make.subnetPool('pool');
    const network = await make.network('net', { subnet: { subnetpool_id: pool.id } });
    await neutron(`DELETE /subnetpools/${pool.id}`, [400, 'SubnetPoolDeleteError']);
    const used = await make.securityGroup('used');
    const named = await make.securityGroup('named');
    const rule = await make.allow(used, named);
    await make.port('port', network, { groups: [used] });
    await neutron(`DELETE /security-groups/${used.id}`, [409, 'SecurityGroupInUse']);
    await neutron(`DELETE /security-groups/${named.id}`, 204);
    await neutron(`GET /security-group-rules/${rule.id}`, 404);
    const [standard] = (await neutron('GET /security-groups?name=default', 200)).security_groups;
    await neutron(`DELETE /security-groups/${standard.id}`, [409, 'SecurityGroupCannotRemoveDefault']);

    const neighbour = await backend.neighbour();
    const asAdmin = answerer('network', await backend.admin());
    const { port } = await asAdmin('POST /ports', 201, {
      port: { network_id: network.id, project_id: neighbour.projectId },
    });
    const theirs = (await neighbour.call('network', 'POST', '/networks', { network: {} })).network;
    check(await now('network', theirs)).toBeUndefined();
    await asAdmin('GET /networks?fields=id', [200, theirs.id]);
    await neutron('GET /ports', [200, port.id]);
    await neutron(`DELETE /ports/${port.id}`, 204);
  },

  async 'Neutron: filters and paging'({ make, neutron, check }) {
    const groups = await times(4, (index) => make.securityGroup(`Group-${index}`, { tags: ['pa', 'pb'] }));
    const page = async (query: string) => {
      const reply = await neutron(`GET /security-groups?${query}`, 200);
      return [reply.security_groups.length, hasNext(reply.security_groups_links)];
    };
    check(await page('tags-any=pa,pb&limit=2')).toEqual([2, true]);
    check(await page('tags=pa,pb&limit=2')).toEqual([2, true]);
    check(await page('tags=pa&limit=4'), 'a full last page has a next link').toEqual([4, true]);
    for (const query of ['tags=PA', 'tags=pa%20', 'tags=pa&tags=pb', 'tags=pa&limit=0'])
      check(await page(query), query).toEqual([4, false]);
    for (const query of ['tags=', 'name=', 'tags=p', 'name=Group', 'tags=pa&not-tags=pb'])
      check(await page(query), query).toEqual([0, false]);
    for (const query of ['name=group-0&name=group-1', `id=${groups[0].id}&id=${groups[1].id}`])
      check(await page(query), query).toEqual([2, false]);
    check((await neutron('GET /security-groups?name=Group-0&fields=id,name', 200)).security_groups).toEqual([{}]);
    await neutron('GET /networks?tag=pa', [400, 'HTTPBadRequest']);
    await neutron('GET /security-group-rules?tags=pa', 400);
    await neutron('GET /networks?limit=-1', [400, 'BadRequest']);
    await neutron(`GET /networks?limit=2&marker=${UNKNOWN}`, [404, 'NetworkNotFound']);
    await neutron('POST /networks', 400, { network: { tags: ['early'] } });
    const { port } = await neutron('POST /ports', 201, {
      port: { network_id: (await make.network('net')).id, tags: ['early'] },
    });
    check((await neutron(`GET /ports/${port.id}`, 200)).port.tags).toEqual([]);
    await neutron(`PUT /ports/${port.id}/tags/${'x'.repeat(256)}`, [400, 'InvalidInput']);
    await neutron(`DELETE /ports/${port.id}/tags/absent`, [404, 'TagNotFound']);
  },

  async 'Neutron: the limits of tags'({ make, neutron, now, check }) {
    const group = await make.securityGroup('group');
    const path = `/security-groups/${group.id}/tags`;
    const tags = Array.from({ length: 50 }, (_, index) => `tag-${index}`);
    await neutron(`PUT ${path}`, 200, { tags });
    await neutron(`PUT ${path}/tag-0`, 201);
    await neutron(`PUT ${path}/one-more`, [400, 'per-resource limit of 50']);
    check((await now('securityGroup', group)).tags).toHaveLength(50);
    await neutron(`DELETE /security-groups/${group.id}`, 204);
    for (const request of [`GET ${path}`, `PUT ${path}/late`, `DELETE ${path}/tag-0`]) await neutron(request, 500);
  },

  async Octavia({ make, neutron, answerer, backend, now, gone, check }) {
    const octavia = answerer('balancer');
    const network = await make.routedNetwork('net');
    const [balancer, second] = await times(2, (index) =>
      make.loadBalancer(`lb-${index}`, network, { tags: [`tag-${index}`] }),
    );
    const path = `/lbaas/loadbalancers/${balancer.id}`;
    const address = await make.floatingIp(balancer.vipPort);
    const vip = {
      name: `octavia-lb-${balancer.id}`,
      device_owner: 'Octavia',
      device_id: `lb-${balancer.id}`,
      tags: [],
    };
    check(await now('port', balancer.vipPort)).toMatchObject({ ...vip, project_id: backend.member.projectId });
    const { ports } = await neutron(`GET /ports?network_id=${network.id}`, 200);
    const amphorae = ports.filter(({ name }) => name.startsWith('octavia-lb-vrrp-'));
    check(amphorae.map(({ project_id }) => project_id === backend.member.projectId)).toEqual([false, false]);

    const count = async (query: string) =>
      (await octavia(`GET /lbaas/loadbalancers?${query}`, 200)).loadbalancers.length;
    check(await count('tags=tag-0')).toBe(1);
    await octavia(`GET /lbaas/loadbalancers?id=${balancer.id}&id=${second.id}`, [500, 'Illegal parameter data types']);
    await octavia('GET /lbaas/loadbalancers?bogus=1', [400, 'faultstring']);
    await octavia(`DELETE ${path}`, [400, 'children']);
    await neutron(`DELETE /ports/${second.vipPort.id}`, 204);
    await octavia(`DELETE /lbaas/loadbalancers/${second.id}?cascade=true`, 204);
    await octavia(`DELETE ${path}?cascade=true`, 204);
    await octavia(`DELETE ${path}?cascade=true`, [409, 'Invalid state PENDING_DELETE']);
    await Promise.all([gone('loadBalancer', balancer), gone('loadBalancer', second)]);
    check((await now('floatingIp', address)).port_id).toBeNull();
    check((await list(backend.member, 'port')).filter(({ name }) => name.startsWith('octavia-'))).toEqual([]);
  },
};

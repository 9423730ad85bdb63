// Where Neutron's drivers differ, and the releases of the labs that run them.
import type { Driver } from '../../providers/openstack/support/backend.ts';
import { list } from '../../providers/openstack/support/inventory.ts';
import { times } from '../../providers/openstack/support/session.ts';
import { type Cases, hasNext } from './probe.ts';

const ovs: Cases = {
  async 'Open vSwitch: bound trunks and empty filters'({ make, neutron, now, check }) {
    const network = await make.network('net');
    const [parent, subport, plain] = await times(3, (index) => make.port(`port-${index}`, network));
    const trunk = await make.trunk('trunk', parent, { subports: [subport] });
    await make.server('server', [parent, plain]);
    check(await now('port', subport)).toMatchObject({ device_id: '', device_owner: '' });
    await neutron(`DELETE /trunks/${trunk.id}`, [409, 'TrunkInUse']);
    await neutron('POST /trunks', [409, 'ParentPortInUse'], { trunk: { port_id: plain.id } });
    for (const query of ['tags=', 'name='])
      check((await neutron(`GET /security-groups?${query}`, 200)).security_groups, query).toEqual([]);
  },

  async 'Open vSwitch: a router whose delete is refused keeps its gateway'({ make, neutron, now, check }) {
    const { router } = await make.routedNetwork('net');
    await neutron(`DELETE /routers/${router.id}`, [409, 'RouterInUse']);
    check((await now('router', router)).external_gateway_info).not.toBeNull();
  },

  async 'Zed: tags and the project list'({ make, neutron, answerer, backend, check }) {
    const [group] = await times(4, (index) => make.securityGroup(`group-${index}`, { tags: ['pa', 'pb'] }));
    const page = await neutron('GET /security-groups?tags-any=pa,pb&limit=2', 200);
    check([page.security_groups.length, hasNext(page.security_groups_links)], 'several tags lose rows').toEqual([
      1,
      false,
    ]);
    const path = `/security-groups/${group.id}`;
    await neutron(`PUT ${path}/tags`, 200, { tags: Array.from({ length: 51 }, (_, index) => `tag-${index}`) });
    await neutron(`DELETE ${path}`, 204);
    await neutron(`PUT ${path}/tags/late`, 404);
    const { projects } = await answerer('identity', await backend.admin())('GET /projects?limit=1', 200);
    check(projects.length, 'a limit is ignored').toBeGreaterThan(1);
  },
};

const ovn: Cases = {
  async 'OVN: bound trunks'({ make, neutron, now, check }) {
    const network = await make.network('net');
    const [parent, subport, plain] = await times(3, (index) => make.port(`port-${index}`, network));
    const trunk = await make.trunk('trunk', parent, { subports: [subport] });
    const server = await make.server('server', [parent, plain]);
    check(await now('port', subport)).toMatchObject({ device_id: '', device_owner: 'trunk:subport' });
    await neutron('POST /trunks', 201, { trunk: { port_id: plain.id } });
    await neutron(`DELETE /trunks/${trunk.id}`, 204);
    check(await now('port', subport)).toMatchObject({ device_id: '', device_owner: '' });
    await neutron(`DELETE /ports/${parent.id}`, 204);
    check((await now('server', server)).status).toBe('ACTIVE');
  },

  async 'OVN: a router whose delete is refused loses its gateway'({ make, neutron, now, check }) {
    const { router } = await make.routedNetwork('net');
    await neutron(`DELETE /routers/${router.id}`, [409, 'RouterInUse']);
    check((await now('router', router)).external_gateway_info).toBeNull();
  },

  async 'OVN: the metadata port and a balancer'({ make, neutron, answerer, backend, now, gone, check }) {
    const ports = () => list(backend.member, 'port');
    const network = await make.network('net');
    const [metadata, ...others] = await ports();
    check([metadata, ...others]).toMatchObject([
      {
        device_owner: 'network:distributed',
        device_id: `ovnmeta-${network.id}`,
        fixed_ips: [{ subnet_id: network.subnet.id }],
      },
    ]);
    const node = await make.port('node', network);
    const balancer = await make.loadBalancer('lb', network, { provider: 'ovn' });
    await answerer('balancer')('POST /lbaas/pools', [501, 'does not support ROUND_ROBIN algorithm'], {
      pool: { listener_id: balancer.listeners[0].id, protocol: 'TCP', lb_algorithm: 'ROUND_ROBIN' },
    });
    await make.monitoredPool(balancer, node);
    const vip = { name: `ovn-lb-vip-${balancer.id}`, device_id: '', device_owner: '' };
    check(await now('port', balancer.vipPort)).toMatchObject(vip);
    const name = `ovn-lb-hm-${network.subnet.id}`;
    check((await ports()).filter(({ id }) => ![metadata.id, node.id, balancer.vipPort.id].includes(id))).toMatchObject([
      { name, device_id: name, device_owner: 'ovn-lb-hm:distributed', project_id: backend.member.projectId },
    ]);
    await answerer('balancer')(`DELETE /lbaas/loadbalancers/${balancer.id}?cascade=true`, 204);
    await Promise.all([gone('loadBalancer', balancer), gone('port', balancer.vipPort)]);
    check(await ports(), 'the monitor port goes with the balancer').toHaveLength(2);

    await neutron(`DELETE /ports/${node.id}`, 204);
    await neutron(`DELETE /subnets/${network.subnet.id}`, 204);
    check(await ports()).toMatchObject([{ id: metadata.id, fixed_ips: [] }]);
    await neutron(`DELETE /networks/${network.id}`, 204);
    check(await ports()).toEqual([]);
  },
};

export const driverCases: Record<Driver, Cases> = { ovs, ovn };

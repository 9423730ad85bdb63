import { json } from '../../shared/server.ts';
import {
  type Api,
  buildVersionEntry,
  type Call,
  createRouteTable,
  NO_CONTENT,
  parseBody,
  pick,
  refuse,
  requireVisible,
  selectFields,
} from '../api.ts';
import type * as M from '../model.ts';
import { showNeutronQuota } from '../quotas.ts';
import { createCollectionRoutes, hasExtension, needExtension } from './collection.ts';
import * as addresses from './floating-ips.ts';
import * as networks from './networks.ts';
import type { PortInput } from './port-rows.ts';
import * as ports from './ports.ts';
import { isSharedWith, rbacRoutes } from './rbac.ts';
import * as routers from './routers.ts';
import { requireExisting, revise } from './rows.ts';
import * as groups from './security-groups.ts';
import * as trunks from './trunks.ts';
import { vpnRoutes } from './vpn.ts';

const EXTENSIONS = [
  'allowed-address-pairs',
  'binding',
  'empty-string-filtering',
  'expose-port-forwarding-in-fip',
  'external-net',
  'extraroute',
  'extraroute-atomic',
  'filter-validation',
  'floating-ip-port-forwarding',
  'pagination',
  'port-security-groups-filtering',
  'project-id',
  'rbac-policies',
  'revision-if-match',
  'router',
  'security-group',
  'sorting',
  'standard-attr-description',
  'standard-attr-revisions',
  'standard-attr-tag',
  'standard-attr-timestamp',
  'subnet_allocation',
  'trunk',
  'trunk-details',
  'vpnaas',
];

const listExtensions = ({ cloud }: Call): { alias: string; name: string }[] =>
  EXTENSIONS.filter((alias) => hasExtension(cloud, alias)).map((alias) => ({ alias, name: alias }));

const ownsNetwork = (call: Call, id: string): boolean => call.cloud.tables.network.get(id)?.project_id === call.project;

const renderForwarding = (row: M.PortForwarding): object =>
  pick(
    row,
    'id',
    'description',
    'protocol',
    'internal_port_id',
    'internal_ip_address',
    'internal_port',
    'external_port',
  );

function listForwardings(call: Call, id: string): M.PortForwarding[] {
  needExtension(call.cloud, 'floating-ip-port-forwarding');
  const address = requireVisible(call, call.cloud.tables.floatingIp.get(id), 'FloatingIP', id);
  return call.cloud.tables.portForwarding.by('floatingip_id', address.id);
}

const requireForwarding = (call: Call, address: string, id: string): M.PortForwarding =>
  requireExisting(
    listForwardings(call, address).find((row) => row.id === id),
    'PortForwarding',
    id,
  );

function renderInterface(owner: M.Router, port: M.Port): object {
  const subnets = port.fixed_ips.map((address) => address.subnet_id);
  return { id: owner.id, port_id: port.id, network_id: port.network_id, subnet_id: subnets[0], subnet_ids: subnets };
}

function changeRoutes(call: Call, row: M.Router, view: () => object, add: boolean): object {
  needExtension(call.cloud, 'extraroute-atomic');
  const { routes = [] } = parseBody<Partial<M.Router>>(call, 'router');
  routers.updateRouter(call.cloud, row, { routes: [...routers.excludeRoutes(row, routes), ...(add ? routes : [])] });
  return { router: view() };
}

const route = createRouteTable({
  'GET /v2.0': () => json(200, { resources: [] }),
  ...rbacRoutes,
  'GET /v2.0/quotas/*/details': showNeutronQuota,
  'GET /v2.0/extensions': (call) => json(200, { extensions: listExtensions(call) }),
  'GET /v2.0/extensions/*': (call, alias) =>
    json(200, {
      extension: requireExisting(
        listExtensions(call).find((one) => one.alias === alias),
        'Extension',
        alias,
      ),
    }),
  ...createCollectionRoutes({
    path: '/v2.0/ports',
    key: 'port',
    title: 'Port',
    filters: ['network_id', 'device_id', 'device_owner', 'status', 'security_groups', 'admin_state_up'],
    table: (cloud) => cloud.tables.port,
    shows: (call, row) => ownsNetwork(call, row.network_id),
    view(call, row) {
      const trunk = call.cloud.tables.trunk.first('port_id', row.id);
      return {
        'binding:host_id': call.admin ? row['binding:host_id'] : undefined,
        'binding:vnic_type': 'normal',
        mac_address: `fa:16:3e:${row.id.slice(0, 2)}:${row.id.slice(2, 4)}:${row.id.slice(4, 6)}`,
        port_security_enabled: true,
        trunk_details: trunk && { trunk_id: trunk.id, sub_ports: trunk.sub_ports },
      };
    },
    create: ports.createPort,
    update: (cloud, row, input: PortInput) => ports.updatePort(cloud, row, input as Partial<M.Port>),
    remove: ports.deletePort,
  }),
  ...createCollectionRoutes({
    path: '/v2.0/networks',
    key: 'network',
    title: 'Network',
    filters: ['shared', 'router:external'],
    table: (cloud) => cloud.tables.network,
    shows: (call, row) => row.shared || row['router:external'] || isSharedWith(call, row.id),
    view: ({ cloud }, row) => ({
      status: 'ACTIVE',
      admin_state_up: true,
      subnets: cloud.tables.subnet.by('network_id', row.id).map(({ id }) => id),
    }),
    create: networks.createNetwork,
    remove: networks.deleteNetwork,
  }),
  ...createCollectionRoutes({
    path: '/v2.0/subnets',
    key: 'subnet',
    title: 'Subnet',
    filters: ['network_id', 'cidr', 'ip_version', 'subnetpool_id'],
    table: (cloud) => cloud.tables.subnet,
    shows: (call, { network_id: id }) => call.cloud.tables.network.get(id)?.shared || isSharedWith(call, id),
    create: networks.createSubnet,
    remove: networks.deleteSubnet,
  }),
  ...createCollectionRoutes({
    path: '/v2.0/subnetpools',
    key: 'subnetpool',
    title: 'SubnetPool',
    filters: [],
    table: (cloud) => cloud.tables.subnetPool,
    create: networks.createSubnetPool,
    remove: networks.deleteSubnetPool,
  }),
  ...createCollectionRoutes({
    path: '/v2.0/trunks',
    key: 'trunk',
    title: 'Trunk',
    extension: 'trunk',
    filters: ['port_id', 'admin_state_up'],
    table: (cloud) => cloud.tables.trunk,
    view: ({ cloud }, row) => ({ status: cloud.tables.port.get(row.port_id)?.status }),
    create: trunks.createTrunk,
    update: (cloud, row, input) => revise(cloud, cloud.tables.trunk, row, pick(input, 'admin_state_up')),
    remove: trunks.deleteTrunk,
    actions: {
      add_subports(call, row, view) {
        trunks.addSubports(call.cloud, row, parseBody(call, 'sub_ports'));
        return view();
      },
      remove_subports(call, row, view) {
        trunks.removeSubports(call.cloud, row, parseBody(call, 'sub_ports'));
        return view();
      },
    },
  }),
  ...createCollectionRoutes({
    path: '/v2.0/routers',
    key: 'router',
    title: 'Router',
    extension: 'router',
    filters: [],
    table: (cloud) => cloud.tables.router,
    view: () => ({ status: 'ACTIVE', admin_state_up: true }),
    create: routers.createRouter,
    update: routers.updateRouter,
    remove: routers.deleteRouter,
    actions: {
      add_router_interface: (call, row) => renderInterface(row, routers.addInterface(call.cloud, row, parseBody(call))),
      remove_router_interface: (call, row) =>
        renderInterface(row, routers.removeInterface(call.cloud, row, parseBody(call))),
      add_extraroutes: (call, row, view) => changeRoutes(call, row, view, true),
      remove_extraroutes: (call, row, view) => changeRoutes(call, row, view, false),
    },
  }),
  ...createCollectionRoutes({
    path: '/v2.0/floatingips',
    key: 'floatingip',
    title: 'FloatingIP',
    extension: 'router',
    filters: ['port_id', 'router_id', 'floating_network_id', 'floating_ip_address', 'fixed_ip_address'],
    table: (cloud) => cloud.tables.floatingIp,
    view: ({ cloud }, row) => ({
      name: undefined,
      status: row.port_id ? 'ACTIVE' : 'DOWN',
      port_forwardings: ['floating-ip-port-forwarding', 'expose-port-forwarding-in-fip'].every((alias) =>
        hasExtension(cloud, alias),
      )
        ? cloud.tables.portForwarding.by('floatingip_id', row.id).map(renderForwarding)
        : undefined,
    }),
    create: addresses.createFloatingIp,
    update: addresses.updateFloatingIp,
    remove(cloud, row, { admin }) {
      if (!admin && !cloud.settings.membersReleaseAddresses)
        refuse(403, 'rule:delete_floatingip is disallowed by policy', 'PolicyNotAuthorized');
      addresses.deleteFloatingIp(cloud, row);
    },
  }),
  'GET /v2.0/floatingips/*/port_forwardings': (call, id) =>
    json(200, {
      port_forwardings: listForwardings(call, id).map((row) => selectFields(call.query, renderForwarding(row))),
    }),
  'GET /v2.0/floatingips/*/port_forwardings/*': (call, address, id) =>
    json(200, { port_forwarding: renderForwarding(requireForwarding(call, address, id)) }),
  'POST /v2.0/floatingips/*/port_forwardings': (call, id) => {
    const input = { ...parseBody<addresses.ForwardingInput>(call, 'port_forwarding'), floatingip_id: id };
    if (listForwardings(call, id).some((row) => row.external_port === input.external_port)) {
      refuse(400, 'Bad port_forwarding request: A duplicate port forwarding entry exists.', 'BadRequest');
    }
    return json(201, { port_forwarding: renderForwarding(addresses.createPortForwarding(call.cloud, input)) });
  },
  'DELETE /v2.0/floatingips/*/port_forwardings/*': (call, address, id) => {
    addresses.deletePortForwarding(call.cloud, requireForwarding(call, address, id));
    return NO_CONTENT;
  },
  ...createCollectionRoutes({
    path: '/v2.0/security-groups',
    key: 'security_group',
    title: 'SecurityGroup',
    extension: 'security-group',
    filters: [],
    table: (cloud) => cloud.tables.securityGroup,
    view: ({ cloud }, row) => ({
      stateful: true,
      shared: false,
      security_group_rules: cloud.tables.securityGroupRule.by('security_group_id', row.id),
    }),
    create: groups.createSecurityGroup,
    remove: groups.deleteSecurityGroup,
  }),
  ...createCollectionRoutes({
    path: '/v2.0/security-group-rules',
    key: 'security_group_rule',
    title: 'SecurityGroupRule',
    extension: 'security-group',
    filters: ['security_group_id', 'remote_group_id', 'direction', 'ethertype', 'protocol'],
    table: (cloud) => cloud.tables.securityGroupRule,
    view: () => ({ name: undefined }),
    create: groups.createRule,
    remove: groups.deleteRule,
  }),
  ...vpnRoutes,
});

export const neutron: Api = {
  open: (path, root) =>
    path === '' ? json(200, { versions: [buildVersionEntry('v2.0', `${root}/v2.0/`)] }) : undefined,
  route,
  fault: ({ status, type, message }) => json(status, { NeutronError: { type, message, detail: '' } }),
};

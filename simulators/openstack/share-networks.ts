// Manila's share networks, and the ports of their share servers. A share server has the id of its share network subnet.
import { json } from '../shared/server.ts';
import { ACCEPTED, type Call, type Handler, parseBody, pick, refuse, requireVisible } from './api.ts';
import type { Cloud } from './cloud.ts';
import type { Row, ShareNetwork, ShareNetworkSubnet } from './model.ts';
import { addPort } from './neutron/port-rows.ts';
import { takePage } from './storage.ts';

const PATH = '/v2/share-networks';

const read = (call: Call, id: string): ShareNetwork =>
  requireVisible(call, call.cloud.tables.shareNetwork.get(id), 'Share network', id);

function render({ minor }: Call, { share_network_subnets: subnets, ...row }: ShareNetwork): object {
  return { ...row, ...(minor >= 51 ? { share_network_subnets: subnets } : { ...subnets[0], id: row.id }) };
}

function createSubnet(cloud: Cloud, input: ShareNetworkSubnet): ShareNetworkSubnet {
  return { ...input, id: cloud.uuid() };
}

/** The first share on a share network makes Manila start a share server. */
export function startShareServer(cloud: Cloud, project: string, id: string): void {
  const network = requireVisible({ project, admin: false }, cloud.tables.shareNetwork.get(id), 'Share network', id);
  const [subnet] = network.share_network_subnets;
  if (!subnet || cloud.tables.port.first('device_id', subnet.id)) return;
  addPort(cloud, project, {
    network_id: subnet.neutron_net_id,
    fixed_ips: [{ subnet_id: subnet.neutron_subnet_id }],
    device_owner: 'manila:share',
    device_id: subnet.id,
  });
}

function stopShareServer(cloud: Cloud, { id }: ShareNetworkSubnet): void {
  const done = (): void => {
    for (const port of cloud.tables.port.by('device_id', id)) cloud.tables.port.delete(port);
  };
  cloud.finishDelete('shareServer', id, { done, fails() {}, returns() {} });
}

export const shareNetworkRoutes: Record<string, Handler> = {
  [`GET ${PATH}/detail`]: (call) =>
    json(200, {
      share_networks: takePage(call, call.cloud.tables.shareNetwork.scan()).map((row) => render(call, row)),
    }),
  [`GET ${PATH}/*`]: (call, id) => json(200, { share_network: render(call, read(call, id)) }),
  [`POST ${PATH}`]: (call) => {
    const { cloud, project } = call;
    const input = parseBody<Row & ShareNetworkSubnet>(call, 'share_network');
    const subnet = createSubnet(cloud, pick(input, 'neutron_net_id', 'neutron_subnet_id') as ShareNetworkSubnet);
    const row = cloud.tables.shareNetwork.add({ ...cloud.row(project, input), share_network_subnets: [subnet] });
    return json(200, { share_network: render(call, row) });
  },
  [`DELETE ${PATH}/*`]: (call, id) => {
    const { cloud } = call;
    const row = read(call, id);
    const shares = cloud.tables.share.all().filter((share) => share.share_network_id === id);
    if (shares.length) refuse(409, `Can not delete share network ${id}, it has ${shares.length} share(s).`);
    if (row.share_network_subnets.length > 1) refuse(409, `The share network ${id} has more than one subnet attached.`);
    for (const subnet of row.share_network_subnets) stopShareServer(cloud, subnet);
    cloud.tables.shareNetwork.delete(row);
    return ACCEPTED;
  },
  [`POST ${PATH}/*/subnets`]: (call, id) => {
    const subnet = createSubnet(call.cloud, parseBody(call, 'share-network-subnet'));
    read(call, id).share_network_subnets.push(subnet);
    return json(200, { share_network_subnet: subnet });
  },
  [`DELETE ${PATH}/*/subnets/*`]: (call, id, subnetId) => {
    const row = read(call, id);
    const subnet = row.share_network_subnets.find((one) => one.id === subnetId) ?? refuse(404, 'Subnet not found.');
    stopShareServer(call.cloud, subnet);
    row.share_network_subnets = row.share_network_subnets.filter((one) => one !== subnet);
    return ACCEPTED;
  },
};

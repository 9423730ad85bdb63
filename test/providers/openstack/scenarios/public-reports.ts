// Situations from public bug reports of other tools.
import { clusterTag } from '../../../../simulators/openstack/producers.ts';
import { type Exchange, json, type Middleware, type SimReply } from '../../../../simulators/shared/server.ts';
import { A, type Scenario } from '../support/scenario.ts';

const ID = 'team1-demo';
const tags = [clusterTag(A)];
const simulatorOnly = "the lab's time goes to cases in which its own behaviour is the point";

/** Answers the matching requests with `refusal`, for `seconds` after the first of them. */
function refuseFor(seconds: number, fits: (exchange: Exchange) => boolean, refusal: SimReply): Middleware {
  let first: number | undefined;
  return async (exchange, next) => {
    if (!fits(exchange)) return next();
    first ??= Date.now();
    return Date.now() - first < seconds * 1000 ? refusal : next();
  };
}

export const publicReports: Scenario[] = [
  {
    name: "reports: a balancer that a neighbour's controller has taken over stays, with its network",
    simulatorOnly,
    cluster: ID,
    exit: 3,
    async build({ gone, kept }) {
      const ours = await kept.network(`k8s-clusterapi-cluster-${ID}`);
      ours.groups = [await gone.upstreamGroup(ID)];
      await gone.upstreamMachine('demo', 'demo-md-0-x2x4z', ours);
      const { port } = await kept.upstreamMachine('shop', 'shop-md-0-q8r7t', await kept.upstreamSite('team2-shop'));
      await kept.service('kubernetes', 'front', ours, { members: [port], address: false });
      return { says: ['kube_service_kubernetes_web_front'] };
    },
  },
  {
    name: 'reports: a subnet that is refused with 400 while its addresses are freed goes in the same run',
    simulatorOnly,
    surprises: true,
    async build({ gone }) {
      await gone.port('app', await gone.network('review', { tags }), { tags });
      const refusal = json(400, { NeutronError: { type: 'BadRequest', message: 'Bad network request: still in use' } });
      const isDelete = ({ method, url }: Exchange) =>
        method === 'DELETE' && /\/(subnets|networks)\//.test(url.pathname);
      return { during: refuseFor(8, isDelete, refusal) };
    },
  },
  {
    name: 'reports: an emptied container that answers 409 while the replicas lag goes in the same run',
    simulatorOnly,
    surprises: true,
    async build({ gone }) {
      const { id } = await gone.registry(A, ['docker/blobs/0', 'docker/blobs/1']);
      const isDelete = ({ method, url }: Exchange) => method === 'DELETE' && url.pathname.endsWith(id);
      return { during: refuseFor(20, isDelete, { status: 409, body: '<html><h1>Conflict</h1></html>' }) };
    },
  },
  {
    name: 'reports: a neighbour with the same private addresses keeps its balancer and its bound address',
    simulatorOnly,
    async build({ gone, kept }) {
      for (const [builder, name, ownership] of [
        [gone, A, tags],
        [kept, 'legacy', undefined],
      ] as const) {
        const network = await builder.routedNetwork(`${name}-openshift`, {
          tags: ownership,
          subnet: { cidr: '10.251.0.0/24' },
        });
        const fixed_ips = [{ subnet_id: network.subnet.id, ip_address: '10.251.0.10' }];
        const port = await builder.port(`${name}-worker-0-aaaaa-0`, network, { tags: ownership, fixed_ips });
        await builder.service('kubernetes', name, network, { members: [port], vip_address: '10.251.0.20' });
      }
    },
  },
  {
    name: 'reports: a container whose keep tag cannot be read stays, and the rest goes',
    simulatorOnly,
    exit: 1,
    async build({ gone, kept }) {
      await kept.container(`${A}-ignition`, { 'Cloudreap-Keep': 'true' }, ['bootstrap.ign']);
      await gone.serverGroup(`${A}-master`);
      return { fault: refuseFor(Infinity, ({ url }) => url.pathname.includes(`${A}-ignition`), { status: 504 }) };
    },
  },
];

// What each installer and the machine API leave behind.
import { expect } from 'vitest';
import { capoDescription, clusterTag, INSTALLER, machineApiTags } from '../../../../simulators/openstack/producers.ts';
import { csiFields, installerFields } from '../support/cluster-builder.ts';
import { A, B, type Scenario } from '../support/scenario.ts';
import { times } from '../support/session.ts';

export const typical: Scenario = {
  name: 'typical: machines, storage, a registry and a Service, beside a live cluster',
  async build({ gone, kept }) {
    const [cluster] = await Promise.all([
      gone.cluster(A, { masters: 3, workers: 3, trunk: true }),
      kept.cluster(B, { trunk: true }),
    ]);
    const addresses = [await kept.floatingIp(cluster.apiPort), await kept.floatingIp(cluster.ingressPort)];
    kept.claim(addresses, { port_id: null });
    const balancer = await gone.service(A, 'front', cluster.network);
    const volume = await gone.persistentVolume(A);
    await gone.attach(volume, cluster.workers[0].server);
    await gone.snapshot('snapshot-1', volume, csiFields(A));
    await kept.persistentVolume(B);
    await gone.registry(A, await times(30, (index) => `docker/blobs/${index}`));
    await kept.registry(B);
    const share = await gone.persistentShare(A);
    const inherited = [await gone.csiShareSnapshot(share)];
    return { verdicts: { marked: [cluster.network, balancer, volume, share], inherited, borrowed: addresses } };
  },
};

export const installers: Scenario[] = [
  typical,
  {
    name: "ports before servers: with no trunks, each server's port goes first",
    async build({ gone }) {
      const { masters, workers } = await gone.cluster(A);
      return { order: [...masters, ...workers].map(({ port, server }) => [port, server]) };
    },
  },
  {
    name: "untagged workers: ports and trunks have only the machine API's tags",
    async build({ gone }) {
      const { workers } = await gone.cluster(A, { masters: 0, workers: 2, trunk: true, workerTags: machineApiTags(A) });
      return { verdicts: { marked: workers.flatMap(({ parts }) => parts) } };
    },
  },
  {
    name: "untagged workers on the user's network, which loses only the cluster's tag",
    async build({ gone, kept }) {
      const network = await kept.network('shared', { networkTags: ['team=web', `${A}-primaryClusterNetwork`] });
      kept.claim(network, { tags: ['team=web'] });
      await kept.server('db', [await kept.port('db-0', network)]);
      await kept.port('keepalived-vip', network);
      await gone.cluster(A, { network, trunk: true, workerTags: machineApiTags(A) });
      return {
        verdicts: { borrowed: [network] },
        verify({ log }) {
          const onNetwork = log.filter(({ write, url }) => write && /\/(ports|networks)\//.test(url.pathname));
          expect(onNetwork.at(-1).url.pathname, 'the tag goes after the ports').toContain(network.id);
        },
      };
    },
  },
  {
    name: 'an install that died between create and tag',
    async build({ gone, kept }) {
      await gone.image(`${A}-ignition`, { tags: [clusterTag(A)] });
      await gone.serverGroup(`${A}-master`);
      await gone.floatingIp(undefined, { description: `${A}-bootstrap-fip` });
      await gone.securityGroup(`${A}-master`, { description: INSTALLER });
      await gone.upstreamNetwork(`openshift-cluster-api-guests-${A}`);
      await gone.port(`${A}-api-port`, await kept.network('shared'), { description: INSTALLER });
      await kept.floatingIp();
      await kept.securityGroup(`${B}-master`, { description: INSTALLER });
    },
  },
  {
    name: 'Terraform: the bootstrap machine, root volumes, and networks and groups that the user adds',
    async build({ gone, kept }) {
      const network = await gone.clusterNetwork(A);
      const storage = await kept.network('storage');
      const groups = [
        await gone.securityGroup(`${A}-master`, installerFields(A)),
        await kept.securityGroup('monitoring'),
      ];
      const port = await gone.port(`${A}-bootstrap-port`, network, { groups, ...installerFields(A) });
      const server = await gone.server(`${A}-bootstrap`, [port], {
        metadata: { openshiftClusterID: A, Name: `${A}-bootstrap` },
        rootVolume: await gone.volume(`${A}-bootstrap`, { description: INSTALLER, bootable: true }),
        extraNetworks: [storage],
      });
      await gone.floatingIp(port, { description: `${A}-bootstrap-fip`, tags: [clusterTag(A)] });
      await gone.volume(`${A}-master-0`, { description: INSTALLER });
      await gone.container(A, { Openshiftclusterid: A, Name: `${A}-ignition` });
      await kept.image('rhcos-4.12');
      return { verdicts: { borrowed: [groups[1]] }, untouched: server.madePorts };
    },
  },
  {
    name: "the Cluster API installer, and a hand-written MachineSet whose names lack the cluster's id",
    async build({ gone, kept }) {
      const guests = `openshift-cluster-api-guests-${A}`;
      const network = await gone.upstreamNetwork(guests);
      const tags = [clusterTag(A), 'openshiftRole=bootstrap'];
      const groups = [await gone.securityGroup(`${A}-bootstrap`, { tags })];
      const rootVolume = await gone.rootVolume(`${A}-master-0`);
      await gone.machine(A, `${A}-master-0`, network, {
        groups,
        rootVolume,
        ownership: { description: capoDescription(guests) },
      });
      await gone.container(`${A}-ignition`);

      const description = capoDescription(`openshift-machine-api-${A}`);
      const port = await gone.port('gpu-7xk2p-0', network, { description, tags: machineApiTags(A) });
      const server = await gone.server('gpu-7xk2p', [port], {
        tags: machineApiTags(A),
        rootVolume: await gone.rootVolume('gpu-7xk2p'),
      });
      const extra = await gone.volume('gpu-7xk2p-etcd', { description: 'Additional block device for gpu-7xk2p' });
      await gone.attach(extra, server, { delete_on_termination: true });
      await gone.floatingIp(port, { description });
      await kept.serverGroup('gpu-pool');
    },
  },
  {
    name: 'user-provisioned playbooks: untagged trunks, and servers with metadata alone',
    async build({ gone }) {
      const tags = [clusterTag(A)];
      const network = await gone.routedNetwork(`${A}-network`, { tags }, `${A}-external-router`);
      const port = await gone.port(`${A}-master-port-0`, network, { tags });
      await gone.trunk(`${A}-master-trunk-0`, port);
      await gone.server(`${A}-master-0`, [port], { metadata: { openshiftClusterID: A } });
      await gone.port('', network);
    },
  },
  {
    name: 'user-provisioned playbooks: unmarked servers are known by their ports, and the router by what it connects',
    async build({ gone }) {
      const tags = [clusterTag(A)];
      const network = await gone.network(`${A}-network`, { tags });
      const router = await gone.router(`${A}-external-router`);
      await gone.routerInterface(router, network);
      const servers = [
        await gone.server(`${A}-master-0`, [await gone.port(`${A}-master-port-0`, network, { tags })]),
        await gone.server(`${A}-bootstrap`, [await gone.port(`${A}-bootstrap-port`, network, { tags })]),
      ];
      return { verdicts: { inherited: [router, ...servers] }, audit: { before: { [A]: 'running' }, after: {} } };
    },
  },
  {
    name: "user-provisioned playbooks: a router of that name that also connects somebody else's subnet stays",
    simulatorOnly: 'the lab would only be slower',
    async build({ gone, kept }) {
      const router = await kept.router(`${A}-external-router`);
      await gone.routerInterface(router, await gone.network(`${A}-network`, { tags: [clusterTag(A)] }));
      await kept.routerInterface(router, await kept.network('database'));
    },
  },
  {
    name: 'user-provisioned playbooks: a tagged port does not take a server of another name',
    exit: 3,
    simulatorOnly: 'the lab would only be slower',
    async build({ kept }) {
      const port = await kept.port(`${A}-master-port-0`, await kept.network('shared'), { tags: [clusterTag(A)] });
      await kept.server(`${A}-master-1`, [port]);
    },
  },
  {
    name: "dual-stack VIP ports are the user's, and lose the cluster's group, address and tag",
    async build({ gone, kept }) {
      const network = await kept.routedNetwork('dual-stack');
      await kept.subnet('v6', network, { ip_version: 6, cidr: 'fd2e:6f44:5dd8::/64' });
      const own = await kept.securityGroup('vip');
      const master = await gone.securityGroup(`${A}-master`, installerFields(A));
      const port = await kept.port('api', network, {
        groups: [own, master],
        tags: ['team=web', `${A}-dual-stack-vips-port`],
      });
      kept.claim(port, { tags: ['team=web'], security_groups: [own.id] });
      kept.claim(await kept.floatingIp(port), { port_id: null });
      await kept.floatingIp(await kept.port('api-b', network, { tags: [`${B}-dual-stack-vips-port`] }));
      return {
        verdicts: { borrowed: [port] },
        verify({ log }) {
          const undone = log.filter(({ write, url }) => write && /\/(ports|floatingips)\//.test(url.pathname));
          expect(undone.at(-1).url.pathname, 'the tag goes last').toContain(`${port.id}/tags`);
        },
      };
    },
  },
];

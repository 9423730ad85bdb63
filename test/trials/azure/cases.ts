// Cases from public bug reports and from the producers' source. Each is [exit, build], and build may give a further check.
import { randomUUID } from 'node:crypto';
import { capz, COMPUTE, ELSEWHERE, ID, low, NET, owned, ref } from './inventory.ts';
import { type Cases, says, untagged } from './judge.ts';

const POLICY_EXTENSIONS = ['MDE.Linux', 'AzurePolicyforLinux', 'AzureMonitorLinuxAgent'];

export const CASES: Cases = {
  openshift412: [
    0,
    (arm) => {
      arm.openshift(12);
    },
  ],
  openshift412WholeGroup: [
    0,
    (arm) => {
      arm.openshift(12);
      arm.flags = ['--whole-group'];
    },
  ],
  openshift414: [
    0,
    (arm) => {
      arm.openshift(14);
    },
  ],
  openshift417: [
    0,
    (arm) => {
      arm.openshift(17);
    },
  ],
  openshift419: [
    0,
    (arm) => {
      arm.openshift(19);
    },
  ],
  openshift414ExistingNetwork: [0, (arm) => untagged(arm.openshift(14, { existingNetwork: true }).vnet)],
  capzDefault: [
    0,
    (arm) => {
      arm.upstream('gone', 'shop');
    },
  ],
  capzPrivateWithBastionPoolAndPeering: [
    0,
    (arm) => {
      const { group, vnet, workers } = arm.upstream('gone', 'shop'),
        hub = arm.network('kept', arm.group('kept', 'hub'), 'hub', undefined, ['default']);
      const zone = arm.privateZone('gone', group, 'shop.capz.io', capz('shop'));
      arm.record('gone', zone, 'A', 'apiserver', undefined, '10.0.0.100');
      for (const [from, to] of [
        [vnet, hub],
        [hub, vnet],
      ]) {
        arm.peer('gone', from, to);
        arm.link('gone', zone, `${from.name}-link`, capz('shop'), from);
      }
      const address = arm.address('gone', group, 'shop-azure-bastion-pip', capz('shop')),
        bastion = arm.put('gone', group, `${NET}/bastionHosts`, 'shop-azure-bastion', capz('shop', 'Bastion'));
      arm.join(bastion, workers, 'bastionHostIpConfigurations/ip');
      bastion.uses.push(address);
      address.properties.ipConfiguration = { id: `${bastion.id}/bastionHostIpConfigurations/ip` };
      arm.scaleSet('gone', group, 'shop-mp-0', capz('shop', 'node'), workers);
    },
  ],
  // AKS copies its cluster's tags to the group that it manages, and deletes that group with the cluster.
  capzManagedCluster: [
    0,
    (arm) => {
      Object.assign(arm.metadata, { infraID: 'shop', azure: {} });
      const group = arm.group('gone', 'shop', capz('shop', 'common')),
        vnet = arm.network('gone', group, 'shop', capz('shop', 'common'), ['shop']);
      const cluster = arm.put(
        'gone',
        group,
        'Microsoft.ContainerService/managedClusters',
        'shop',
        capz('shop', 'common'),
      );
      const nodes = arm.group('gone', 'MC_shop_shop_eastus', cluster.tags, { managedBy: cluster.id });
      arm.scaleSet('gone', nodes, 'aks-pool0-12345678-vmss', cluster.tags, vnet.properties.subnets[0]);
      arm.balancer('gone', nodes, 'kubernetes', cluster.tags, arm.address('gone', nodes, randomUUID(), cluster.tags));
      cluster.takes = [nodes];
    },
  ],
  // CAPZ supports a group that the user made. Its detached volumes cannot be attributed, and the attached one is
  // only suspected.
  capzExistingGroup: [
    3,
    (arm) => {
      const { attached, detached, snapshot, files } = arm.upstream('gone', 'shop', {
        group: arm.group('kept', 'team-web'),
      });
      arm.keep(detached, snapshot, files);
      attached.fate = 'any';
    },
  ],
  // Two live clusters of one name, from two namespaces, on the company's network: each has its own group and API balancer.
  capzSameNameOnSharedNetwork: [
    3,
    (arm) => {
      const vnet = arm.network('kept', arm.group('kept', 'network'), 'corp', undefined, ['masters', 'workers']);
      for (const team of ['team-a', 'team-b'])
        arm.upstream('kept', 'dev', { group: arm.group('kept', team, capz('dev', 'common')), vnet });
      Object.assign(arm.metadata, { infraID: 'dev', azure: {} });
    },
  ],
  policyExtensionsAndNetworkWatcher: [
    0,
    (arm) => {
      const { nsg } = arm.openshift(17, { extensions: POLICY_EXTENSIONS });
      const watcher = arm.put(
        'kept',
        arm.group('kept', 'NetworkWatcherRG'),
        `${NET}/networkWatchers`,
        'NetworkWatcher_eastus',
      );
      nsg.takes = [
        arm.child('gone', watcher, 'flowLogs', `${nsg.name}-flowlog`, { properties: { targetResourceId: nsg.id } }),
      ];
    },
  ],
  // Defender for Storage puts an untagged Event Grid system topic beside each account. Here it goes at once with its source.
  defenderTopics: [
    0,
    (arm) => {
      const { group, accounts } = arm.openshift(17);
      for (const account of accounts)
        account.takes = [
          arm.put('gone', group, 'Microsoft.EventGrid/systemTopics', `${account.name}-${randomUUID()}`, undefined, {
            source: account.id,
          }),
        ];
    },
  ],
  privateRegistry: [
    0,
    (arm) => {
      const { group, vnet, workers, accounts } = arm.openshift(17),
        zone = arm.privateZone('gone', group, 'privatelink.blob.core.windows.net', owned());
      arm.endpoint('gone', group, 'imageregistrydemox7kw2m8p', owned(), workers, accounts[1]);
      arm.record('gone', zone, 'A', accounts[1].name, undefined, '10.0.128.9');
      arm.link('gone', zone, 'imageregistrydemox7kw2m8p', owned(), vnet);
    },
  ],
  // A storage class with networkEndpointType: privateEndpoint. The driver tags the account, and not the endpoint, zone or link.
  fileCsiPrivateEndpoint: [
    0,
    (arm) => {
      const { group, vnet, workers, files } = arm.openshift(17),
        zone = arm.privateZone('gone', group, 'privatelink.file.core.windows.net');
      const [endpoint] = arm.endpoint('gone', group, `${files.name}-pvtendpoint`, undefined, workers, files);
      endpoint.takes.push(
        arm.record('gone', zone, 'A', files.name, { creator: 'created by private endpoint' }, '10.0.128.9'),
      );
      arm.link('gone', zone, `${vnet.name}-vnetlink`, undefined, vnet);
    },
  ],
  // Velero copies a disk's tags to its backup, so the backup looks like the CSI driver's snapshot.
  veleroBackupInGroup: [
    3,
    (arm) => {
      const { group, detached } = arm.openshift(17);
      arm.keep(
        group,
        arm.put('kept', group, `${COMPUTE}/snapshots`, `${detached.name}-${randomUUID()}`, {
          ...detached.tags,
          'velero.io-backup': 'before-teardown',
          'velero.io-pv': detached.name,
        }),
      );
    },
  ],
  // The 4.17 API record bears no mark, but its target is the DNS label <infra id>, which anybody can now take.
  openshift417GroupAlreadyGone: [
    [0, 3],
    (arm) => {
      const { group, apiRecord } = arm.openshift(17);
      arm.empty(group);
      apiRecord.fate = 'any';
      return (log) =>
        arm.items.has(low(apiRecord.id)) ? says(/api\.demo/)(log).map((fault) => `leaked api.demo, and ${fault}`) : [];
    },
  ],
  // Azure DNS allows about 500 reads in five minutes, and a hub holds many private zones that are nobody's concern here.
  manyUnrelatedPrivateZones: [
    0,
    (arm) => {
      const hub = arm.group('kept', 'hub');
      for (let index = 0; index < 150; index++) arm.privateZone('kept', hub, `zone${index}.corp.example`);
      arm.openshift(19);
      return () => (arm.dnsReads > 500 ? [`${arm.dnsReads} DNS reads`] : []);
    },
  ],
  contributorOnly: [
    0,
    (arm) => {
      arm.openshift(17);
      arm.forbidden = /^DELETE .*roleassignments/;
    },
  ],
  // The custom role in OpenShift's manual has no Microsoft.Authorization/locks/read. Azure enforces locks by itself.
  roleFromOpenShiftManual: [
    0,
    (arm) => {
      arm.openshift(17);
      arm.forbidden = /microsoft\.authorization\/locks/;
    },
  ],
  olderApiVersions: [
    0,
    (arm) => {
      arm.openshift(17);
      arm.newest = { [COMPUTE]: '2023-09-01', [NET]: '2023-09-01', 'Microsoft.Storage': '2023-01-01' };
    },
  ],
  // Azure/azure-cli#24104: the login has roles on the subscription and no right in Graph. The real clouds always have a Graph.
  reportGraphRefused: [
    0,
    (arm) => {
      arm.openshift(17);
      arm.flags = ['--graph-endpoint', '{arm}'];
    },
  ],
  // kubernetes-sigs/cloud-provider-azure#2125: an endpoint in another subscription is connected to a Service's private link service.
  reportPrivateLinkConsumer: [
    3,
    (arm) => {
      const { group, vnet, workers, inner } = arm.openshift(17);
      const nic = arm.nic('kept', group, `pls-front.nic.${randomUUID()}`, undefined, workers);
      const service = arm.put(
        'kept',
        group,
        `${NET}/privateLinkServices`,
        'pls-front',
        { 'k8s-azure-cluster-name': ID, 'k8s-azure-owner-service': 'shop/front' },
        {
          loadBalancerFrontendIpConfigurations: inner.properties.frontendIPConfigurations.map(ref),
          ipConfigurations: [{ properties: { subnet: ref(workers) } }],
          networkInterfaces: [ref(nic)],
          privateEndpointConnections: [
            {
              properties: {
                privateEndpoint: { id: `${ELSEWHERE}/${NET}/privateEndpoints/partner-endpoint` },
                privateLinkServiceConnectionState: { status: 'Approved' },
              },
            },
          ],
        },
      );
      [service.pinned, service.uses, service.takes, nic.properties.privateLinkService] = [
        true,
        [inner, nic],
        [nic],
        ref(service),
      ];
      arm.keep(
        group,
        inner,
        vnet,
        vnet.properties.subnets.flatMap(({ uses }) => uses),
      );
      return says(/partner-endpoint/);
    },
  ],
  // kubernetes-sigs/cluster-api-provider-azure#1218: CAPZ put its tag on the user's group. An untagged cluster runs there, with volumes.
  reportOwnedTagOnUsersGroup: [
    3,
    (arm) => {
      const { group } = arm.upstream('gone', 'shop', { use: false }),
        vnet = arm.network('kept', group, 'legacy-vnet', undefined, ['nodes']);
      arm.volumes('kept', group, arm.machine('kept', group, 'legacy-node-0', { subnet: vnet.properties.subnets[0] }));
      group.fate = 'kept';
    },
  ],
};

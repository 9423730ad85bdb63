// The neighbours of each case in cases.ts: above all, the nearest thing that must stay.
import { capz, COMPUTE, ELSEWHERE, ID, NET, owned, ref } from './inventory.ts';
import { type Case, type Cases, says, untagged } from './judge.ts';

const ACCOUNTS = 'Microsoft.Storage/storageAccounts';
const TOPICS = 'Microsoft.EventGrid/systemTopics';
const FILE_ZONE = 'privatelink.file.core.windows.net';

const releases = [12, 13, 14, 15, 16, 17, 18, 19].flatMap((minor): [string, Case][] => [
  [`4.${minor} on its own network`, [0, (arm) => void arm.openshift(minor)]],
  [`4.${minor} on the user's network`, [0, (arm) => untagged(arm.openshift(minor, { existingNetwork: true }).vnet)]],
]);

/** Two clusters named dev. `layout` gives each one's options, and `picked` the group of the one that goes. */
function namesakes(arm, layout: (team: string, fate: string) => object, picked?: string) {
  const built = ['team-a', 'team-b'].map((team) => {
    const fate = team === picked ? 'gone' : 'kept';
    return arm.upstream(fate, 'dev', { group: arm.group(fate, team, capz('dev', 'common')), ...layout(team, fate) });
  });
  Object.assign(arm.metadata, { infraID: 'dev', azure: {} });
  if (picked) arm.flags = ['--resource-group', picked.toUpperCase()];
  return built;
}

const LAYOUTS = {
  'their own networks': () => () => ({}),
  'networks in groups of their own': (arm) => (team, fate) => ({
    networkGroup: arm.group(fate, `${team}-net`, capz('dev', 'common')),
  }),
  "the user's network": (arm) => {
    const vnet = arm.network('kept', arm.group('kept', 'network'), 'corp', undefined, ['masters', 'workers']);
    return () => ({ vnet });
  },
};

const sameNamed = Object.entries(LAYOUTS).flatMap(([name, layout]): [string, Case][] => [
  [
    `two clusters of one name on ${name} are refused`,
    [3, (arm) => namesakes(arm, layout(arm)) && says(/--resource-group/)],
  ],
  [
    `--resource-group picks one of two on ${name}`,
    [0, (arm) => namesakes(arm, layout(arm), 'team-a') && says(/team-b contains another cluster named dev/)],
  ],
]);

function privateShare(arm, { group, vnet, workers, files }, fate = 'gone', home = group) {
  const zone = arm.privateZone(fate, home, FILE_ZONE);
  const [endpoint] = arm.endpoint('gone', home, `${files.name}-pvtendpoint`, undefined, workers, files);
  endpoint.takes.push(arm.record('gone', zone, 'A', files.name, undefined, '10.0.128.9'));
  return { zone, link: arm.link('gone', zone, `${vnet.name}-vnetlink`, undefined, vnet) };
}

export const VARIANTS: Cases = {
  ...Object.fromEntries([...releases, ...sameNamed]),
  "4.12 takes no name that is merely like the installer's": [
    3,
    (arm) => {
      const { group, accounts } = arm.openshift(12);
      arm.put('kept', group, ACCOUNTS, 'clusterdata1');
      arm.put('kept', group, `${NET}/networkSecurityGroups`, `${ID}-db-nsg`);
      arm.privateZone('kept', group, 'demo.corp.example');
      arm.keep(group, accounts[0]);
      arm.address('kept', arm.group('kept', 'other'), `${ID}-pip-v4`);
    },
  ],
  "an untagged account named like 4.12's is the user's beside a later installer": [
    3,
    (arm) => {
      const { group } = arm.openshift(14);
      arm.keep(group, arm.put('kept', group, ACCOUNTS, 'clusterdata1'));
    },
  ],
  'an API record that points at a newer cluster stays': [
    0,
    (arm) => {
      const { apiRecord } = arm.openshift(17);
      const newer = arm.address(
        'kept',
        arm.group('kept', 'newer', owned('demo-9fz4w')),
        'demo-9fz4w-pip-v4',
        owned('demo-9fz4w'),
        'demo-9fz4w',
      );
      apiRecord.properties.CNAMERecord.cname = newer.properties.dnsSettings.fqdn;
      arm.keep(apiRecord);
    },
  ],
  "a record with the cluster's mark that points at a newer cluster is blocked": [
    3,
    (arm) => {
      const { apiRecord } = arm.openshift(19);
      const newer = arm.address('kept', arm.group('kept', 'newer'), 'newer-pip', owned('demo-9fz4w'), 'demo-9fz4w');
      apiRecord.properties.CNAMERecord.cname = newer.properties.dnsSettings.fqdn;
      arm.keep(apiRecord);
      return says(/demo-9fz4w/);
    },
  ],
  "a picked cluster's zone in another group goes, and an untied one is only named": [
    0,
    (arm) => {
      const [ours, theirs] = namesakes(arm, () => ({}), 'team-a');
      const hub = arm.group('kept', 'hub');
      arm.link('gone', arm.privateZone('gone', hub, 'a.capz.io', capz('dev')), 'dev-link', capz('dev'), ours.vnet);
      arm.link('kept', arm.privateZone('kept', hub, 'b.capz.io', capz('dev')), 'dev-link', capz('dev'), theirs.vnet);
      arm.disk('kept', hub, 'whose-disk', capz('dev'));
      return says(/whose-disk/);
    },
  ],
  'an API record that points out of the subscription stays, and is named': [
    0,
    (arm) => {
      const { apiRecord } = arm.openshift(17);
      apiRecord.properties.CNAMERecord.cname = 'demo-9fz4w.westus.cloudapp.azure.com';
      arm.keep(apiRecord);
      return says(/api\.demo/);
    },
  ],
  "a dangling API record goes, and the user's own alias is named": [
    0,
    (arm) => {
      const { group, open, apiRecord } = arm.openshift(17);
      arm.record('kept', open, 'CNAME', 'api.shop', undefined, apiRecord.properties.CNAMERecord.cname);
      arm.empty(group);
      return says(/api\.shop/);
    },
  ],
  'an API record stays when somebody else has taken the label': [
    0,
    (arm) => {
      const { group, apiRecord } = arm.openshift(17);
      arm.empty(group);
      arm.address('kept', arm.group('kept', 'other'), 'taken', undefined, ID);
      arm.keep(apiRecord);
      return says(/api\.demo/);
    },
  ],
  'two clusters of one name are refused when one has lost its API': [
    3,
    (arm) => {
      const [{ group }] = namesakes(arm, LAYOUTS["the user's network"](arm));
      const api = arm.under(group.id).find(({ name }) => name === 'dev-public-lb');
      arm.remove(api);
    },
  ],
  'one cluster with its network in a second group is no pair': [
    0,
    (arm) => {
      arm.upstream('gone', 'shop', { networkGroup: arm.group('gone', 'shop-net', capz('shop', 'common')) });
    },
  ],
  'a picked group that has gone takes nothing of the namesake': [
    0,
    (arm) => {
      arm.empty(namesakes(arm, () => ({}), 'team-a')[0].group);
    },
  ],
  "volumes in the user's group are named, and the attached one gives exit 3": [
    3,
    (arm) => {
      const { attached, detached, snapshot, files } = arm.upstream('gone', 'shop', {
        group: arm.group('kept', 'team-web'),
      });
      arm.keep(attached, detached, snapshot, files);
      return (log) => [attached, detached, snapshot, files].flatMap(({ name }) => says(new RegExp(name))(log));
    },
  ],
  "a balancer with the cluster's name in front of another machine stays": [
    0,
    (arm) => {
      const group = arm.group('kept', 'team-web');
      const vnet = arm.network('kept', group, 'corp', undefined, ['masters', 'workers']);
      const { workers } = arm.upstream('gone', 'shop', { group, vnet, use: false });
      arm.machine('kept', group, 'till', {
        subnet: workers,
        balancers: [arm.balancer('kept', group, 'shop-internal', undefined, workers)],
      });
    },
  ],
  'an address with no Service tag stays': [
    0,
    (arm) => {
      const { outer } = arm.openshift(17);
      arm.front(
        outer,
        arm.address('kept', arm.group('kept', 'addresses'), 'reserved', { 'k8s-azure-cluster-name': ID }),
      );
    },
  ],
  "Velero's snapshot of a tagged disk stays in another group": [
    0,
    (arm) => {
      arm.openshift(19);
      arm.put('kept', arm.group('kept', 'backups'), `${COMPUTE}/snapshots`, 'nightly', {
        ...owned(),
        'velero.io-backup': 'nightly',
      });
    },
  ],
  "the file driver's parts go one by one when the group stays": [
    3,
    (arm) => {
      const cluster = arm.openshift(12);
      privateShare(arm, cluster);
      arm.keep(cluster.group, arm.put('kept', cluster.group, 'Microsoft.Sql/servers', 'orders'));
    },
  ],
  "the file driver's zone stays while it holds somebody's record": [
    3,
    (arm) => {
      const cluster = arm.openshift(17);
      const { zone } = privateShare(arm, cluster, 'kept');
      arm.record('kept', zone, 'A', 'payroll', undefined, '10.9.0.4');
      arm.keep(cluster.group);
    },
  ],
  "beside the user's network the file driver's endpoint goes, and its zone is named": [
    0,
    (arm) => {
      const cluster = arm.openshift(17, { existingNetwork: true });
      const home = [...arm.items.values()].find(({ name }) => name === 'network');
      arm.keep(privateShare(arm, cluster, 'kept', home).link);
      return says(/privatelink\.file/);
    },
  ],
  "a topic goes before its source or after it, and another's stays": [
    3,
    (arm) => {
      const { group, accounts } = arm.openshift(17);
      const theirs = arm.put('kept', group, ACCOUNTS, 'payroll');
      arm.put('gone', group, TOPICS, 'ours', undefined, { source: accounts[0].id });
      arm.put('gone', group, TOPICS, 'left-over', undefined, { source: `${accounts[0].id}old` });
      arm.put('kept', group, TOPICS, 'theirs', undefined, { source: theirs.id });
      arm.keep(group);
    },
  ],
  'a service association link holds the network, and is named': [
    3,
    (arm) => {
      const { group, vnet, workers } = arm.openshift(17);
      const properties = { linkedResourceType: 'Microsoft.Web/serverfarms' };
      workers.properties.serviceAssociationLinks = [
        { id: `${workers.id}/serviceAssociationLinks/AppServiceLink`, properties },
      ];
      workers.pinned = true;
      arm.keep(
        group,
        vnet,
        vnet.properties.subnets.flatMap(({ uses }) => uses),
      );
      return says(/AppServiceLink.*serverfarms/);
    },
  ],
  "a partner's endpoint holds an account, unless it was rejected": [
    3,
    (arm) => {
      const { group, accounts } = arm.openshift(17);
      for (const [index, status] of ['Rejected', 'Approved'].entries()) {
        const privateEndpoint = { id: `${ELSEWHERE}/${NET}/privateEndpoints/partner-${index}` };
        accounts[index].properties.privateEndpointConnections = [
          { properties: { privateEndpoint, privateLinkServiceConnectionState: { status } } },
        ];
      }
      arm.keep(group, accounts[1]);
      return says(/partner-1/);
    },
  ],
  'an endpoint that was approved by hand holds the account': [
    3,
    (arm) => {
      const { group, accounts } = arm.openshift(17);
      const other = arm.group('kept', 'other');
      const [subnet] = arm.network('kept', other, 'corp', undefined, ['default']).properties.subnets;
      arm.put('kept', other, `${NET}/privateEndpoints`, 'reader', undefined, {
        subnet: ref(subnet),
        manualPrivateLinkServiceConnections: [{ properties: { privateLinkServiceId: accounts[0].id } }],
      });
      arm.keep(group, accounts[0]);
      return says(/reader/);
    },
  ],
  'the usual login is warned twice': [
    0,
    (arm) => {
      arm.openshift(19);
      Object.assign(arm, { forbidden: /microsoft\.authorization\/locks/, flags: ['--graph-endpoint', '{arm}'] });
      return (log) =>
        [/not allowed to read locks/, /not allowed to read Microsoft Graph/].flatMap((words) => says(words)(log));
    },
  ],
  "among many linked zones, the cluster's link and record are found": [
    0,
    (arm) => {
      const hub = arm.group('kept', 'hub');
      const network = arm.network('kept', hub, 'hub', undefined, ['default']);
      const zones = Array.from({ length: 150 }, (_, index) =>
        arm.privateZone('kept', hub, `zone${index}.corp.example`),
      );
      for (const zone of zones) arm.link('kept', zone, 'hub', undefined, network);
      arm.link('gone', zones[99], 'spoke', undefined, arm.openshift(19).vnet);
      arm.record('gone', arm.privateZone('kept', hub, 'example.com'), 'A', '*.apps.demo', owned(), '10.0.0.7');
      return () => (arm.dnsReads > 250 ? [`${arm.dnsReads} DNS reads`] : []);
    },
  ],
};

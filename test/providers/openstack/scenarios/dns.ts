// The records that external-dns, Neutron and people put in Designate.
import { expect } from 'vitest';
import { installerFields } from '../support/cluster-builder.ts';
import { A, B, type Scenario } from '../support/scenario.ts';
import { times } from '../support/session.ts';

const SLOWER = 'the lab would only be slower';
const ELSEWHERE = '203.0.113.9';

export const dns: Scenario[] = [
  {
    name: "dns: external-dns's records go before their load balancer, and the zone and the neighbours' records stay",
    async build({ gone, kept, elsewhere }) {
      const zone = await kept.zone();
      const balancer = await gone.service(A, 'front', await gone.clusterNetwork(A));
      const [record, owner] = await gone.externalDns(zone, 'shop', balancer.floatingIp.floating_ip_address, A);
      const dangling = await gone.externalDns(zone, 'old', ELSEWHERE, A);
      await gone.ownerRecord(zone, 'old', A);
      await gone.record(zone, 'www', 'CNAME', [record.name]);
      await gone.ownerRecord(zone, 'cname-www', A);
      await gone.ownerRecord(zone, 'a-deleted-long-ago', A);
      await kept.record(zone, 'old', 'MX', ['10 mail.example.org.']);
      await kept.record(zone, 'old', 'AAAA', ['2001:db8::1']);
      for (const [index, other] of [B, `${A}-2`, A.toUpperCase(), 'default'].entries())
        await kept.externalDns(zone, `theirs-${index}`, ELSEWHERE, other);
      const marked = await kept.record(zone, 'archive', 'A', [ELSEWHERE], { description: 'Ours, cloudreap-keep.' });
      await gone.ownerRecord(zone, 'a-archive', A);
      const other = await elsewhere();
      await other.externalDns(await other.zone(), 'shop', ELSEWHERE, A);
      return {
        order: [
          [record, owner],
          [owner, balancer],
        ],
        verdicts: { inherited: [record, owner], marked: [dangling[1]], kept: [marked], borrowed: [zone] },
        audit: { before: { [A]: 'remains' }, after: {} },
      };
    },
  },
  {
    name: "dns: Neutron's records go with their floating IP or port, and one that points at the cluster is named",
    async build({ gone, kept }) {
      const zone = await kept.zone();
      const network = await gone.routedNetwork(`${A}-openshift`, { ...installerFields(A), dns_domain: zone.name });
      const direct = await gone.network(`${A}-direct`, {
        ...installerFields(A),
        subnet: { dns_publish_fixed_ip: true },
      });
      const named = (dns_name: string) => ({ dns_name, dns_domain: zone.name });
      const address = await gone.floatingIp(undefined, { ...installerFields(A), ...named('api') });
      const port = await gone.port(`${A}-ingress-port`, network, { ...installerFields(A), ...named('apps') });
      const borrowed = kept.claim(await kept.floatingIp(port), { port_id: null });
      await kept.floatingIp(undefined, { ...installerFields(B), ...named('theirs') });
      await gone.port(`${A}-storage-port`, direct, { ...installerFields(A), ...named('storage') });
      const apiPort = await gone.port(`${A}-api-port`, network, installerFields(A));
      kept.claim(await kept.floatingIp(apiPort, named('users-own')), { port_id: null });
      await kept.published(zone, 'users-own');
      const records = await Promise.all(['api', 'apps', 'storage'].map((name) => gone.published(zone, name)));
      const suspected = [
        await kept.record(zone, 'by-hand', 'A', [address.floating_ip_address]),
        await kept.record(zone, 'inside', 'A', [port.fixed_ips[0].ip_address]),
      ];
      const partly = await kept.record(zone, 'partly', 'A', [address.floating_ip_address, ELSEWHERE]);
      const users = await kept.record(zone, 'users-address', 'A', [borrowed.floating_ip_address]);
      return {
        verdicts: { inherited: records, suspected },
        untouched: records,
        tells: suspected.map(({ name }) => name),
        verify: ({ output }) => expect([partly, users].filter(({ name }) => output.includes(name))).toEqual([]),
      };
    },
  },
  {
    name: 'dns: a record that Neutron fails to withdraw is deleted all the same',
    simulatorOnly: "the lab's Neutron does not fail",
    async build({ gone, kept, sim }) {
      const zone = await kept.zone();
      await gone.floatingIp(undefined, { ...installerFields(A), dns_name: 'api', dns_domain: zone.name });
      sim.stick(await gone.published(zone, 'api'), 'hangs');
    },
  },
  {
    name: 'dns: a record stays if the cluster that took over its owner id now receives its traffic',
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      const zone = await kept.zone();
      await gone.clusterNetwork(A);
      const { floatingIp } = await kept.service(B, 'front', await kept.clusterNetwork(B));
      return { verdicts: { suspected: await kept.externalDns(zone, 'shop', floatingIp.floating_ip_address, A) } };
    },
  },
  ...[false, true].map(
    (isAlias): Scenario => ({
      name: `dns: the owner id default ${isAlias ? 'counts as an alias, but not for a neighbour' : 'proves nothing'}`,
      simulatorOnly: SLOWER,
      flags: isAlias ? ['--alias', 'default'] : [],
      async build({ gone, kept }) {
        const zone = await kept.zone();
        const fate = isAlias ? gone : kept;
        const ours = await gone.service(A, 'front', await gone.clusterNetwork(A));
        const theirs = await kept.service(B, 'front', await kept.clusterNetwork(B));
        const records = await fate.externalDns(zone, 'shop', ours.floatingIp.floating_ip_address, 'default');
        await fate.externalDns(zone, 'old', ELSEWHERE, 'default');
        await kept.externalDns(zone, 'theirs', theirs.floatingIp.floating_ip_address, 'default');
        return { verdicts: { [isAlias ? 'inherited' : 'suspected']: records } };
      },
    }),
  ),
  {
    name: "dns: a name that is no cluster's id proves nothing, and a whole Cluster API id does",
    simulatorOnly: SLOWER,
    cluster: 'team1-demo',
    async build({ gone, kept }) {
      const zone = await kept.zone();
      await gone.upstreamSite('team1-demo');
      await gone.externalDns(zone, 'shop', ELSEWHERE, 'team1-demo');
      await kept.externalDns(zone, 'other', ELSEWHERE, 'demo');
    },
  },
  {
    name: "dns: a TXT record with a prefix counts only if it leads to the cluster, and one with the user's text never",
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      const zone = await kept.zone();
      const { floatingIp } = await gone.service(A, 'front', await gone.clusterNetwork(A));
      await gone.externalDns(zone, 'shop', floatingIp.floating_ip_address, A, 'extdns-');
      const suspected = [
        ...(await kept.externalDns(zone, 'old', ELSEWHERE, A, 'extdns-')),
        await kept.record(zone, 'mail', 'A', [ELSEWHERE]),
        await kept.ownerRecord(zone, 'mail', A, ['"v=spf1 -all"']),
      ];
      return { verdicts: { suspected } };
    },
  },
  {
    name: "dns: a TXT record whose name only looks like a typed one does not claim the user's record",
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      const zone = await kept.zone();
      await gone.clusterNetwork(A);
      await kept.record(zone, 'a-team', 'A', [ELSEWHERE]);
      const suspected = [
        await kept.record(zone, 'shop', 'TXT', ['"v=spf1 -all"']),
        await kept.ownerRecord(zone, 'txt-shop', A),
        await kept.record(zone, 'team', 'A', [ELSEWHERE]),
        await kept.ownerRecord(zone, 'a-team', A),
      ];
      return { verdicts: { suspected } };
    },
  },
  {
    name: 'dns: records alone make no cluster, so a sweep leaves those of a cluster that runs elsewhere',
    simulatorOnly: SLOWER,
    swept: true,
    async build({ gone, kept }) {
      const zone = await kept.zone();
      await gone.clusterNetwork(A);
      await gone.externalDns(zone, 'shop', ELSEWHERE, A);
      await kept.externalDns(zone, 'theirs', ELSEWHERE, B);
    },
  },
  {
    name: 'dns: a record stays that is pointed at a neighbour after the scan',
    simulatorOnly: 'the change has to come between two requests',
    surprises: true,
    runsOnce: true,
    async build({ gone, kept, sim }) {
      const zone = await kept.zone();
      const port = await kept.port('theirs', await kept.network('shared'), installerFields(B));
      const [record, owner] = await gone.externalDns(zone, 'shop', ELSEWHERE, A);
      const records = [port.fixed_ips[0].ip_address];
      return {
        during({ url }, next) {
          if (!url.pathname.endsWith(record.id)) return next();
          sim.tables.recordSet.get(record.id).records = records;
          kept.claim(record, { records });
          kept.claim(owner);
          return next();
        },
      };
    },
  },
  {
    name: 'dns: more records than a page holds',
    settings: { maxPage: 4 },
    async build({ gone, kept }) {
      const zone = await kept.zone();
      await times(9, (index) => (index % 2 ? kept : gone).externalDns(zone, `r${index}`, ELSEWHERE, index % 2 ? B : A));
    },
  },
  {
    name: 'dns: a zone goes only if it is included, with its records and after its subzone',
    runsOnce: true,
    async build({ gone, kept }) {
      const [zone, subzone] = [await gone.zone(), await gone.zone('apps.')];
      await gone.externalDns(zone, 'shop', ELSEWHERE, A);
      await kept.zone('neighbour-');
      return { flags: ['--include', zone.id, '--include', subzone.id], order: [[subzone, zone]] };
    },
  },
  {
    name: "dns: an included zone is blocked by a record that is not the cluster's",
    simulatorOnly: SLOWER,
    exit: 3,
    async build({ kept }) {
      const zone = await kept.zone();
      return { flags: ['--include', zone.id], says: [(await kept.record(zone, 'mail', 'A', [ELSEWHERE])).name] };
    },
  },
];

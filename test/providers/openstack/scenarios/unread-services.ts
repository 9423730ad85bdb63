// The services that a login may well be refused, or that a cloud may lack.
import { expect } from 'vitest';
import type { Service } from '../../../../simulators/openstack/index.ts';
import { clusterTag } from '../../../../simulators/openstack/producers.ts';
import { installerFields } from '../support/cluster-builder.ts';
import { A, type Scenario } from '../support/scenario.ts';
import { failing } from './faults.ts';

const SLOWER = 'one refused login is enough for the lab';

const LISTINGS: [scope: string, Service, path: RegExp][] = [
  ['dns-zone', 'dns', /zones$/],
  ['stack', 'orchestration', /stacks$/],
  ['application-credential', 'identity', /credentials$/],
  ['key-pair', 'compute', /keypairs$/],
  ['share-network', 'shared-file-system', /share-networks/],
  ['volume-group', 'block-storage', /\/groups/],
  ['vpn-service', 'network', /vpn/],
];
const taggedNetwork = (name?: string) => ({
  type: 'OS::Neutron::Net',
  properties: { ...(name && { name }), tags: [clusterTag(A)] },
});

export const unreadServices: Scenario[] = [
  ...LISTINGS.flatMap(([scope, service, path]): Scenario[] => [
    {
      name: `unread services: a login that may not list ${scope} gets a warning`,
      simulatorOnly: SLOWER,
      async build({ gone }) {
        await gone.securityGroup(`${A}-controlplane`, installerFields(A));
        await gone.persistentVolume(A);
        const words = [`Warning: This login cannot list ${scope}`];
        return { during: failing(service, 403, path), says: words, tells: words };
      },
    },
    {
      name: `unread services: a listing of ${scope} that breaks is a failure`,
      simulatorOnly: SLOWER,
      exit: 1,
      surprises: true,
      async build({ delayed }) {
        await delayed.clusterNetwork(A);
        return {
          fault: failing(service, 500, path),
          verify: ({ report }) => expect(report.gaps.map((gap) => gap.scope)).toContain(scope),
        };
      },
    },
  ]),
  {
    name: 'unread services: access rules that leave out Designate and Heat give a warning',
    simulatorOnly: SLOWER,
    async build({ gone }) {
      await gone.clusterNetwork(A);
      const [dns, heat] = [failing('dns', 401), failing('orchestration', 401)];
      return {
        during: (exchange, next) => dns(exchange, () => heat(exchange, next)),
        tells: ['--skip dns', '--skip orchestration'],
      };
    },
  },
  {
    name: 'unread services: a login that Heat refuses is blocked where a name shows that there is a stack',
    simulatorOnly: SLOWER,
    exit: 3,
    async build({ gone, kept }) {
      await gone.securityGroup(`${A}-master`, installerFields(A));
      await kept.stack('platform', { net: taggedNetwork() });
      return { during: failing('orchestration', 403), says: ['may be part of a stack', '--skip orchestration'] };
    },
  },
  {
    name: 'unread services: while Heat fails, whatever may be part of a stack waits',
    simulatorOnly: SLOWER,
    exit: 1,
    async build({ held }) {
      await held.stack('platform', { net: taggedNetwork(`${A}-openshift`) });
      return { fault: failing('orchestration'), says: ['--skip orchestration'] };
    },
  },
  {
    name: "unread services: a neighbour's stack that Heat cannot load gives a warning",
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      await gone.clusterNetwork(A);
      await kept.stack('broken', { net: { type: 'OS::Neutron::Net' } });
      return { during: failing('orchestration', 400, /resources$/), tells: ['the stack broken cannot be read'] };
    },
  },
  {
    name: 'unread services: while Designate fails, a floating IP is not released',
    simulatorOnly: SLOWER,
    exit: 1,
    async build({ gone, held }) {
      await gone.securityGroup(`${A}-master`, installerFields(A));
      await held.floatingIp(undefined, installerFields(A));
      return { fault: failing('dns'), says: ['--skip dns'] };
    },
  },
  {
    name: "unread services: a login that may not list groups fails on the cluster's volume that is in one",
    simulatorOnly: SLOWER,
    exit: 1,
    dryExit: 0,
    surprises: true,
    async build({ held }) {
      const group = await held.volumeGroup('etcd');
      await held.persistentVolume(A, group.member);
      return { fault: failing('block-storage', 403, /\/groups/), tells: [`it is in the group ${group.id}`] };
    },
  },
  {
    name: 'unread services: a cloud without Designate, Heat and VPNs is no failure and no warning',
    settings: { without: ['dns', 'orchestration'], withoutExtensions: ['vpnaas'] },
    async build({ gone }) {
      await gone.clusterNetwork(A);
      return {
        verify({ report, log }) {
          expect([report.gaps, report.notes.filter((note) => note.includes('cannot list'))]).toEqual([[], []]);
          expect(log.filter(({ url }) => /extensions|vpn/.test(url.pathname))).toHaveLength(1);
        },
      };
    },
  },
];

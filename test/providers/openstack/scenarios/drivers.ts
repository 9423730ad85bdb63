// These scenarios depend on Neutron's driver, above all for the order in which a machine with a trunk is deleted.
import { expect } from 'vitest';
import { type Exchange, json } from '../../../../simulators/shared/server.ts';
import type { Item } from '../support/inventory.ts';
import { A, B, type Scenario } from '../support/scenario.ts';

const inTurn = (...parts: Item[]) => parts.slice(1).map((part, index): [Item, Item] => [parts[index], part]);
const refusedTrunks = (log: Exchange[]) =>
  log.filter(({ status, url }) => status === 409 && url.pathname.includes('/trunks/'));

export const drivers: Scenario[] = [
  {
    name: 'ports before servers on OVN: each machine goes trunk, port, server',
    driver: 'ovn',
    async build({ gone }) {
      const network = await gone.clusterNetwork(A);
      const subports = [await gone.port('pod', network)];
      const { masters, workers } = await gone.cluster(A, { network, trunk: true, subportsFor: () => subports });
      return {
        order: [
          ...[...masters, ...workers].flatMap(({ trunk, port, server }) => inTurn(trunk, port, server)),
          [workers[0].trunk, subports[0]],
        ],
        verify: ({ log }) => expect(refusedTrunks(log)).toEqual([]),
      };
    },
  },
  {
    name: 'OVN refuses a group while another that names it is being deleted, and takes it the next time',
    driver: 'ovn',
    simulatorOnly: 'on the lab it is a rare race',
    surprises: true,
    async build({ gone }) {
      const { masterGroup } = await gone.cluster(A, { masters: 0, workers: 0 });
      let tries = 0;
      return {
        during: async ({ method, url }, next) =>
          method === 'DELETE' && url.pathname.endsWith(masterGroup.id) && tries++ === 0
            ? json(409, { NeutronError: { type: 'SecurityGroupInUse', message: 'Cannot find Port_Group' } })
            : next(),
        verify: () => expect(tries).toBe(2),
      };
    },
  },
  {
    name: 'TrunkInUse on Open vSwitch: each trunked machine goes server, trunk, port',
    driver: 'ovs',
    async build({ gone, kept }) {
      const network = await gone.clusterNetwork(A);
      const subports = [await gone.port('pod', network)];
      const [{ masters, workers }] = await Promise.all([
        gone.cluster(A, { network, trunk: true, subportsFor: () => subports }),
        kept.cluster(B, { masters: 0, trunk: true }),
      ]);
      return {
        order: [...masters, ...workers].flatMap(({ trunk, port, server }) => inTurn(server, trunk, port)),
        verify: ({ log }) => expect(refusedTrunks(log), 'only a refusal shows the driver').not.toEqual([]),
      };
    },
  },
  {
    name: 'TrunkInUse on Open vSwitch: killed after every other write, and started again',
    driver: 'ovs',
    cluster: 'team1-demo',
    killEvery: 2,
    async build({ gone }) {
      const network = await gone.upstreamSite('team1-demo');
      await gone.upstreamMachine('demo', 'demo-md-0-b2c4d', network, { trunk: true });
    },
  },
];

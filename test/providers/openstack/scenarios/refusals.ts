// These clouds refuse a step permanently, but a weaker step still lets the rest be deleted.
import { expect } from 'vitest';
import { capoDescription } from '../../../../simulators/openstack/producers.ts';
import { type Exchange, json, type Middleware } from '../../../../simulators/shared/server.ts';
import { show } from '../support/inventory.ts';
import type { Expectations, Scenario, Stage } from '../support/scenario.ts';

const ID = 'team1-demo';
const LONG_ID = 'platform-staging-payments-integration-tests-demo';

/** The lab's Neutron refuses neither request, so an injected fault does it there. */
const refusing =
  (status: number, type: string, message: string, applies: (exchange: Exchange) => boolean): Middleware =>
  async (exchange, next) =>
    exchange.service === 'network' && applies(exchange) ? json(status, { NeutronError: { type, message } }) : next();

const longTags = refusing(
  400,
  'InvalidInput',
  'Invalid input for operation: exceeds maximum length of 60.',
  ({ method, url }) => method === 'PUT' && decodeURIComponent(url.pathname.split('/tags/')[1] ?? '').length > 60,
);

const releases = refusing(
  403,
  'PolicyNotAuthorized',
  'rule:delete_floatingip is disallowed by policy',
  ({ method, url }) => method === 'DELETE' && url.pathname.includes('/floatingips/'),
);

/** The Service's group is known only through the port, which has to be deleted first, so the group must be tagged. */
async function buildGroupKnownByPort({ gone }: Stage) {
  const network = await gone.upstreamSite(LONG_ID);
  const groups = [...network.groups, await gone.serviceSecurityGroup('kubernetes', 'front')];
  await gone.upstreamPort(LONG_ID, 'payments-md-0-x2x4z-0', network, { groups });
  return { network, groups };
}

async function boundAddress({ gone, held, session }: Stage) {
  const network = await gone.upstreamSite(ID);
  const port = await gone.upstreamPort(ID, 'demo-control-plane-x2x4z-0', network);
  const address = await held.floatingIp(port, { description: capoDescription(ID) });
  const expectations: Expectations = {
    tells: [address.floating_ip_address],
    async verify({ output }) {
      expect(output).not.toMatch(/again may help/i);
      expect((await show(session, 'floatingIp', address.id)).port_id).toBeNull();
    },
  };
  return { network, expectations };
}

export const refusals: Scenario[] = [
  {
    name: 'refusals: an ownership tag that is too long for a tag goes elsewhere',
    cluster: LONG_ID,
    surprises: true,
    async build(stage) {
      await buildGroupKnownByPort(stage);
      return { fault: longTags };
    },
  },
  {
    name: 'refusals: with tags of 60 characters, a whole cluster with a long id goes',
    cluster: LONG_ID,
    surprises: true,
    settings: { maxTagLength: 60 },
    async build(stage) {
      const { network, groups } = await buildGroupKnownByPort(stage);
      await stage.gone.upstreamMachine('demo', 'demo-md-0-b2c4d', network, { groups, trunk: true });
      await stage.gone.service('kubernetes', 'front', network);
    },
  },
  {
    name: 'refusals: an address that may not be released is unbound, and the rest goes',
    cluster: ID,
    exit: 1,
    dryExit: 0,
    surprises: true,
    build: async (stage) => ({ ...(await boundAddress(stage)).expectations, fault: releases }),
  },
  {
    name: "refusals: a nameless Service's address that may not be released is still known later",
    cluster: ID,
    exit: 1,
    dryExit: 0,
    surprises: true,
    settings: { membersReleaseAddresses: false },
    async build(stage) {
      const { network, expectations } = await boundAddress(stage);
      stage.held.claim((await stage.gone.service('kubernetes', 'front', network)).floatingIp);
      return { ...expectations, recover: () => (stage.sim.settings.membersReleaseAddresses = true) };
    },
  },
];

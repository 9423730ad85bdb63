// Heat stacks, whose parts are deleted only through the stack.
import { expect } from 'vitest';
import { clusterTag } from '../../../../simulators/openstack/producers.ts';
import type { Fields } from '../support/builder.ts';
import { installerFields } from '../support/cluster-builder.ts';
import type { Item } from '../support/inventory.ts';
import { templateOf } from '../support/optional-service-builder.ts';
import { A, B, type Scenario } from '../support/scenario.ts';

const SLOWER = 'the lab would only be slower';
const tags = [clusterTag(A)];
const ref = (name: string) => ({ get_resource: name });
const listParts = (stack: Item): Item[] => Object.values(stack.parts);

const net = (more?: Fields, properties: Fields = {}) => ({ type: 'OS::Neutron::Net', properties, ...more });
const volume = (more?: Fields, metadata: Fields = {}) => ({
  type: 'OS::Cinder::Volume',
  properties: { size: 1, metadata },
  ...more,
});
const subnet = { type: 'OS::Neutron::Subnet', properties: { network_id: ref('net'), cidr: '10.251.0.0/24' } };

const routedNetwork = (publicNetwork: string) => ({
  net: net(),
  subnet,
  router: { type: 'OS::Neutron::Router', properties: { external_gateway_info: { network: publicNetwork } } },
  interface: { type: 'OS::Neutron::RouterInterface', properties: { router: ref('router'), subnet: ref('subnet') } },
});

/** A stack that must stay whole, and whose reason the plan must give. */
const blockedBy = (what: string, words: string, resources: Fields, options: Fields = { tags }): Scenario => ({
  name: `stacks: one is blocked by ${what}`,
  simulatorOnly: SLOWER,
  exit: 3,
  async build({ gone, kept }) {
    await gone.securityGroup(`${A}-master`, installerFields(A));
    await kept.stack('platform', { net: net({}, { tags }), ...resources }, options);
    return { says: [words] };
  },
});

export const stacks: Scenario[] = [
  {
    name: "stacks: the cluster's goes whole through Heat, after what uses it, and a neighbour's stays",
    async build({ gone, kept, elsewhere }) {
      const { image, flavor, publicNetwork } = gone.fixtures;
      const node = templateOf(
        {
          port: { type: 'OS::Neutron::Port', properties: { network_id: { get_param: 'network' } } },
          server: { type: 'OS::Nova::Server', properties: { image, flavor, networks: [{ port: ref('port') }] } },
        },
        { network: { type: 'string' } },
      );
      const resource_def = { type: 'node.yaml', properties: { network: ref('net') } };
      const resources = {
        ...routedNetwork(publicNetwork),
        data: volume(),
        password: { type: 'OS::Heat::RandomString' },
        nodes: { type: 'OS::Heat::ResourceGroup', depends_on: 'subnet', properties: { count: 2, resource_def } },
      };
      const stack = await gone.stack('platform', resources, { tags, files: { 'node.yaml': node } });
      const late = await gone.port(`${A}-api-port`, stack.parts.net, installerFields(A));
      await kept.stack('theirs', { net: net(), data: volume() }, { tags: [clusterTag(B)] });
      await kept.stack('users', { net: net() });
      await (await elsewhere()).stack('platform', { net: net() }, { tags });
      return {
        order: [[late, stack]],
        verdicts: { marked: [stack], inherited: [stack.parts.server, stack.parts.data] },
        verify({ log }) {
          const changed = log.filter(({ write }) => write).map(({ url }) => url.pathname.split('/').at(-1));
          expect(changed).toEqual([late.id, stack.id]);
          expect(
            log.filter(({ url }) => url.pathname.endsWith('/resources')),
            'each is read once',
          ).toHaveLength(3);
        },
      };
    },
  },
  {
    name: "stacks: an untagged one goes if all of its parts are the cluster's, and blocks them if one is not",
    exit: 3,
    async build({ gone, kept }) {
      const whole = await gone.stack('network', { net: net({}, { tags }), subnet });
      const mixed = await kept.stack('mixed', { net: net({}, { tags }), database: volume() });
      return {
        untouched: listParts(whole),
        verdicts: { inherited: [whole], suspected: [mixed] },
        says: ['Stack mixed', `--include ${mixed.id}`],
      };
    },
  },
  {
    name: "stacks: what a template retains or only refers to stays, and so does what is on the user's network",
    async build({ gone, kept }) {
      const network = await kept.network('shared');
      await kept.port('users', network);
      const inner = templateOf({ archive: volume({ deletion_policy: 'Retain' }), scratch: volume() });
      const resources = { shared: net({ external_id: network.id }), inner: { type: 'inner.yaml' } };
      const stack = await gone.stack('platform', resources, { tags, files: { 'inner.yaml': inner } });
      kept.claim([network, stack.parts.archive]);
    },
  },
  {
    name: 'stacks: an included one takes its untagged parts along',
    simulatorOnly: SLOWER,
    runsOnce: true,
    async build({ gone }) {
      const stack = await gone.stack('mixed', { first: volume(), net: net({}, { tags }), second: volume() });
      return { flags: ['--include', stack.id], untouched: listParts(stack) };
    },
  },
  {
    name: "stacks: the user's stays when the cluster only borrows its network",
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      const stack = await kept.stack('network', { net: net(), subnet });
      await gone.machine(A, `${A}-master-0`, stack.parts.net);
    },
  },
  {
    name: "stacks: one goes although its router and address lead to the cluster's resources outside it",
    simulatorOnly: SLOWER,
    async build({ gone }) {
      const { publicNetwork } = gone.fixtures;
      const address = { type: 'OS::Neutron::FloatingIP', properties: { floating_network_id: publicNetwork } };
      const { parts } = await gone.stack('platform', { ...routedNetwork(publicNetwork), address }, { tags });
      const { port } = await gone.machine(A, `${A}-master-0`, parts.net);
      await gone.session.call('network', 'PUT', `/floatingips/${parts.address.id}`, {
        floatingip: { port_id: port.id },
      });
      await gone.routerInterface(parts.router, await gone.network(`${A}-storage`, installerFields(A)));
    },
  },
  blockedBy('a part with a keep tag', 'cloudreap-keep', { data: volume({}, { 'cloudreap-keep': 'true' }) }),
  blockedBy("another cluster's part", B, { theirs: net({}, { tags: [clusterTag(B)] }) }),
  blockedBy('a retained part of the cluster', 'Retain', { more: net({ deletion_policy: 'Retain' }, { tags }) }),
  blockedBy('a part that cloudreap cannot check', 'OS::Trove::Instance', { db: { type: 'OS::Trove::Instance' } }),
  blockedBy(
    'a deletion policy that is computed',
    'is computed',
    { data: volume({ deletion_policy: { get_param: 'policy' } }) },
    { tags, parameters: { policy: 'Retain' } },
  ),
  {
    ...blockedBy('data that is kept', 'holds data', { data: volume() }),
    name: 'stacks: --keep-data blocks one with a volume',
    flags: ['--keep-data'],
  },
  { ...blockedBy('a skipped part', 'cannot check', { data: volume() }), flags: ['--skip', 'cinder'] },
  {
    name: 'stacks: a keep tag on one keeps its parts, and blocks nothing',
    simulatorOnly: SLOWER,
    async build({ kept }) {
      const stack = await kept.stack(
        'platform',
        { net: net({}, { tags }), data: volume() },
        { tags: [...tags, 'cloudreap-keep'] },
      );
      return { verdicts: { kept: [stack, ...listParts(stack)] } };
    },
  },
  {
    name: 'stacks: one stays whose part gets a keep tag after the scan',
    simulatorOnly: 'the change has to come between two requests',
    surprises: true,
    runsOnce: true,
    exit: 3,
    dryExit: 0,
    async build({ gone, either, kept, sim }) {
      const stack = await either.stack('platform', { net: net(), subnet, data: volume() }, { tags });
      await gone.port(`${A}-api-port`, stack.parts.net, installerFields(A));
      const metadata = { 'cloudreap-keep': 'true' };
      return {
        during({ method }, next) {
          if (method !== 'DELETE') return next();
          sim.tables.volume.get(stack.parts.data.id).metadata = metadata;
          kept.claim([stack, stack.parts.net]);
          kept.claim(stack.parts.data, { metadata });
          return next();
        },
      };
    },
  },
  {
    name: "stacks: a failed deletion gives Heat's reason, and no part is deleted directly",
    simulatorOnly: "the lab's Heat does not fail",
    exit: 1,
    dryExit: 0,
    surprises: true,
    async build({ delayed, sim }) {
      const stack = await delayed.stack('platform', { net: net() }, { tags });
      sim.stick(stack, 'fails');
      return {
        tells: ['the trust could not be deleted'],
        untouched: listParts(stack),
        recover: () => sim.stick(stack),
      };
    },
  },
  {
    name: "stacks: an admin, who is shown every project's, deletes only this one's",
    asAdmin: true,
    async build({ gone, elsewhere }) {
      await gone.stack('platform', { net: net() }, { tags });
      await (await elsewhere()).stack('platform', { net: net() }, { tags });
    },
  },
];

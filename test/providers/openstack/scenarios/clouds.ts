// These clouds are old, small or set up differently. None of that counts as a failed listing.
import { expect } from 'vitest';
import type { Settings } from '../../../../simulators/openstack/index.ts';
import { clusterTag } from '../../../../simulators/openstack/producers.ts';
import { csiFields } from '../support/cluster-builder.ts';
import { A, B, type Scenario } from '../support/scenario.ts';
import { times } from '../support/session.ts';
import { typical } from './installers.ts';

/** Builds the typical cluster first, and then runs the program against a cloud with these settings. */
const buildTypicalScenario = (name: string, settings: Partial<Settings>): Scenario => ({
  name,
  simulatorOnly: "the lab's settings are fixed",
  async build(stage) {
    const expectations = await typical.build(stage);
    Object.assign(stage.sim.settings, settings);
    return expectations;
  },
});

export const clouds: Scenario[] = [
  buildTypicalScenario('a Neutron and a Cinder that ignore unknown filters', {
    cinderFilters: false,
    withoutExtensions: ['filter-validation', 'revision-if-match'],
  }),
  buildTypicalScenario('tokens that last five seconds', { tokenLifetimeMs: 5000 }),
  {
    name: 'pages of two',
    settings: { maxPage: 2, swiftPage: 2 },
    async build(stage) {
      const { gone, kept } = stage;
      await times(3, (index) =>
        Promise.all([kept.serverGroup(`other-${index}`), kept.share(`other-${index}`), kept.container(`a-${index}`)]),
      );
      await typical.build(stage);
      await times(3, async () => gone.csiShareSnapshot(await gone.persistentShare(A)));
    },
  },
  {
    name: "each service's own paging, with every listing cut to two",
    async build({ gone, kept }) {
      const tags = [clusterTag(A)];
      await kept.share('first');
      const makers = [
        () => gone.persistentShare(A).then((share) => gone.csiShareSnapshot(share)),
        () => gone.persistentVolume(A),
        (index: number) => gone.ingressSecret(A, `shop-${index}`),
        async () => gone.backup('snapshot', await gone.persistentVolume(A), csiFields(A)),
        (index: number) => gone.image(`image-${index}`, { tags }),
        (index: number) => gone.securityGroup(`group-${index}`, { tags }),
        (index: number) => gone.serverGroup(`${A}-${['master', 'worker', 'worker-nova'][index]}`),
        (index: number) => gone.container(`box-${index}`, { Openshiftclusterid: A }, []),
      ];
      await Promise.all(makers.map((make) => times<unknown>(3, make)));
      await kept.shareSnapshot('last', await kept.share('last'));
      const listing = /\/(detail|images|secrets|security-groups|os-server-groups|AUTH_\w+\/?)$/;
      return {
        fault({ method, url }, next) {
          if (method === 'GET' && listing.test(url.pathname)) url.searchParams.set('limit', '2');
          return next();
        },
        verify({ log }) {
          const turned = log.filter(({ url }) => url.searchParams.has('marker') || url.searchParams.has('offset'));
          expect([...new Set(turned.map(({ service }) => service))].sort((a, b) => a.localeCompare(b))).toEqual([
            'block-storage',
            'compute',
            'image',
            'key-manager',
            'network',
            'object-store',
            'shared-file-system',
          ]);
        },
      };
    },
  },
  {
    name: "more images than Glance's first page holds",
    simulatorOnly: 'the lab would only be slower',
    async build({ gone, kept }) {
      for (const builder of [kept, gone, kept])
        await times(26, (index) => builder.image(`image-${index}`, { tags: [clusterTag(builder === gone ? A : B)] }));
    },
  },
  {
    name: 'no Octavia, Cinder, Swift, Manila or Barbican, and no trunks or port forwardings',
    settings: {
      without: ['load-balancer', 'block-storage', 'object-store', 'shared-file-system', 'key-manager'],
      withoutExtensions: ['trunk', 'floating-ip-port-forwarding', 'expose-port-forwarding-in-fip'],
    },
    async build({ gone, kept }) {
      const [cluster] = await Promise.all([gone.cluster(A), kept.cluster(B)]);
      await gone.floatingIp(cluster.masters[0].port, { description: `${A}-bootstrap-fip` });
    },
  },
  {
    name: 'older microversions',
    simulatorOnly: "the lab's versions are fixed",
    async build(stage) {
      await typical.build(stage);
      // The tests' own client needs newer microversions, so the cloud is old only while it answers the program.
      const { settings } = stage.sim;
      const asItWas = { ...settings };
      return {
        async fault(exchange) {
          Object.assign(settings, { novaMinor: 60, cinderMinor: 50, manilaMinor: 42 });
          const reply = stage.sim.handle(exchange);
          Object.assign(settings, asItWas);
          return reply;
        },
      };
    },
  },
  {
    name: 'next links that name another host get no token',
    settings: { maxPage: 2 },
    async build({ gone }) {
      await gone.cluster(A);
      return {
        async fault(exchange, next) {
          const reply = await next();
          if (reply === 'cut' || !reply.body?.includes('_links')) return reply;
          return { ...reply, body: reply.body.replaceAll(exchange.url.host, 'internal.invalid') };
        },
        verify: ({ log }) => expect(log.filter(({ url }) => url.hostname !== '127.0.0.1')).toEqual([]),
      };
    },
  },
  {
    name: 'a marker is deleted between two pages',
    settings: { maxPage: 2, dhcpPorts: false },
    async build({ gone, kept, either, sim }) {
      const network = await kept.network('shared');
      await times(4, () => either.port('short-lived', network));
      await times(3, () => gone.port('', network, { tags: [clusterTag(A)] }));
      let deleted = 0;
      return {
        fault(exchange, next) {
          const marker = sim.tables.port.get(exchange.url.searchParams.get('marker'));
          if (marker?.name === 'short-lived' && deleted++ === 0) sim.tables.port.delete(marker);
          return next();
        },
        verify: () => expect(deleted).toBeGreaterThan(0),
      };
    },
  },
];

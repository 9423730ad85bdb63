// Resource Managers differ in what they offer and in how they word a refusal.
import { describe, expect, it } from 'vitest';
import { addEventTopic } from '../../../simulators/azure/add-ons.ts';
import { owned, ref } from '../../../simulators/azure/parts.ts';
import { json } from '../../../simulators/shared/server.ts';
import { entryFor, fault, ID, pathOf, Scene, timed } from './scene.ts';

const OLD = '2020-06-01';

describe('a cloud with other API versions', () => {
  it.each([
    [400, 'InvalidApiVersionParameter', `The api-version is invalid. The supported versions are '2099-01-01,${OLD}'.`],
    [400, 'NoRegisteredProviderFound', `None found. The supported api-versions are '2020-09-01-preview, ${OLD}'.`],
    [404, 'InvalidResourceType', `Not found. The supported api-versions are '2019-01-01-preview,${OLD}'.`],
  ])(
    'is asked in a version that its %i %s names',
    timed(async (status, code, message) => {
      const scene = new Scene({ borrows: true });
      scene.refuse(
        ({ url }) => url.pathname.includes('/providers/') && url.searchParams.get('api-version') !== OLD,
        json(status, { error: { code, message } }),
      );
      expect((await scene.destroy()).code).toBe(0);
      scene.expectGone();
      scene.expectOthersUntouched(scene.hub);
      const listings = scene.front.log.filter((one) => /\/[\d\w-]{36}\/providers\/[^/]+\/disks$/.test(pathOf(one)));
      expect(listings.map((one) => one.status)).toEqual([status, ...listings.slice(1).map(() => 200)]);
    }),
  );

  it(
    'has a gap, not an empty list, where it refuses those too',
    timed(async () => {
      const scene = new Scene();
      const error = { code: 'NoRegisteredProviderFound', message: `The supported api-versions are '${OLD}'.` };
      scene.refuse(({ service }) => service === 'locks', json(400, { error }));
      const { code, report } = await scene.destroy();
      expect([code, report.gaps.map(({ scope }) => scope)]).toEqual([1, ['locks']]);
    }),
  );

  it(
    'still loses a marked resource of a namespace that it does not describe',
    timed(async () => {
      const scene = new Scene();
      const cache = scene.common.add('Cache/redis/ours', owned(ID));
      scene.refuse((exchange) => pathOf(exchange).endsWith('/microsoft.cache'), fault(404, 'NotFound'));
      expect([(await scene.destroy()).code, scene.has(cache)]).toEqual([0, false]);
    }),
  );
});

describe('a listing that the cloud does not offer', () => {
  it.each([fault(400, 'BadRequest'), fault(501, 'NotImplemented'), { status: 404 }])(
    'is no gap for a rarer type, which the generic listing then finds ($status)',
    timed(async (reply) => {
      const scene = new Scene();
      const [ours, theirs] = [owned(ID), {}].map((tags, at) => scene.common.add(`Compute/snapshots/s${at}`, tags));
      scene.refuse((exchange) => /\/(snapshots|privatelinkservices|galleries)$/.test(pathOf(exchange)), reply);
      expect([(await scene.destroy()).code, scene.has(ours), scene.has(theirs)]).toEqual([0, false, true]);
      scene.expectGone();
    }),
  );

  it(
    'makes an account wait for the generic listing, which alone shows its event topic',
    timed(async () => {
      const scene = new Scene();
      const { group, accounts } = scene.dead;
      const made = [accounts[1], addEventTopic(group, accounts[1])];
      scene.refuse((exchange) => pathOf(exchange).endsWith('/resources'));
      const { code, report } = await scene.destroy();
      expect([code, entryFor(report, made[0]).state, made.map(scene.has)]).toEqual([1, 'held', [true, true]]);
      scene.front.middleware.pop();
      expect([(await scene.destroy()).code, made.map(scene.has)]).toEqual([0, [false, false]]);
    }),
  );

  it(
    'makes a network wait for the generic listing, but not where its users are listed by type',
    timed(async () => {
      const scene = new Scene();
      const network = scene.common.add('Network/virtualNetworks/ours', owned(ID));
      const stateOf = async () => entryFor((await scene.destroy('--dry-run')).report, network).state;
      scene.refuse((exchange) => pathOf(exchange).endsWith('/resources'));
      expect(await stateOf()).toBe('planned');
      scene.refuse((exchange) => pathOf(exchange).endsWith('/privateendpoints'), fault(400, 'BadRequest'));
      expect(await stateOf()).toBe('held');
    }),
  );

  it(
    'is no gap for power states',
    timed(async () => {
      const scene = new Scene();
      scene.refuse(({ url }) => url.searchParams.has('statusOnly'), fault(400, 'BadRequest'));
      expect((await scene.destroy()).code).toBe(0);
    }),
  );

  it(
    "does not pass for its parent's end",
    timed(async () => {
      const scene = new Scene();
      scene.refuse((exchange) => pathOf(exchange).endsWith('/versions'), fault(404, 'ResourceNotFound'));
      expect((await scene.destroy()).code).toBe(0);
      scene.expectGone();
    }),
  );

  it(
    'is asked for under its other name if it is of DNS records, and is otherwise a gap',
    timed(async () => {
      const scene = new Scene();
      let missing = /\/dnszones\/[^/]+\/(recordsets|all)$/;
      scene.refuse((exchange) => missing.test(pathOf(exchange)), fault(404, 'NotFound'));
      expect((await scene.destroy()).code).toBe(1);
      missing = /\/dnszones\/[^/]+\/recordsets$/;
      expect((await scene.destroy()).code).toBe(0);
      scene.expectGone();
    }),
  );
});

it(
  'a zone that goes between two pages of its records is no gap',
  timed(async () => {
    const scene = new Scene({}, { emptyPages: true });
    scene.front.middleware.push((exchange, next) => {
      if (pathOf(exchange).endsWith('/dead.example.com/all') && exchange.url.searchParams.has('$skiptoken'))
        scene.cloud.jobs.erase(scene.cloud.get(scene.dead.privateZone));
      return next();
    });
    const { code, report } = await scene.destroy('--dry-run');
    expect([code, entryFor(report, scene.dead.privateZone)]).toEqual([0, undefined]);
  }),
);

describe('a generic listing that lags', () => {
  it(
    'hides neither a foreign snapshot in the group nor an owned one outside it',
    timed(async () => {
      const scene = new Scene();
      const hide = (id: string) => Object.assign(scene.cloud.get(id), { unlisted: true }).id;
      const ours = hide(scene.common.add('Compute/snapshots/ours', owned(ID)));
      scene.meanwhile(() => hide(scene.dead.group.add('Compute/snapshots/last-backup')));
      expect((await scene.destroy()).code).toBe(3);
      expect([scene.has(ours), scene.leftIn(scene.dead.group)]).toEqual([false, ['last-backup']]);
    }),
  );

  it(
    'is not believed about tags',
    timed(async () => {
      const scene = new Scene();
      const disk = scene.common.disk('ours', owned(ID));
      const stale = json(200, { value: [{ id: disk, tags: owned('earlier-bbbbb') }], nextLink: null });
      scene.front.middleware.push(async (exchange, next) => {
        if (!/^\/subscriptions\/[^/]+\/resources$/.test(pathOf(exchange))) return next();
        await new Promise((resolve) => setTimeout(resolve, 5000));
        return stale;
      });
      expect([(await scene.destroy()).code, scene.has(disk)]).toEqual([0, false]);
    }),
  );
});

it(
  'a cloud that leaves out every optional field is still cleaned',
  timed(async () => {
    const scene = new Scene();
    const optional =
      /^(etag|location|type|createdTime|timeCreated|provisioningState|diskState|osType|createOption|deleteOption|hardwareProfile|managedBy|virtualMachine|ipConfiguration|backendIPConfigurations)$/;
    scene.front.middleware.push(async ({ service }, next) => {
      const reply: any = await next();
      if (service === 'login' || !reply.body) return reply;
      const lean = JSON.parse(reply.body, (key, value) => (optional.test(key) ? undefined : value));
      return { ...reply, body: JSON.stringify(lean) };
    });
    scene.dead.group.add('Sql/servers/orders');
    expect([(await scene.destroy()).code, scene.leftIn(scene.dead.group)]).toEqual([3, ['orders']]);
    scene.expectOthersUntouched();
  }),
);

it(
  'a machine stays while the stamp on its parts cannot be written',
  timed(async () => {
    const scene = new Scene();
    const { id } = scene.common.machine('stray', { tags: owned(ID), partTags: {} });
    scene.refuse(({ method }) => method === 'PATCH', fault(404, 'NotFound'));
    expect([(await scene.destroy()).code, scene.has(id)]).toEqual([1, true]);
  }),
);

it(
  'an interface in the state Failed is written back before it goes',
  timed(async () => {
    const scene = new Scene();
    const nic = scene.common.add('Network/networkInterfaces/broken', owned(ID));
    scene.cloud.get(nic).state = 'Failed';
    expect([(await scene.destroy()).code, scene.has(nic)]).toEqual([0, false]);
    const writes = scene.writes.filter((write) => pathOf(write).endsWith('/broken'));
    expect(writes.map(({ method, headers }) => [method, 'if-match' in headers])).toEqual([
      ['PUT', true],
      ['DELETE', false],
    ]);
  }),
);

it(
  'a throttled subscription is a gap, not a bad login',
  timed(async () => {
    const scene = new Scene();
    scene.refuse(({ service }) => service === 'resources', fault(429, 'SubscriptionRequestsThrottled'));
    expect((await scene.destroy('--dry-run')).code).toBe(1);
  }),
);

describe('DNS that others use', () => {
  it(
    "keeps the cluster's private zone while another cluster's network is linked to it",
    timed(async () => {
      const scene = new Scene();
      const { group, privateZone } = scene.dead;
      const link = group.child(privateZone, 'virtualNetworkLinks/live', { virtualNetwork: ref(scene.live.network) });
      const { code } = await scene.destroy();
      expect([code, scene.has(link), scene.leftIn(group)]).toEqual([3, true, ['dead.example.com']]);
    }),
  );

  it(
    "keeps somebody's zone linked to a network that has to stay",
    timed(async () => {
      const scene = new Scene();
      const zone = scene.common.add('Network/privateDnsZones/corp.internal');
      scene.common.child(zone, 'virtualNetworkLinks/dead', { virtualNetwork: ref(scene.dead.network) });
      scene.common.machine('neighbour', { subnet: scene.dead.subnets[0] });
      expect((await scene.destroy()).code).toBe(3);
      scene.expectOthersUntouched();
    }),
  );

  it(
    "only suspects an unmarked record whose type is not its twin's",
    timed(async () => {
      const scene = new Scene({ unmarkedRecords: true });
      const other = scene.common.child(scene.zone, 'AAAA/api.dead');
      const alias = scene.common.alias(scene.zone, 'api-int.dead', `${ID}.centralus.cloudapp.azure.com`);
      expect(entryFor((await scene.destroy('--dry-run')).report, other).verdict).toBe('suspected');
      expect([(await scene.destroy()).code, scene.has(other), scene.has(alias)]).toEqual([0, true, false]);
    }),
  );
});

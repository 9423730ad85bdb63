import { describe, expect, it } from 'vitest';
import { ROOT } from '../../../simulators/azure/cloud.ts';
import { owned, ref } from '../../../simulators/azure/parts.ts';
import { type Exchange, json } from '../../../simulators/shared/server.ts';
import { ORIGIN } from './in-memory.ts';
import { entryFor, fault, ID, pathOf, Scene, timed } from './scene.ts';

const callOf = (exchange: Exchange) =>
  `${exchange.method} ${pathOf(exchange).replace(/\/\d+$/, '')} ${exchange.url.searchParams.get('statusOnly')}`;

/** Has evidence that is easy to lose: untagged parts, unmarked records, a borrowed network and a role outside. */
function delicateScene() {
  const scene = new Scene(
    { borrows: true, unmarkedRecords: true, workers: 1, machines: { partTags: {} } },
    { deleteMs: { '*': 300 } },
  );
  const stray = scene.common.machine('stray', { tags: owned(ID), partTags: {} });
  const extras = Object.values(stray);
  const expectClean = () => {
    scene.expectGone();
    expect(extras.filter(scene.has)).toEqual([]);
    expect(JSON.stringify([scene.hub, ...scene.dead.subnets].map((id) => scene.cloud.get(id).body))).not.toContain(ID);
  };
  return { scene, expectClean, expectSafe: () => scene.expectOthersUntouched(scene.hub, ...extras) };
}

async function cleanRun() {
  const { scene, expectClean } = delicateScene();
  expect((await scene.destroy()).code).toBe(0);
  expectClean();
  return scene.front.log;
}

describe('on every call of a destroy', { tags: ['long'], timeout: 900_000 }, () => {
  it(
    'a 403 harms nothing and is never taken for success, and the next run finishes',
    timed(async () => {
      const calls = new Set((await cleanRun()).filter(({ service }) => service !== 'login').map(callOf));
      let incomplete = 0;
      for (const call of calls) {
        const { scene, expectClean, expectSafe } = delicateScene();
        scene.refuse((exchange) => callOf(exchange) === call);
        const { code } = await scene.destroy();
        expectSafe();
        expect([0, 1], call).toContain(code);
        if (code === 0) expectClean();
        else incomplete++;
        scene.front.middleware.pop();
        expect((await scene.destroy()).code, call).toBe(0);
        expectClean();
      }
      expect(incomplete).toBeGreaterThan(calls.size * 0.8);
    }),
  );

  it.each([{}, { 'retry-after': '7' }])(
    'a 429 with headers %o is waited out',
    timed(async (headers) => {
      const { scene, expectClean, expectSafe } = delicateScene();
      const seen = new Set();
      scene.refuse(
        (exchange) => !seen.has(callOf(exchange)) && Boolean(seen.add(callOf(exchange))),
        fault(429, 'TooManyRequests', headers),
      );
      expect((await scene.destroy()).code).toBe(0);
      expectClean();
      expectSafe();
      const { log } = scene.front;
      const pauses = log
        .filter(({ status }) => status === 429)
        .map((first) => log.find((later) => later.at > first.at && later.url.href === first.url.href).at - first.at);
      expect(Math.min(...pauses)).toBeGreaterThanOrEqual(Number(headers['retry-after'] ?? 0) * 1000);
    }),
  );

  it(
    'a kill leaves what the next run can finish',
    timed(async () => {
      const { length } = await cleanRun();
      for (let last = 1; last <= length; last++) {
        const { scene, expectClean, expectSafe } = delicateScene();
        const life = new AbortController();
        let count = 0;
        scene.front.middleware.push(async (_exchange, next) => {
          if (life.signal.aborted) return 'cut';
          if (++count === last) life.abort(new Error('killed'));
          return next();
        });
        await scene.run(['destroy', '--cluster-id', ID, '--yes'], { signal: life.signal });
        expectSafe();
        if (!scene.writes.length) continue;
        scene.front.middleware.pop();
        expect((await scene.destroy()).code, `killed after request ${last}`).toBe(0);
        expectClean();
        expectSafe();
      }
    }),
  );
});

describe('links', () => {
  const ELSEWHERE = 'https://elsewhere.invalid/page?api-version=1';

  it.each(['/resources', '/virtualmachines', '/recordsets'])(
    'to a page of %s on another origin are a gap',
    timed(async (listing) => {
      const scene = new Scene();
      scene.refuse((exchange) => pathOf(exchange).endsWith(listing), json(200, { value: [], nextLink: ELSEWHERE }));
      const { code, report } = await scene.destroy();
      expect([code, scene.has(scene.dead.group.id)]).toEqual([1, true]);
      expect(report.gaps[0].message).toContain('another origin');
      expect(scene.front.log.filter(({ url }) => url.origin !== ORIGIN)).toEqual([]);
    }),
  );

  it(
    'to an operation on another origin are not followed; the resource is asked instead',
    timed(async () => {
      const scene = new Scene();
      scene.front.middleware.push(async (_exchange, next) => {
        const reply: any = await next();
        return reply.headers?.location
          ? { ...reply, headers: { location: ELSEWHERE, 'azure-asyncoperation': ELSEWHERE } }
          : reply;
      });
      expect((await scene.destroy()).code).toBe(0);
      scene.expectGone();
      expect(scene.front.log.filter(({ url }) => url.origin !== ORIGIN)).toEqual([]);
    }),
  );

  it.each(['/disks', '/virtualmachines'])(
    'that go round in a circle, or end in a 404, are a gap in %s',
    timed(async (listing) => {
      for (const next of [listing, '/gone']) {
        const scene = new Scene();
        const page = json(200, {
          value: [],
          nextLink: `${ORIGIN}${ROOT}/providers/Microsoft.Compute${next}?api-version=1`,
        });
        scene.refuse((exchange) => pathOf(exchange).endsWith('/gone'), fault(404, 'NotFound'));
        scene.refuse((exchange) => pathOf(exchange).endsWith(listing), page);
        expect([(await scene.destroy()).code, scene.has(scene.dead.masters[0].id)]).toEqual([1, true]);
      }
    }),
  );
});

describe('what the cloud says', () => {
  it(
    'about an unregistered provider is no gap',
    timed(async () => {
      const scene = new Scene();
      scene.refuse(({ service }) => service === 'storage', fault(409, 'MissingSubscriptionRegistration'));
      for (const { id } of scene.cloud.store.listByType('Microsoft.Storage/storageAccounts'))
        scene.cloud.jobs.erase(scene.cloud.get(id));
      expect((await scene.destroy()).code).toBe(0);
    }),
  );

  it(
    'with a 404 that is not about the resource never dismisses a foreign one',
    timed(async () => {
      const scene = new Scene();
      const database = scene.dead.group.add('Sql/servers/orders');
      scene.refuse((exchange) => pathOf(exchange).endsWith('/orders'), fault(404, 'NotFound'));
      expect([(await scene.destroy()).code, scene.has(database)]).toEqual([3, true]);
    }),
  );

  it(
    'about another subscription is ignored',
    timed(async () => {
      const scene = new Scene();
      const id = scene.cloud.add('/subscriptions/other/resourceGroups/x/providers/Microsoft.Compute/disks/theirs', {
        tags: owned(ID),
      });
      const { code, report } = await scene.destroy();
      expect([code, entryFor(report, id)]).toEqual([0, undefined]);
    }),
  );

  it(
    'when a group delete fails names the blocker, and the rest goes',
    timed(async () => {
      const scene = new Scene();
      const blocker = scene.common.add('Web/hostingEnvironments/unseen', undefined, {
        subnet: ref(scene.dead.subnets[0]),
      });
      const { code, stdout } = await scene.destroy();
      expect(code).toBe(1);
      expect(stdout).toContain(`in use by ${blocker}`);
      expect(scene.leftIn(scene.dead.group)).toEqual([
        `${ID}-node-routetable`,
        `${ID}-nsg`,
        `${ID}-vnet`,
        `for-principal-${ID}`,
      ]);
    }),
  );

  it(
    'about an expired token leads to a new login',
    timed(async () => {
      const scene = new Scene();
      scene.meanwhile(() => scene.cloud.directory.expireTokens());
      expect([(await scene.destroy()).code, scene.cloud.directory.logins.length]).toEqual([0, 2]);
    }),
  );

  it(
    'about an empty token bucket slows the run down',
    timed(async () => {
      const bucket = { size: 10, perSecond: 3 };
      const scene = new Scene({}, { buckets: { reads: bucket, deletes: bucket } });
      scene.dead.group.add('Sql/servers/orders');
      expect([(await scene.destroy()).code, scene.leftIn(scene.dead.group)]).toEqual([3, ['orders']]);
      expect(scene.front.log.some(({ status }) => status === 429)).toBe(true);
    }),
  );

  it(
    'never lets a configured rate be exceeded, by pages or polls either',
    timed(async () => {
      const scene = new Scene({}, { pageSize: 2 });
      expect((await scene.destroy('--rate', '2')).code).toBe(0);
      const times = scene.front.log.filter(({ service }) => service === 'compute').map(({ at }) => at);
      expect(Math.min(...times.slice(2).map((at, index) => at - times[index]))).toBeGreaterThanOrEqual(1000);
    }),
  );
});

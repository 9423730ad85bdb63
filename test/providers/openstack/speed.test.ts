import { expect, it } from 'vitest';
import { openstack } from '../../../providers/openstack/entry.ts';
import { SimulatedOpenStack } from '../../../simulators/openstack/index.ts';
import { seedCluster, seedService } from '../../../simulators/openstack/producers.ts';
import { Front, json } from '../../../simulators/shared/server.ts';
import { inProcess, runCommand } from '../../support/in-process.ts';
import { onVirtualClock } from '../../support/virtual-clock.ts';

const A = 'ci-a-x7k2p';

async function destroy(cloud: SimulatedOpenStack, front: Front, flag: string) {
  const io = { providers: [inProcess(openstack, front)], env: cloud.env('http://127.0.0.1:5000') };
  const { code, stdout } = await runCommand(['destroy', '--cluster-id', A, flag, '--format', 'json'], io);
  expect(code).toBe(0);
  return JSON.parse(stdout);
}

it.each([A, 'kubernetes'])('an address goes before its balancer, which would change it (made by %s)', (controller) =>
  onVirtualClock(async () => {
    const cloud = new SimulatedOpenStack();
    seedService(cloud.seed(), controller, seedCluster(cloud.seed(), A).subnet, 'web', 'front');
    const { resources } = await destroy(cloud, new Front(cloud), '--dry-run');
    const [balancer, address] = ['load-balancer', 'floating-ip'].map((kind) =>
      resources.find((entry) => entry.kind === kind),
    );
    expect([address.state, balancer.waitsFor.includes(address.key)]).toEqual(['planned', true]);
  }),
);

it('a revision that moves between a fresh read and the delete costs no further scan', async () => {
  const countScans = (refusals: number) =>
    onVirtualClock(async () => {
      const cloud = new SimulatedOpenStack();
      seedCluster(cloud.seed(), A);
      const front = new Front(cloud);
      const [{ id }] = cloud.tables.router.all();
      front.middleware.push(async ({ method, url }, next) =>
        method === 'DELETE' && url.pathname.endsWith(id) && refusals-- > 0 ? json(412, {}) : next(),
      );
      await destroy(cloud, front, '--yes');
      expect([refusals, cloud.tables.router.all()]).toEqual([-1, []]);
      return front.log.filter(({ url }) => url.pathname.endsWith('/routers')).length;
    });
  expect(await countScans(2)).toBe(await countScans(0));
});

it('the checks during a teardown do not list again what was empty or cannot change', () =>
  onVirtualClock(async () => {
    const cloud = new SimulatedOpenStack();
    seedCluster(cloud.seed(), A);
    const front = new Front(cloud);
    await destroy(cloud, front, '--yes');
    const count = (pattern: RegExp) => front.log.filter(({ url }) => pattern.test(url.pathname)).length;
    const rare =
      /(zones|stacks|credentials|keypairs|share-networks.detail|\/groups.detail|vpnservices|endpoint-groups)$/;
    expect(count(/subnetpools$/), 'the scans').toBeGreaterThan(2);
    expect([count(rare), count(/extensions$/)], 'eight listings, to plan and to verify').toEqual([16, 1]);
  }));

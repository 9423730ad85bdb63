// Controllers that create again what a destroy deletes.
import { describe, expect, it } from 'vitest';
import { capoDescription } from '../../simulators/openstack/producers.ts';
import type { Resource } from '../../src/plugin/index.ts';
import { openProject } from '../guards/openstack-project.ts';
import { cli } from '../support/cli.ts';
import { MemoryCloud, thing, uses } from '../support/memory-cloud.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';

const ID = 'ci-a-x7k2p';
const REBUILT = /A controller outside the cluster is recreating its resources/;

/** After each of the first `times` deletes of that kind, a controller creates what `remake` gives. */
async function destroy(resources: Resource[], kind: string, times: number, remake: (old: Resource) => Resource) {
  const cloud = new MemoryCloud(resources);
  let remade = 0;
  cloud.behaviour[kind] = {
    async remove(resource) {
      cloud.remove(resource.key);
      const successor = remade++ < times ? remake(resource) : undefined;
      if (successor) cloud.resources.set(successor.key, successor);
      return 'gone';
    },
  };
  const run = await onVirtualClock(() => cli(['destroy', '--cluster-id', ID, '--yes'], { providers: [cloud.entry] }));
  return { ...run, cloud };
}

const underNewId = ({ key, name, role }: Resource) => thing(`${key}+`, { of: ID, name, role });
/** The balancer goes first, while the machine that runs its controller is still there. */
const withMachine = () => [
  thing('balancer/front', { of: ID, links: uses('server/master') }),
  thing('server/master', { of: ID, role: 'machine' }),
];

describe('a destroy', () => {
  it('stops with exit 3 the first time that the network comes back, and leaves the new one', async () => {
    const network = thing('network/net', { of: ID, role: 'network', links: uses('server/master') });
    const { code, stdout, cloud } = await destroy([network, ...withMachine()], 'network', 1, underNewId);
    expect([code, cloud.keys()]).toEqual([3, ['network/net+']]);
    expect(stdout).toMatch(/recreating its resources: network net came back[^]*Delete or pause the object/);
    expect(stdout).not.toMatch(/again may help|Destroyed/);
  });

  it("takes what the cluster's own controller created again while a machine was left", async () => {
    const { code, cloud } = await destroy(withMachine(), 'balancer', 1, underNewId);
    expect([code, cloud.keys()]).toEqual([0, []]);
  });

  it.each([
    ['balancer', 2],
    ['server', 1],
  ])('stops when a %s comes back after the last machine has gone', async (kind, times) => {
    const { code, stdout } = await destroy(withMachine(), kind, times, underNewId);
    expect([code, REBUILT.test(stdout)]).toEqual([3, true]);
  });

  it.each([
    ['a minute before', 60_000, undefined, 0],
    ['a minute before, by a date that may be copied,', 60_000, 'doubtful', 3],
    ['just after', 0, undefined, 3],
  ] as const)('judges a namesake that was created %s a late delete', async (_when, ageMs, dating, exit) => {
    // A controller that retries leaves several of one name, and the first scan cannot show those that come after it.
    const volume = thing('volume/pvc-1', { of: ID, holdsData: true });
    const namesake = (old: Resource) => ({
      ...underNewId(old),
      createdAt: new Date(Date.now() - ageMs).toISOString(),
      dating,
    });
    const { code, cloud } = await destroy([volume, ...withMachine()], 'volume', 1, namesake);
    expect([code, cloud.keys()]).toEqual([exit, exit ? ['volume/pvc-1+'] : []]);
  });

  it('stops when machines keep appearing under new names', async () => {
    const renamed = ({ key }: Resource) => thing(`${key}+`, { of: ID, role: 'machine' });
    const { code, stdout } = await destroy(withMachine(), 'server', Infinity, renamed);
    expect([code, /recreating its resources: new resources such as .* keep appearing/.test(stdout)]).toEqual([3, true]);
  });

  it.each([
    ['a later date is a new resource', '2026-01-15T11:00:00Z', 3],
    ['the same date is a stale listing', '2026-01-01T00:00:00Z', 0],
  ])('knows that the same id with %s', async (_what, createdAt, exit) => {
    const group = thing('group/g', { of: ID, createdAt: '2026-01-01T00:00:00Z' });
    const { code } = await destroy([group], 'group', 1, () => ({ ...group, createdAt }));
    expect(code).toBe(exit);
  });

  it('warns that Cluster API may rebuild its cluster after a clean last scan', async () => {
    const { seed, run } = openProject();
    const network = seed.network({ name: 'k8s-clusterapi-cluster-team1-shop' });
    seed.subnet(network, { name: network.name, description: capoDescription('team1-shop') });
    for (const flag of ['--dry-run', '--yes']) {
      const { code, stdout } = await run(['destroy', '--cluster-id', 'team1-shop', flag]);
      expect([code, /Cluster API created this cluster/.test(stdout)]).toEqual([0, true]);
    }
  });
});

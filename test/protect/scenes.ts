// An owner's commands against a sweep, on any cloud.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Backend } from '../providers/openstack/support/backend.ts';
import { ClusterBuilder, installerFields } from '../providers/openstack/support/cluster-builder.ts';
import { inventory } from '../providers/openstack/support/inventory.ts';
import { command, expectExit } from '../prune/support.ts';
import { scratchDir } from '../support/cli.ts';
import { endpoint } from '../sweeper/support.ts';

export const [MINE, NEIGHBOUR] = ['ci-a-x7k2p', 'ci-b-m4n5q'];

export interface Cloud {
  /** The owner's own login, and no more. */
  io: { env: Record<string, string>; providers?: any[] };
  target: Record<string, unknown>;
  flags: string[];
}

export async function sweeping({ io, target, flags }: Cloud, ttl = '1ms') {
  const [dir, hook] = [scratchDir(), await endpoint()];
  const config = join(dir, 'config.yaml');
  const sweep = { select: ['ci-*'], ttl, minAge: ttl, grace: 0 };
  const notify = [{ url: { env: 'HOOK' } }];
  writeFileSync(config, JSON.stringify({ targets: [{ name: 'ci', ...target, sweep }], state: { dir }, notify }));
  const succeed = async (argv: string[], env = {}) => {
    const result = await command(argv, { ...io, env: { ...io.env, ...env } });
    expectExit(result, 0);
    return result.report;
  };
  const pass = async () => {
    const { clusters } = await succeed(['sweep', '--config', config], { HOOK: hook.url });
    return Object.fromEntries(clusters.map((cluster) => [cluster.id, cluster]));
  };
  return { hook, pass, succeed, owner: (...argv: string[]) => succeed([...argv, ...flags]) };
}

/** Both clusters are there, and due. */
export async function expectExtensionSpares(cloud: Cloud) {
  const { hook, pass, succeed, owner } = await sweeping(cloud);
  // A cluster that the cloud does not date is only sighted at first.
  for (let passes = 0; passes < 3 && !hook.requests.length; passes++)
    expect(Object.keys(await pass())).toEqual([MINE, NEIGHBOUR]);
  const line = hook
    .bodies()[0]
    .text.split('\n')
    .find((one) => one.startsWith(`cloudreap extend ${MINE} `));
  const { notBefore, outcome } = await succeed(line.split(' ').slice(1));
  expect([outcome, Math.round((Date.parse(notBefore) - Date.now()) / 3_600_000)]).toEqual(['done', 24]);

  const spared = { state: 'not-due', reason: `extended until ${notBefore}` };
  expect(await pass()).toMatchObject({ [MINE]: spared, [NEIGHBOUR]: { state: 'destroyed' } });
  expect(hook.bodies().filter(({ event }) => event === 'spared')).toMatchObject([{ clusters: [{ id: MINE }] }]);
  expect(await owner('extend', MINE, '--for', '1s')).toMatchObject({ outcome: 'unchanged', notBefore, resources: [] });
  const later = await owner('extend', MINE, '--for', '3d');
  expect((await pass())[MINE].reason).toBe(`extended until ${later.notBefore}`);
}

/** The one cluster is there, and due. */
export async function expectKeepHolds(cloud: Cloud) {
  const { pass, owner } = await sweeping(cloud);
  expect(await owner('keep', MINE)).toMatchObject({ outcome: 'done', kept: expect.stringContaining('cloudreap-keep') });
  expect((await owner('keep', MINE)).outcome).toBe('unchanged');
  for (let passes = 0; passes < 3; passes++) expect((await pass())[MINE].state).toBe('kept');
  const { resources } = await owner('destroy', '--cluster-id', MINE, '--yes');
  expect(resources.filter(({ action }) => action !== 'none')).toEqual([]);

  const lifted = await owner('unkeep', MINE);
  expect([lifted.outcome, lifted.kept]).toEqual(['done', undefined]);
  const states = [await pass(), await pass(), await pass()].map((clusters) => clusters[MINE]?.state);
  expect(states).toContain('destroyed');
}

function inProject({ member, fixtures, authUrl, provider }: Backend) {
  const cloud = {
    io: { env: member.env(authUrl), providers: [provider] },
    target: { provider: 'openstack' },
    flags: [],
  };
  return { cloud, make: new ClusterBuilder(member, fixtures) };
}

export const ON_OPENSTACK = {
  async 'a cluster that is extended in its grace period stays while its neighbour goes'(backend: Backend) {
    const { cloud, make } = inProject(backend);
    const cluster = async (id: string) => {
      await make.machine(id, `${id}-master-0`, await make.network(`${id}-openshift`, installerFields(id)));
      await make.persistentVolume(id);
    };
    await cluster(MINE);
    const mine = await inventory(backend.member);
    await cluster(NEIGHBOUR);
    await expectExtensionSpares(cloud);
    const left = await inventory(backend.member);
    expect([...left.keys()].sort()).toEqual([...mine.keys()].sort());
    // Each extension has replaced the one before.
    expect(JSON.stringify([...left.values()]).match(/cloudreap-not-before/g)).toHaveLength(2);
  },

  async 'one with a month to live is not brought forward by extend --for 1s'(backend: Backend) {
    const { cloud, make } = inProject(backend);
    await make.network(`${MINE}-openshift`, installerFields(MINE));
    const { pass, owner } = await sweeping(cloud, '30d');
    const { dueAt } = (await pass())[MINE];
    const { resources } = await owner('extend', MINE, '--for', '1s');
    expect(resources[0]).toMatchObject({ kind: 'network', state: 'written' });
    await new Promise((resolve) => setTimeout(resolve, 2000));
    for (let passes = 0; passes < 2; passes++) expect((await pass())[MINE]).toMatchObject({ state: 'not-due', dueAt });
  },

  async 'keep and unkeep work on whatever is left'(backend: Backend) {
    const { cloud, make } = inProject(backend);
    const lent = await make.network('lent');
    const remains = [
      () => make.persistentVolume(MINE),
      () => make.persistentShare(MINE),
      () => make.registry(MINE),
      () => make.image(`${MINE}-rhcos`, { tags: installerFields(MINE).tags }),
      () => make.service(MINE, 'web', lent, { address: false, listeners: [] }),
      () => make.machine(MINE, `${MINE}-master-0`, lent),
    ];
    for (const leave of remains) {
      await leave();
      await expectKeepHolds(cloud);
    }
  },
};

/** Only a load balancer is left, which takes one change at a time. */
export async function expectKeepHoldsOnLoadBalancer(backend: Backend) {
  const { cloud, make } = inProject(backend);
  await make.service(MINE, 'web', await make.network('lent'), { address: false, listeners: [] });
  await expectKeepHolds(cloud);
}

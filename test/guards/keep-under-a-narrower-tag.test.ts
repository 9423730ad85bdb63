import { describe, expect, it } from 'vitest';
import { seedCluster } from '../../simulators/openstack/producers.ts';
import { expectExit } from '../prune/support.ts';
import { ID, openProject, SMALL } from './openstack-project.ts';

const WHOLE = 'cloudreap-keep=whole-cluster';
const destroy = (...tags: string[]) => ['destroy', ...tags.flatMap((tag) => ['--tag', tag]), '--yes'];

/** Two stacks that share `env=ci`. The first has a database's group, and a subnet that is known only by its network. */
function withStacks(networkTags: string[] = []) {
  const project = openProject();
  const { seed } = project;
  const network = seed.network({ name: 'net', tags: ['stack=review-41', 'env=ci', ...networkTags] });
  const server = seed.server({ name: 'web', tags: ['stack=review-41', 'env=ci', 'tier=web'] });
  return {
    ...project,
    network,
    server,
    subnet: seed.subnet(network, { tags: ['tier=db'] }),
    database: seed.securityGroup({ name: 'db', tags: ['stack=review-41', 'env=ci', 'tier=db'] }),
    other: seed.securityGroup({ name: 'other', tags: ['stack=review-42', 'env=ci', 'tier=db'] }),
  };
}

describe('a kept cluster under a narrower --tag', () => {
  it('keeps its resources after keep --mark, with no config, until unkeep', async () => {
    const { runJson, exists, network, subnet, database, other } = withStacks();
    expectExit(await runJson(['keep', 'review-41', '--mark', 'stack']), 0);
    expect(database.tags).not.toContain(WHOLE);
    for (const tags of [['stack=review-41', 'tier=db'], ['tier=db']]) {
      const { code, entry } = await runJson(destroy(...tags));
      expect([code, entry(database).verdict]).toEqual([0, 'kept']);
    }
    expect([subnet, database, other].map(exists)).toEqual([true, true, false]);

    expectExit(await runJson(['unkeep', 'review-41', '--mark', 'stack']), 0);
    expect(network.tags.join()).not.toContain('cloudreap-kept-mark');
    expectExit(await runJson(destroy('tier=db')), 0);
    expect(exists(database)).toBe(false);
  });

  it.each([
    ['a keep tag', [WHOLE], {}],
    ['a keep rule', [], { keep: [{ cluster: 'review-41' }] }],
  ])("keeps them by %s and the config's marks", async (_how, networkTags, config) => {
    const { runJson, withConfig, subnet, database, exists } = withStacks(networkTags);
    const flags = [...withConfig({ marks: ['stack'], ...config }), '--include', database.id];
    const { entry } = await runJson([...destroy('tier=db'), ...flags]);
    for (const one of [subnet, database]) expect([entry(one).verdict, exists(one)]).toEqual(['kept', true]);
  });

  it("keeps a producer's cluster, even from --include", async () => {
    const { runJson, seed, exists } = openProject();
    const { network, workers } = seedCluster(seed, ID, SMALL);
    const { server } = workers[0];
    network.tags.push(WHOLE);
    server.tags.push('tier=db');
    const { entry } = await runJson([...destroy('tier=db'), '--include', server.id]);
    expect([entry(server).verdict, exists(server)]).toEqual(['kept', true]);
  });

  it('blocks what may be part of it, until keep records the key', async () => {
    const { runJson, exists, database, other } = withStacks([WHOLE]);
    const { code, entry } = await runJson(destroy('env=ci', 'tier=db'));
    expect([code, entry(database).state, entry(other).state]).toEqual([3, 'blocked', 'blocked']);
    expectExit(await runJson(['keep', 'review-41', '--mark', 'stack']), 0);
    expectExit(await runJson(destroy('env=ci', 'tier=db')), 0);
    expect([database, other].map(exists)).toEqual([true, false]);
  });
});

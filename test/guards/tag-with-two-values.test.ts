import { describe, expect, it } from 'vitest';
import { expectExit } from '../prune/support.ts';
import { openProject } from './openstack-project.ts';

const [REVIEW, PROD] = ['stack=review-41', 'stack=prod'];

describe.each([
  ['--tag', () => ['--tag', REVIEW]],
  ["the config's marks", ({ withConfig }) => ['--cluster-id', 'review-41', ...withConfig({ marks: ['stack'] })]],
])('a resource with two values under the key of %s', (_how, select) => {
  it('is blocked, and the rest is deleted', async () => {
    const project = openProject();
    const { seed, exists, runJson } = project;
    const shared = [
      seed.securityGroup({ name: 'shared', tags: [REVIEW, PROD] }),
      seed.floatingIp({ tags: [PROD, REVIEW] }),
      seed.image({ name: 'base', tags: [REVIEW, PROD] }),
      seed.server({ name: 'shared-db', tags: [REVIEW, PROD] }),
    ];
    const own = seed.securityGroup({ name: 'own', tags: [REVIEW] });
    const { code, entry } = await runJson(['destroy', ...select(project), '--yes']);
    expect([code, shared.map(exists), exists(own)]).toEqual([3, [true, true, true, true], false]);
    for (const one of shared)
      expect(entry(one)).toMatchObject({ state: 'blocked', reason: expect.stringContaining('prod') });
  });

  it('is kept if the second value appears after the scan', async () => {
    const project = openProject();
    const { seed, exists, runJson, front } = project;
    const server = seed.server({ name: 'db', tags: [REVIEW] });
    front.middleware.push((exchange, next) => {
      if (exchange.url.pathname.endsWith(`/servers/${server.id}`)) server.tags = [REVIEW, PROD];
      return next();
    });
    const { code } = await runJson(['destroy', ...select(project), '--yes']);
    expect([code, exists(server)]).toEqual([3, true]);
  });
});

it.each([[['stack']], [[REVIEW, PROD]]])('the tags %j cover both values', async (tags) => {
  const { seed, exists, runJson } = openProject();
  const group = seed.securityGroup({ name: 'shared', tags: [REVIEW, PROD] });
  expectExit(await runJson(['destroy', ...tags.flatMap((tag) => ['--tag', tag]), '--yes']), 0);
  expect(exists(group)).toBe(false);
});

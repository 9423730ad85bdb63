import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { json } from '../../../simulators/shared/server.ts';
import { expectExit } from '../../prune/support.ts';
import { A, B, C, tenant } from '../../tenant/support.ts';

const UNTIL = '2099-01-01T00:00:00Z';

it('lists each cluster with its state, age, owner and protection, and writes nothing', async () => {
  const { dead, running, text, writes } = tenant();
  running(A).network.tags.push('owner=ana', 'cloudreap-keep=whole-cluster');
  dead(B).network.tags.push(`cloudreap-not-before=${UNTIL}`);
  dead(C).network.tags.push('cloudreap-not-before=2001-01-01T00:00:00Z');
  const { code, stdout } = await text(['list']);
  const cells = stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.split(/ {2,}/).toSpliced(4, 1));
  expect([code, writes()]).toEqual([0, []]);
  expect(cells).toEqual([
    ['CLUSTER', 'STATE', 'AGE', 'MACHINES', 'OWNER', 'PROTECTION'],
    [A, 'running', '1d', '1', 'ana', 'kept'],
    [B, 'remains', '1d', '0', '-', `until ${UNTIL}`],
    [C, 'remains', '1d', '0', '-', '-'],
  ]);
});

it("reads the config's owner tags, keep rules and live sources", async () => {
  const { dead, run, config, dir } = tenant();
  dead(A).network.tags.push('owner=ana', 'team=payments');
  dead(B);
  writeFileSync(join(dir, 'live.txt'), `${B}\n`);
  const target = { sweep: { select: ['ci-*'] } };
  const flags = config({ target, live: [{ file: 'live.txt' }], owners: { tags: ['team'] }, keep: [{ cluster: A }] });
  const result = await run(['list', ...flags]);
  expectExit(result, 0);
  expect(result.report.clusters).toMatchObject([
    { id: A, owner: 'payments', protection: { type: 'keep' } },
    { id: B, protection: { type: 'live' } },
  ]);
  expect((await run(['list', ...flags, '--owner-tag', 'owner'])).report.clusters[0].owner).toBe('ana');
});

it('says so when there is no cluster', async () => {
  const { code, stdout } = await tenant().text(['list']);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/^No clusters were found in OpenStack project demo.*\.\n$/),
  ]);
});

it('exits 1, and calls no cluster dead, when the servers cannot be listed', async () => {
  const { running, run, front } = tenant();
  running(A);
  front.middleware.push(async ({ url }, next) => (url.pathname.endsWith('/servers/detail') ? json(403, {}) : next()));
  const result = await run(['list']);
  expectExit(result, 1);
  expect(result.report).toMatchObject({ outcome: 'incomplete', clusters: [{ id: A, state: 'unknown' }] });
});

import { PassThrough } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { json } from '../../simulators/shared/server.ts';
import { expectExit } from '../prune/support.ts';
import { A, B, tenant } from '../tenant/support.ts';

const SELECT = ['destroy', '--select', 'ci-*'];
const SAVE = ['--dry-run', '--save-plan', 'p.json'];

function twoDead() {
  const site = tenant();
  const [mine, other] = [A, B].map((id) => site.dead(id).network);
  return { ...site, mine, other };
}

describe.each([
  ['an extension', '2099-01-31T00:00:00Z', 'extended until 2099'],
  ['an extension that cannot be read', 'next week', 'not a valid time'],
])('%s spares a cluster from a pattern', (_what, value, why) => {
  const mark = `cloudreap-not-before=${value}`;

  it('when it picks', async () => {
    const { run, mine, other, exist } = twoDead();
    mine.tags.push(mark);
    const { report } = await run([...SELECT, '--yes']);
    expect(exist(mine, other)).toEqual([true, false]);
    expect(report.passedOver).toMatchObject([{ id: A, reason: expect.stringContaining(why) }]);
  });

  it('during the prompt', async () => {
    const { text, mine, other, exist } = twoDead();
    const stdin = Object.assign(new PassThrough(), { isTTY: true });
    stdin.once('resume', () => {
      mine.tags.push(mark);
      stdin.write('2\n');
    });
    const result = await text(SELECT, { answer: '', stdin });
    expect(exist(mine, other)).toEqual([true, false]);
    expect(result).toMatchObject({ code: 3, stdout: expect.stringContaining(why) });
  });

  it('after the plan was saved, but not one that was named', async () => {
    const { run, mine, other, exist } = twoDead();
    await run([...SELECT, '--cluster-id', B, ...SAVE]);
    for (const network of [mine, other]) network.tags.push(mark);
    const result = await run(['apply', 'p.json', '--yes']);
    expect(exist(mine, other)).toEqual([true, false]);
    expectExit(result, 3);
  });

  it('from its next round', async () => {
    const { run, front, seed, exist } = tenant();
    const group = (...more: string[]) => seed.securityGroup({ tags: [`openshiftClusterID=${A}`, ...more] });
    let late: { id: string };
    group();
    front.middleware.push((exchange, next) => {
      if (exchange.write) late ??= group(mark);
      return next();
    });
    const result = await run([...SELECT, '--yes']);
    expect(exist(late)).toEqual([true]);
    expectExit(result, 3);
  });
});

it('an extension that is over spares nothing', async () => {
  const { run, mine, other, exist } = twoDead();
  await run([...SELECT, ...SAVE]);
  mine.tags.push('cloudreap-not-before=2020-01-31');
  expectExit(await run(['apply', 'p.json', '--yes']), 0);
  expect(exist(mine, other)).toEqual([false, false]);
});

it('a saved pick does not stand while networks, and so their marks, cannot be listed', async () => {
  const { run, mine, front, seed, writes } = twoDead();
  seed.image({ tags: [`openshiftClusterID=${A}`] });
  await run([...SELECT, ...SAVE]);
  mine.tags.push('cloudreap-not-before=2099-01-31');
  front.middleware.push(async ({ url }, next) => (url.pathname.endsWith('/networks') ? json(403, {}) : next()));
  const result = await run(['apply', 'p.json', '--yes']);
  expect(writes()).toEqual([]);
  expectExit(result, 1);
});

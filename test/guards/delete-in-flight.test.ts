// What the result and the journal say about a delete whose end is not seen.
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { describe, expect, it, vi } from 'vitest';
import { seedLeakedPort } from '../../simulators/openstack/producers.ts';
import { Front, json } from '../../simulators/shared/server.ts';
import '../../src/cli/context.ts';
import { runOperation } from '../../src/engine/run.ts';
import { destroy as destroyOperation } from '../../src/operations/destroy/operation.ts';
import { COMMAND_LINE_WORDING as wording } from '../../src/report/phrases.ts';
import { recordInJournal } from '../../src/sweeper/pass/journal.ts';
import { Target } from '../../src/engine/target.ts';
import { connect } from '../../src/index.ts';
import { StderrJournal } from '../../src/journal/stderr.ts';
import { CloudError } from '../../src/plugin/index.ts';
import { CLOUDS, DEAD } from '../compatibility/clouds.ts';
import { command, DAY } from '../prune/support.ts';
import { scratchDir } from '../support/cli.ts';
import { inProcess, runCommand } from '../support/in-process.ts';
import { MemoryCloud, thing } from '../support/memory-cloud.ts';
import { onVirtualClock, pause } from '../support/virtual-clock.ts';
import { A, cluster, fakeDate, Site } from '../sweeper/support.ts';
import { tenant } from '../tenant/support.ts';

const DESTROY = ['destroy', '--cluster-id', A, '--yes'];
const NOT_SEEN = 'delete request was sent, but the deletion was not confirmed';
const statesIn = ({ resources }) => Object.fromEntries(resources.map(({ key, state }) => [key, state]));
const interrupt = (stop: AbortController) => stop.abort(new Error('interrupted by SIGTERM'));

describe('a destroy that is interrupted while the cloud deletes a server and its root volume', () => {
  async function run(format: string) {
    const root = thing('volume/root', { of: A, links: [{ relation: 'dies-with', to: `server/${A}` }] });
    const site = new Site([...cluster(A, 9), root]);
    const stop = new AbortController();
    site.cloud.behaviour.server = {
      remove: async () => 'accepted',
      async poll() {
        interrupt(stop);
        return new Map();
      },
    };
    return { site, ...(await site.run([...DESTROY, '--format', format], { signal: stop.signal })) };
  }

  it('calls both unconfirmed, and only what it did not reach left', async () => {
    const { site, code, json: report } = await run('json');
    const sent = { [`server/${A}`]: 'unconfirmed', 'volume/root': 'unconfirmed' };
    expect([code, statesIn(report())]).toEqual([1, { ...sent, [`network/${A}`]: 'left' }]);
    expect(statesIn((await site.run(['history', '--format', 'json'])).json())).toEqual(sent);
  });

  it.each(['text', 'markdown', 'html', 'csv'])('says so in %s', async (format) => {
    const { code, stdout } = await run(format);
    expect([code, stdout]).toEqual([1, expect.stringContaining(NOT_SEEN)]);
    expect(stdout).toContain('nothing deleted, 2 unconfirmed, 1 not reached');
  });

  it('says the same at the time limit', async () => {
    const site = new Site(cluster(A, 9));
    site.cloud.behaviour.server = { remove: async () => 'accepted', poll: async () => new Map() };
    const { code, json: report } = await site.run([...DESTROY, '--timeout', '3s', '--format', 'json']);
    expect([code, statesIn(report())[`server/${A}`]]).toEqual([1, 'unconfirmed']);
  });
});

describe('every way of deleting', () => {
  it.each([
    ['destroy', [], DESTROY],
    ['--select', [], ['destroy', '--select', 'ci-*', '--yes']],
    ['--tag', [], ['destroy', '--tag', 'stack=review', '--yes']],
    ['apply', ['destroy', '--cluster-id', A, '--dry-run', '--save-plan', 'plan.json'], ['apply', 'plan.json', '--yes']],
    ['prune', [], ['prune', '--yes']],
    ['sweep', ['sweep'], ['sweep']],
    ["a sweep's prune", ['sweep'], ['sweep']],
  ])('%s writes a delete down before it is sent', async (way, before, argv) => {
    const advance = fakeDate();
    const { run, dead, running, seedIn, front, dir, config } = tenant();
    const seed = seedIn('demo', 3 * DAY);
    const isPrune = way.endsWith('prune');
    if (isPrune) seedLeakedPort(seed, A, running(A, seed).network, `${A}-worker-0-b7x2k`);
    else dead(A, seed);
    seed.securityGroup({ tags: ['stack=review'] });
    const policy = isPrune ? { prune: { limits: { percent: 100 } } } : { ttl: '8h' };
    const flags = argv[0] === 'sweep' ? config({ target: { sweep: { select: [A], ...policy } } }) : [];
    if (before.length) await run([...before, ...flags]);
    advance(2);

    const stop = new AbortController();
    let first: { id: string; journal: string };
    front.middleware.push(async ({ method, url }, next) => {
      if (method !== 'DELETE' || url.pathname.includes('/auth/')) return next();
      const journal = readFileSync(join(dir, 'cloudreap/journal.jsonl'), 'utf8');
      first ??= { id: url.pathname.split('/').at(-1), journal };
      interrupt(stop);
      return next();
    });
    const { code, report } = await run([...argv, ...flags], { signal: stop.signal });
    expect([code, JSON.stringify(report)]).toEqual([1, expect.stringContaining(NOT_SEEN)]);
    expect(first.journal).toMatch(new RegExp(`"event":"deleting".*"id":"${first.id}"`));
    expect((await run(['history', first.id])).report.resources).toMatchObject([{ state: 'unconfirmed' }]);
  });
});

describe.each(Object.keys(CLOUDS))('on %s', (provider) => {
  it.each([1, 4, 9])('nothing is gone unrecorded after an interruption at write %i', async (lastWrite) => {
    const home = scratchDir();
    const { planned, result, remaining } = await onVirtualClock(async () => {
      const { entry, simulator, env, flags } = await CLOUDS[provider]();
      const front = new Front(simulator);
      const stop = new AbortController();
      let writes = 0;
      front.middleware.push(async (exchange, next) => {
        const reply = await next();
        if (exchange.write && ++writes === lastWrite) interrupt(stop);
        return reply;
      });
      const destroy = async (flag: string, more = {}) => {
        const io = { env: { ...env, XDG_STATE_HOME: home }, providers: [inProcess(entry, front)], ...more };
        const argv = ['destroy', '--cluster-id', DEAD, flag, ...flags, '--format', 'json'];
        return statesIn(JSON.parse((await runCommand(argv, io)).stdout));
      };
      const plan = await destroy('--dry-run');
      const ending = await destroy('--yes', { signal: stop.signal });
      await pause(10 * 60_000);
      const keys = Object.keys(plan).filter((key) => plan[key] === 'planned');
      return { planned: keys, result: ending, remaining: await destroy('--dry-run') };
    });
    const history = statesIn((await command(['history'], { env: { XDG_STATE_HOME: home } })).report);
    const mayBeGone = planned.filter((key) => ['deleted', 'detached', 'unconfirmed'].includes(result[key]));
    expect(mayBeGone).not.toEqual([]);
    expect(mayBeGone).toEqual(expect.arrayContaining(planned.filter((key) => !remaining[key])));
    expect(Object.keys(history).sort()).toEqual(mayBeGone.sort());
    // A reply that arrives just after the result was made still reaches the journal, but only for what has really gone.
    for (const key of mayBeGone.filter((one) => history[one] !== result[one]))
      expect([key, result[key], remaining[key]]).toEqual([key, 'unconfirmed', undefined]);
  });
});

describe('history', () => {
  const refusal = (status: number) => json(status, { NeutronError: { type: 'Refused', message: 'no' } });

  it.each([
    ['is refused', [refusal(403)], []],
    ['is refused as in use, again and again', [refusal(409)], []],
    ['never gets a reply', ['cut'], ['unconfirmed']],
    ['loses its reply, and whose retry is refused', ['cut', refusal(403)], ['unconfirmed']],
    ['times out at a gateway, and whose retry is refused', [refusal(504), refusal(403)], ['unconfirmed']],
    ['loses its reply, and whose retry succeeds', ['cut', undefined], ['deleted']],
    ['is refused, and then succeeds', [refusal(409), undefined], ['deleted']],
  ] as const)('of a delete that %s', async (_what, replies, states) => {
    const { run, text, seed, front } = tenant();
    seed.securityGroup({ tags: ['stack=review'] });
    let tries = 0;
    front.middleware.push(
      async ({ method, url }, next) =>
        (method === 'DELETE' && !url.pathname.includes('/auth/') && replies[Math.min(tries++, replies.length - 1)]) ||
        next(),
    );
    await text(['destroy', '--tag', 'stack=review', '--yes']);
    expect(tries).toBeGreaterThanOrEqual(replies.length);
    expect((await run(['history'])).report.resources.map(({ state }) => state)).toEqual(states);
  });

  it('does not list a refused delete that was waiting for its retry when the run was stopped', async () => {
    const site = new Site(cluster(A, 9, { dead: true }));
    const stop = new AbortController();
    site.cloud.behaviour.network = {
      async remove() {
        setTimeout(() => interrupt(stop));
        throw new CloudError('conflict', 'it is in use', { patienceMs: 60_000 });
      },
    };
    const result = await site.run([...DESTROY, '--format', 'json'], { signal: stop.signal });
    expect(statesIn(result.json())).toEqual({ [`network/${A}`]: 'left' });
    expect((await site.run(['history', '--format', 'json'])).json().resources).toEqual([]);
  });
});

describe('a sweep', () => {
  it('does not send a delete that it cannot write down', async () => {
    const advance = fakeDate();
    const site = new Site(cluster(A, 9));
    await site.sweep();
    advance(1);
    site.cloud.behaviour.network = {
      async reread({ key }) {
        // The network is read once more just before its delete.
        if (site.cloud.writes.length) {
          rmSync(site.journalPath, { recursive: true });
          mkdirSync(site.journalPath);
        }
        return [site.cloud.resources.get(key)];
      },
    };
    const { code, report } = await site.sweep();
    expect([code, site.cloud.writes]).toEqual([1, [`remove server/${A}`]]);
    expect(statesIn(report.clusters[0].report)).toEqual({ [`server/${A}`]: 'deleted', [`network/${A}`]: 'left' });
  });

  async function tearDownWithStderr(cloud: MemoryCloud, write: Writable['_write']) {
    const stderr = new Writable({ write }).on('error', () => {});
    const journal = new StderrJournal((text, onWritten) => stderr.write(text, onWritten));
    const session = await (await cloud.entry.load()).connect({} as never, {} as never);
    const limits = () => ({ rate: 1, concurrency: 1 });
    const target = new Target({ provider: 'memory', session, limits, wording, redact: (text) => text });
    const ports = { journal: (entry) => journal.append(entry), flushJournal: () => journal.flush(), log: undefined };
    const errors: string[] = [];
    const request = { clusters: [{ id: A }], isList: false };
    const { report } = await runOperation(target, destroyOperation, request, recordInJournal(ports, {}, {}, errors));
    return { report, journalError: errors[0] };
  }

  it('sends no delete if its journal is a closed stderr', async () => {
    const cloud = new MemoryCloud(cluster(A, 9));
    const { report, journalError } = await tearDownWithStderr(cloud, (_line, _encoding, done) => {
      setImmediate(done, new Error('write EPIPE'));
    });
    expect([cloud.writes, report.exitCode, journalError]).toEqual([[], 1, expect.stringContaining('EPIPE')]);
    expect(Object.values(statesIn(report))).toEqual(['left', 'left']);
  });

  it('waits until a slow stderr has taken the line', async () => {
    const cloud = new MemoryCloud(cluster(A, 9, { dead: true }));
    await tearDownWithStderr(cloud, (line, _encoding, done) => {
      setTimeout(() => {
        cloud.writes.push(JSON.parse(String(line)).event);
        done();
      }, 20);
    });
    await vi.waitFor(() => expect(cloud.writes).toContain('teardown-ended'), 10_000);
    expect(cloud.writes).toEqual(['teardown-started', 'deleting', `remove network/${A}`, 'deleted', 'teardown-ended']);
  });
});

it("a library's onEvent gets none of the journal's events", async () => {
  const cloud = await connect({ provider: new MemoryCloud(cluster(A, 9)).entry, env: {} });
  const types = new Set<string>();
  await cloud.destroy({ cluster: A, onEvent: ({ type }) => types.add(type) }).finally(() => cloud.close());
  expect([...types]).toEqual(['round', 'removed', 'verifying']);
});

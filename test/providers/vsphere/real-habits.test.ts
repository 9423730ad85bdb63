// What a real vCenter does, where it takes the virtual clock or our simulator's own state.
import { describe, expect, it } from 'vitest';
import { Fault } from '../../../simulators/vsphere/faults.ts';
import { seedCluster } from '../../../simulators/vsphere/seed.ts';
import { destroyNamed } from './scenarios/producers.ts';
import {
  before,
  calls,
  destroy,
  expectExit,
  ID,
  INDEX,
  intercept,
  leftSince,
  OTHER,
  startInMemory,
  writes,
} from './site.ts';

const HOUR = 3_600_000;
const WORKER = `${ID}-worker-0-b2c4d`;

async function seeded({ inUsersFolder = false } = {}) {
  const site = await startInMemory();
  const folder = inUsersFolder ? site.seeder.folder('team') : undefined;
  const empty = await site.snapshot();
  return { site, state: site.seeder, empty, ...(await seedCluster(site.seeder, ID, { vms: 2, volumes: 1, folder })) };
}

it('lists the storage policies while others are deleted one after another', async () => {
  const { site, state, empty } = await seeded();
  const others = Array.from({ length: 6 }, (_, n) => state.policy(`short-lived-${n}`));
  intercept(site, (exchange, next) => {
    if (calls('PbmRetrieveContent')(exchange)) state.policies.delete(others.pop());
    return next();
  });
  expectExit(await destroy(site), 0);
  expect(await site.snapshot()).toEqual(empty);
});

describe('the result of a CNS task', () => {
  it('is read in the vsan namespace, and other tasks are not', async () => {
    const { site, state, empty, volumes } = await seeded();
    state.volumeSnapshot('nightly', volumes[0]);
    expectExit(await destroy(site), 0);
    expect(await site.snapshot()).toEqual(empty);
    const polls = site.front.log.filter(({ body }) => body.includes('>Task<'));
    const spoken = new Set(polls.map(({ url, headers }) => `${url.pathname} ${headers.soapaction}`));
    expect(spoken).toEqual(new Set(['/sdk urn:vsan/8.0.0.4', '/sdk urn:vim25/8.0.3.0']));
  });

  it.each(['', '<result xsi:type="DynamicData"></result>'])(
    'is a failed listing when it comes as %j',
    async (hidden) => {
      const { site } = await seeded();
      intercept(site, async (_exchange, next) => {
        const reply = await next();
        return reply === 'cut' ? reply : { ...reply, body: reply.body?.replace(/<result .*?<\/result>/gs, hidden) };
      });
      expect((await destroy(site)).json()).toMatchObject({ exitCode: 1, gaps: [{ service: 'volumes' }] });
      expect(writes(site)).not.toContain('CnsDeleteVolume');
    },
  );
});

it('does not take a group for gone when its host cluster becomes unreadable', async () => {
  const { site, state } = await seeded();
  state.vmGroup(`${ID}-zone1`, []);
  const rereadsHostCluster = ({ body }) => body.includes(`>${state.hostCluster}</obj>`);
  before(site, rereadsHostCluster, () => (state.entity(state.hostCluster).viewOnly = true));
  const result = await destroy(site);
  expectExit(result, 1);
  expect(result.entry(`${ID}-zone1`).state).not.toBe('deleted');
});

describe('a clone that is under way', () => {
  /** The command's clock is a virtual one, so the clone starts with its first request. */
  function clone(site, name: string, folder: string, hiddenMs: number, totalMs = hiddenMs) {
    const id = site.seeder.vm(name, { folder });
    before(site, calls('Login'), () => site.seeder.startCloning(id, hiddenMs, totalMs));
    return id;
  }

  it.each([
    [true, 25_000, 25_000],
    [false, 25_000, 200_000],
    [true, 0, 200_000],
  ])(
    "is waited for (in a user's folder: %s; unreadable for %i ms, busy for %i)",
    async (inUsersFolder, hidden, total) => {
      const { site, empty, folder } = await seeded({ inUsersFolder });
      clone(site, WORKER, folder, hidden, total);
      const result = await destroy(site);
      expectExit(result, 0);
      expect(result.entry(WORKER).state).toBe('deleted');
      expect(await site.snapshot()).toEqual(empty);
    },
  );

  it('is waited for by a later run, which finds only the tag', async () => {
    const { site, state, empty, folder, vms, template } = await seeded({ inUsersFolder: true });
    for (const id of [...vms, template]) state.destroy(id);
    clone(site, WORKER, folder, 25_000);
    expectExit(await destroy(site), 0);
    expect(await site.snapshot()).toEqual(empty);
  });

  it('is waited for in a named folder that is otherwise empty', async () => {
    const site = await startInMemory();
    const folder = site.seeder.folder('k8s');
    const empty = await site.snapshot();
    clone(site, 'capi-md-0-b2c4d', folder, 25_000);
    expectExit(await destroyNamed(site, 'capi'), 0);
    expect(await site.snapshot()).toEqual(empty);
  });

  it("stays if it turns out to be somebody else's", async () => {
    const { site, empty, folder } = await seeded({ inUsersFolder: true });
    clone(site, `${OTHER}-worker-0-b2c4d`, folder, 25_000);
    expectExit(await destroy(site), 0);
    expect(await leftSince(site, empty)).toEqual([`vm ${OTHER}-worker-0-b2c4d`]);
  });

  it('is a failed listing if it does not end, and the rest goes', async () => {
    const { site, empty, folder } = await seeded();
    const id = clone(site, WORKER, folder, HOUR);
    const result = await destroy(site);
    expect(result.json()).toMatchObject({ exitCode: 1, gaps: [{ message: expect.stringContaining(id) }] });
    expect(await leftSince(site, empty)).toEqual([...INDEX, `folder ${ID}`, `vm ${WORKER}`].sort());
  });

  it('is only mentioned in a folder that the cluster has no part in', async () => {
    const { site, state } = await seeded();
    const id = clone(site, 'database', state.folder('finance'), HOUR);
    const result = await destroy(site, '--timeout', '1m');
    expectExit(result, 0);
    expect(result.json().notes).toContainEqual(expect.stringContaining(`${id} in the folder finance`));
  });
});

describe('an attached disk that CNS leaves out', () => {
  async function withUnlisted(unlisted: 'always' | 'while attached') {
    const cluster = await seeded();
    const id = cluster.state.volume('pvc-hidden', { clusters: [ID], unlisted });
    cluster.state.attachVolume(cluster.vms[0], id);
    return { ...cluster, id, name: `${id}.vmdk` };
  }

  it('stays, and is named with the flag that takes it', async () => {
    const { site, empty, id, name } = await withUnlisted('always');
    const result = await destroy(site);
    expectExit(result, 3);
    expect(await leftSince(site, empty)).toEqual(['volume pvc-hidden']);
    expect(result.entry(name)).toMatchObject({
      verdict: 'suspected',
      remedy: expect.stringContaining(`--include ${id}`),
    });
  });

  it('goes with that flag', async () => {
    const { site, empty, id } = await withUnlisted('always');
    expectExit(await destroy(site, '--include', id), 0);
    expect(await site.snapshot()).toEqual(empty);
  });

  it('is not reported as gone when its deletion fails after it was detached', async () => {
    const { site, id, name } = await withUnlisted('always');
    const refusal = new Fault('NoPermission').reply();
    intercept(site, async (exchange, next) => (calls('DeleteVStorageObject_Task')(exchange) ? refusal : next()));
    const result = await destroy(site, '--include', id);
    expectExit(result, 1);
    expect(result.entry(name).state).toBe('failed');
  });

  it('is deleted by its cluster id if CNS lists it again during the run', async () => {
    const { site, empty } = await withUnlisted('while attached');
    const result = await destroy(site);
    expectExit(result, 0);
    expect(await site.snapshot()).toEqual(empty);
    expect(result.json().resources.filter(({ verdict }) => verdict === 'suspected')).toEqual([]);
  });
});

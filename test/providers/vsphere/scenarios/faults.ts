import { expect, it } from 'vitest';
import { element, leaf } from '../../../../providers/vsphere/client/xml.ts';
import { Fault, buildSoapReply } from '../../../../simulators/vsphere/faults.ts';
import { seedCluster } from '../../../../simulators/vsphere/seed.ts';
import { readSoapMethod } from '../../../../simulators/vsphere/simulator.ts';
import {
  before,
  calls,
  destroy,
  expectExit,
  ID,
  INDEX,
  STORAGE,
  installDir,
  intercept,
  leftSince,
  OTHER,
  rereads,
  run,
  type Start,
  writes,
} from '../site.ts';

export function faultScenarios(start: Start) {
  async function seeded(options?: Parameters<Start>[0]) {
    const site = await start(options);
    const empty = await site.snapshot();
    return { site, empty, ...(await seedCluster(site.seeder, ID)) };
  }

  it('reads every page, and falls back to /api', async () => {
    const { site, empty } = await seeded({ pageSize: 2, withoutRest: true });
    expectExit(await destroy(site), 0);
    expect(await site.snapshot()).toEqual(empty);
    expect(site.front.log.some(calls('ContinueRetrievePropertiesEx'))).toBe(true);
    expect(site.front.log.filter(({ url }) => url.pathname.startsWith('/rest'))).toHaveLength(1);
    expect(site.sessions.size).toBe(0);
  });

  it.each([
    ['between two pages', calls('ContinueRetrievePropertiesEx')],
    ['at the first write', ({ write }) => write],
    ['while it waits for a task', ({ body }) => body.includes('>Task<')],
    ['at the policy', calls('PbmDelete')],
    ['at the tag', ({ method, write }) => write && method === 'DELETE'],
  ])('logs in again when both sessions expire %s', async (_when, fits) => {
    const { site, empty } = await seeded({ pageSize: 10 });
    before(site, fits, () => site.sessions.clear());
    expectExit(await destroy(site), 0);
    expect(await site.snapshot()).toEqual(empty);
    expect(site.front.log.filter(calls('Login'))).toHaveLength(2);
  });

  it('does not take a folder for empty when the session expires at its last read', async () => {
    const { site, empty, folder } = await seeded();
    before(site, rereads(folder), async () => {
      await site.seeder.vm('latecomer', { folder, power: 'poweredOff' });
      site.sessions.clear();
    });
    expectExit(await destroy(site), 3);
    expect(await leftSince(site, empty)).toEqual([...INDEX, `folder ${ID}`, 'vm latecomer'].sort());
  });

  it('reports a failed listing for a fault in missingSet, and destroys no folder', async () => {
    const { site, empty, folder } = await seeded();
    const denied = element('missingSet', leaf('path', 'childEntity'), new Fault('NoPermission').embed('fault'));
    const children = new RegExp(`(>${folder}</obj>.*?)<propSet><name>childEntity</name>.*?</propSet>`, 's');
    intercept(site, async (_exchange, next) => {
      const reply = await next();
      return reply === 'cut' ? reply : { ...reply, body: reply.body?.replace(children, `$1${denied}`) };
    });
    const result = await destroy(site);
    expectExit(result, 1);
    expect(result.json().gaps).toMatchObject([
      { service: 'inventory', message: expect.stringContaining('NoPermission') },
    ]);
    const left = await leftSince(site, empty);
    expect(left).toEqual(expect.arrayContaining([...INDEX, `folder ${ID}`]));
    expect(left.filter((line) => line.startsWith('vm '))).toEqual([]);
  });

  it('does not take a folder for empty when a reply leaves out what it holds', async () => {
    const { site, empty, folder } = await seeded();
    const children = new RegExp(`(>${folder}</obj>.*?)<propSet><name>childEntity</name>.*?</propSet>`, 's');
    before(site, rereads(folder), () => site.seeder.vm('latecomer', { folder, power: 'poweredOff' }));
    intercept(site, async (_exchange, next) => {
      const reply = await next();
      return reply === 'cut' ? reply : { ...reply, body: reply.body?.replace(children, '$1') };
    });
    expectExit(await destroy(site), 3);
    expect(await leftSince(site, empty)).toEqual([...INDEX, `folder ${ID}`, 'vm latecomer'].sort());
  });

  it('reports a failed listing for a listing that leaves out a VM', async () => {
    const { site, vms } = await seeded();
    const object = new RegExp(`<objects><obj[^>]*>${vms[0]}</obj>.*?</objects>`, 's');
    intercept(site, async ({ body }, next) => {
      const reply = await next();
      return reply === 'cut' || !body.includes('TraversalSpec')
        ? reply
        : { ...reply, body: reply.body?.replace(object, '') };
    });
    const result = await destroy(site, '--dry-run');
    expectExit(result, 1);
    expect(result.json().gaps[0].message).toContain('returned an incomplete inventory');
  });

  it('reports a failed listing for a listing that never ends', async () => {
    const site = await start({ pageSize: 2 });
    const endless = buildSoapReply('ContinueRetrievePropertiesEx', element('returnval', leaf('token', 'again')));
    intercept(site, async (exchange, next) => (calls('ContinueRetrievePropertiesEx')(exchange) ? endless : next()));
    expect((await destroy(site)).json()).toMatchObject({ exitCode: 1, gaps: [{ service: 'inventory' }] });
  });

  it('notices a disk, a keep tag and a foreign tag that arrive after the scan', async () => {
    const { site, empty, vms } = await seeded();
    const { seeder } = site;
    before(
      site,
      (exchange) => vms.some((vm) => rereads(vm)(exchange)),
      async () => {
        await seeder.attachDisk(vms[0], '[LocalDS_0] finance/ledger.vmdk');
        await seeder.attachTag(await seeder.tag('cloudreap-keep', await seeder.category('ops')), vms[1]);
        await seeder.attachTag(await seeder.tag(OTHER, await seeder.category(`openshift-${OTHER}`)), vms[2]);
      },
    );
    expectExit(await destroy(site), 3);
    const left = (await leftSince(site, empty)).filter((line) => /^(vm|file) /.test(line));
    expect(left).toEqual(['file [LocalDS_0] finance/ledger.vmdk', `vm ${ID}-master-1`, `vm ${ID}-master-2`]);
  });

  it('keeps the tag for a VM that gets it after the last scan, and then takes that VM', async () => {
    const { site, empty, tag } = await seeded();
    let listings = 0;
    const isLastRead = ({ url }) => url.search.includes('list-attached-objects') && ++listings === 3;
    before(site, isLastRead, async () => site.seeder.attachTag(tag, await site.seeder.vm('straggler')));
    const result = await destroy(site);
    expectExit(result, 0);
    expect(result.entry('straggler').state).toBe('deleted');
    expect(await site.snapshot()).toEqual(empty);
  });

  it.each(['its own', "a user's"])('carries on in %s folder while unrelated tags keep being deleted', async (whose) => {
    const site = await start();
    const folder = whose === 'its own' ? undefined : await site.seeder.folder('team');
    const empty = await site.snapshot();
    await seedCluster(site.seeder, ID, { folder });
    let listings = 0;
    intercept(site, async ({ method, url }, next) => {
      const reply = await next();
      if (reply === 'cut' || method !== 'GET' || !/tagging\/(tag|category)$/.test(url.pathname)) return reply;
      const value = [`urn:vmomi:just-deleted-${++listings}:GLOBAL`, ...(JSON.parse(reply.body).value ?? [])];
      return { ...reply, body: JSON.stringify({ value }) };
    });
    expectExit(await destroy(site), 0);
    expect(await site.snapshot()).toEqual(empty);
    const misses = site.front.log.filter(({ url, status }) => url.pathname.includes('just-deleted') && status === 404);
    expect(misses.length).toBeGreaterThanOrEqual(4);
  });

  it('does not read a 404 for its own tag as "nothing tagged"', async () => {
    const { site, tag } = await seeded();
    intercept(site, async ({ url }, next) => (url.pathname.endsWith(tag) ? { status: 404 } : next()));
    const result = await destroy(site);
    expectExit(result, 1);
    expect(result.json().gaps).toMatchObject([{ service: 'tags' }]);
    expect(writes(site).filter((method) => !/Cns|Pbm/.test(method))).toEqual([]);
  });

  it('finishes when the tag still lists VMs that have been destroyed', async () => {
    const { site, empty } = await seeded();
    const restore = intercept(site, async ({ method, write }, next) =>
      write && method === 'DELETE' ? { status: 403 } : next(),
    );
    expectExit(await destroy(site), 1);
    expect(await leftSince(site, empty)).toEqual(INDEX);
    restore();
    expectExit(await destroy(site), 0);
    expect(await site.snapshot()).toEqual(empty);
  });

  it('reports a fault in one item of a result as a failure, and keeps the tag', async () => {
    const site = await start();
    const empty = await site.snapshot();
    await seedCluster(site.seeder, ID, { volumes: 0 });
    await site.seeder.volume('stubborn', { clusters: [ID] });
    const second = await site.seeder.policy(`openshift-storage-policy-${OTHER}`);
    const fault = new Fault('NoPermission', 'not for you').embed('fault');
    const info = element('val', leaf('state', 'success'), element('result', element('volumeResults', fault)));
    const task = `<objects><obj type="Task">task-x</obj>${element('propSet', leaf('name', 'info'), info)}</objects>`;
    intercept(site, async (exchange, next) => {
      const method = readSoapMethod(exchange);
      if (method === 'PbmDelete') return buildSoapReply(method, element('returnval', fault));
      if (method === 'CnsDeleteVolume') return buildSoapReply(method, '<returnval type="Task">task-x</returnval>');
      const reply = await next();
      if (reply === 'cut' || !exchange.body.includes('task-x')) return reply;
      const others = (reply.body.match(/<objects>.*?<\/objects>/gs) ?? []).filter((one) => !one.includes('task-x'));
      return buildSoapReply(method, element('returnval', task, others));
    });
    const failed = { state: 'failed', reason: expect.stringContaining('not for you') };
    const result = await destroy(site);
    expectExit(result, 1);
    expect(result.entry('stubborn')).toMatchObject(failed);
    expect(await leftSince(site, empty)).toEqual(expect.arrayContaining([...INDEX, 'volume stubborn']));
    const policy = await run(site, 'destroy', '--cluster-id', OTHER, '--yes');
    expect(policy.json().resources).toMatchObject([{ id: second, ...failed }]);
  });

  it('holds the policy and the tag while volumes cannot be read, but not when there is no CNS', async () => {
    const site = await start();
    const empty = await site.snapshot();
    await seedCluster(site.seeder, ID, { volumes: 0 });
    let status = 403;
    intercept(site, async ({ service }, next) => (service === 'volumes' ? { status } : next()));
    expectExit(await destroy(site), 1);
    expect(await leftSince(site, empty)).toEqual([...INDEX, `policy openshift-storage-policy-${ID}`].sort());
    status = 404;
    expectExit(await destroy(site), 0);
    expect(await site.snapshot()).toEqual(empty);
  });

  it('empties two vCenters before it deletes any tag, though the first has no tagged folder', async () => {
    const sites = [await start(), await start()];
    const folder = await sites[0].seeder.folder('team');
    const empty = await Promise.all(sites.map((site) => site.snapshot()));
    await seedCluster(sites[0].seeder, ID, { folder });
    await seedCluster(sites[1].seeder, ID);
    const order: string[] = [];
    for (const site of sites) {
      intercept(site, ({ write, service }, next) => (write && order.push(service), next()));
    }
    const { dir, env } = installDir(sites);
    expectExit(await run({ env }, 'destroy', 'cluster', '--dir', dir, '--yes'), 0);
    expect(await Promise.all(sites.map((site) => site.snapshot()))).toEqual(empty);
    expect(order.slice(order.indexOf('tags'))).toEqual(['tags', 'tags', 'tags', 'tags']);
  });

  it('deletes one vCenter’s machines while the other answers 503, keeps the tags and volumes, and finishes later', async () => {
    const down = await seeded();
    const up = await seeded();
    const restore = intercept(down.site, async () => ({ status: 503, body: '<html>no healthy upstream' }));
    const { dir, env } = installDir([down.site, up.site]);
    const first = await run({ env }, 'destroy', '--dir', dir, '--yes');
    expectExit(first, 1);
    expect(first.json().gaps[0].scope).toContain(new URL(down.site.url).host);
    expect(await leftSince(up.site, up.empty)).toEqual([...INDEX, ...STORAGE].sort());
    restore();
    const second = await run({ env }, 'destroy', '--dir', dir, '--yes');
    expectExit(second, 0);
    expect(second.json().target.id).toBe(first.json().target.id);
    for (const { site, empty } of [down, up]) expect(await site.snapshot()).toEqual(empty);
  });
}

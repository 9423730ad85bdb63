import { writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { json as reply } from '../../simulators/shared/server.ts';
import { DEAD, json, LIVE, machine, put, tenant } from '../cli/commands/scenes.ts';
import { simulatedBackend } from '../providers/openstack/support/backend.ts';
import { Builder } from '../providers/openstack/support/builder.ts';
import { command, ID, runningCluster } from '../prune/support.ts';
import { cli } from '../support/cli.ts';
import { MemoryCloud, thing, uses } from '../support/memory-cloud.ts';

const unused = { idleUnlessUsed: { evidence: 'nothing uses it' } };
const listKeys = (entries: { key: string }[]) => entries.map(({ key }) => key).sort();
const audit = (cloud: MemoryCloud, ...flags: string[]) => json(cloud, ['audit', ...flags]);

describe('what is idle', () => {
  it('follows use through any number of links, and through a circle', async () => {
    const chain = (name: string) =>
      [0, 1, 2].map((n) => thing(`network/${name}-${n}`, { ...unused, links: uses(`network/${name}-${(n + 1) % 3}`) }));
    const cloud = new MemoryCloud([
      ...chain('used'),
      ...chain('idle'),
      thing('server/web', { links: uses('network/used-1') }),
      thing('port/loose', { idle: 'it is unbound', links: uses('network/idle-0') }),
    ]);
    const report = await audit(cloud);
    expect(listKeys(report.unowned)).toEqual(['network/idle-0', 'network/idle-1', 'network/idle-2', 'port/loose']);
    expect([report.outcome, report.exitCode, report.waste.resources]).toEqual(['waste-found', 0, 4]);
    expect((await audit(cloud, '--fail-on', 'leaks')).exitCode).toBe(0);
    expect((await audit(cloud, '--fail-on', 'unowned')).exitCode).toBe(4);
  });

  it("does not call a network idle that another project's port or a cluster's leftover is on", async () => {
    const report = await audit(
      new MemoryCloud([
        ...['a', 'b'].map((name) => thing(`network/${name}`, unused)),
        thing('port/guest', { userTags: 'ignored', links: uses('network/a') }),
        thing('port/left', { of: DEAD, links: uses('network/b') }),
      ]),
    );
    expect(report.unowned).toEqual([]);
  });

  it('reports a kept idle resource, but not what it needs', async () => {
    const parked = thing('server/parked', { ...unused, labels: ['cloudreap-keep=true'], links: uses('volume/disk') });
    const { unowned } = await audit(new MemoryCloud([parked, thing('volume/disk', unused)]));
    expect(unowned).toMatchObject([{ key: 'server/parked', kept: true }]);
  });

  it('counts each leftover, orphan and idle resource once, and nothing that is in use', async () => {
    const cloud = put(
      tenant(),
      thing('port/lost', {
        of: LIVE,
        missingMark: 'the tag',
        purpose: { type: 'machine-part' },
        usage: { floatingIps: 1 },
      }),
    );
    const report = await audit(cloud, '--older-than', '0');
    expect(listKeys(report.orphans)).toEqual(['port/lost']);
    expect(listKeys(report.leaks)).toContain('port/lost');
    // Three leftovers, the orphan and the idle volume. The live cluster's server and untagged port are in use.
    expect(report.waste).toEqual({ resources: 5, cores: 0, ramMb: 0, diskGb: 100, floatingIps: 1, loadBalancers: 0 });
    expect((await audit(cloud, '--cluster-id', DEAD)).waste.resources).toBe(3);
  });

  it('is clean for one cluster whatever else is idle in its project', async () => {
    const cloud = new MemoryCloud([machine('server/a', LIVE), thing('volume/old', { idle: 'it is detached' })]);
    expect([(await audit(cloud, '--cluster-id', LIVE)).outcome, (await audit(cloud)).outcome]).toEqual([
      'clean',
      'waste-found',
    ]);
  });
});

describe('on OpenStack', () => {
  async function project() {
    const { member, fixtures, authUrl, provider, front } = await simulatedBackend({ buildMs: 0, deleteMs: {} });
    const run = (...argv: string[]) => command(argv, { env: member.env(authUrl), providers: [provider] });
    const refuse = (path: string) =>
      front.middleware.push(async ({ url }, next) => (url.pathname.endsWith(path) ? reply(403, {}) : next()));
    return { make: new Builder(member, fixtures), run, refuse };
  }

  it('calls nothing idle whose users could not be listed', async () => {
    const { make, run, refuse } = await project();
    const volume = await make.volume('data');
    const image = await make.bootableImage('base');
    await make.attach(
      volume,
      await make.server('web', [await make.port('web', await make.network('net'))], { imageRef: image.id }),
    );
    await make.snapshot('nightly', volume);
    for (const service of ['compute', 'block-storage', 'network'])
      expect((await run('audit', '--skip', service)).report.unowned, service).toEqual([]);
    for (const path of ['/volumes/detail', '/servers/detail', '/ports']) {
      refuse(path);
      expect((await run('audit')).report, path).toMatchObject({ outcome: 'incomplete', unowned: [] });
    }
  });

  it("says so if it cannot read a share's access rules", async () => {
    const { make, run, refuse } = await project();
    await make.share('files');
    refuse('/share-access-rules');
    const { unowned, notes } = (await run('audit')).report;
    expect([unowned, notes]).toEqual([[], [expect.stringContaining('could not check the use of 1 share')]]);
  });

  it('does not take what the cloud or a cluster writes for a tag, and asks for none on a kind that takes none', async () => {
    const { make, run } = await project();
    const image = await make.bootableImage('base', { 'owner_specified.openstack.md5': 'x', hw_disk_bus: 'scsi' });
    const borrowed = await make.network('borrowed', { networkTags: [`${LIVE}-primaryClusterNetwork`] });
    const group = await make.serverGroup('spread');
    await make.server('web', [], { imageRef: image.id, group, metadata: { stack: 'shop' } });
    const { untagged, groups } = (await run('audit')).report;
    expect(untagged.map(({ name }) => name)).toEqual(['base', borrowed.name]);
    expect(groups.map(({ tags, counts }) => [tags, counts])).toEqual([
      [['stack=shop'], { server: 1 }],
      [[], { 'server-group': 1 }],
    ]);
  });
});

describe('tags', () => {
  const tagged = () =>
    new MemoryCloud([
      machine('server/node', LIVE),
      thing('server/a', { labels: ['env=prod', 'stack=shop', 'Owner=ann'] }),
      thing('server/b', { labels: ['env=prod', 'stack=blog', 'owner='] }),
      thing('server/c', { labels: ['env=prod', 'name=c'] }),
      thing('server/d', { labels: ['cloudreap-keep=true'] }),
    ]);
  const listGroups = ({ groups }) => groups.map(({ tags, resources }) => [tags.join(), ...listKeys(resources)]);

  it('groups by a stack, or else by the commonest tag', async () => {
    const report = await audit(tagged(), '--fail-on', 'untagged');
    expect([report.exitCode, listKeys(report.untagged)]).toEqual([4, ['server/d']]);
    expect(listGroups(report)).toEqual([
      ['env=prod', 'server/c'],
      ['stack=blog', 'server/b'],
      ['stack=shop', 'server/a'],
    ]);
  });

  it('names the required tags that each resource outside a cluster lacks', async () => {
    const report = await audit(tagged(), '--require-tag', 'owner', '--require-tag', 'env');
    expect(report.untagged.map(({ id, missingTags }) => [id, ...missingTags])).toEqual([
      ['b', 'owner'],
      ['c', 'owner'],
      ['d', 'owner', 'env'],
    ]);
    expect([report.exitCode, listGroups(report)]).toEqual([0, [['owner=ann,env=prod', 'server/a']]]);
  });

  it.each([
    [['audit', '--require-tag', 'owner=ann'], 'is not a tag key'],
    [['audit', '--require-tag', 'owner,env'], 'is not a tag key'],
    [['audit', '--require-tag', 'owner', '--cluster-id', LIVE], 'cannot be combined with --cluster-id'],
    [['audit', '--fail-on', 'untagged', '--cluster-id', LIVE], 'Remove it or --cluster-id'],
    [['list', '--require-tag', 'owner'], 'Add --resources'],
  ])('refuses %j', async (argv, words) => {
    const { code, stderr } = await cli(argv, { providers: [tagged().entry] });
    expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
  });
});

describe('list --resources', () => {
  it('has one row for each resource, with its cluster and its owner', async () => {
    const cloud = put(tenant(), machine('server/master', LIVE, { labels: ['owner=ann'] }));
    const { resources } = await json(cloud, ['list', '--resources']);
    expect(
      Object.fromEntries(resources.map((one) => [one.key, [one.category, one.cluster, one.owner].join(' ').trim()])),
    ).toEqual({
      'server/master': `cluster ${LIVE} ann`,
      'server/worker': `cluster ${LIVE} ann`,
      'port/worker-0': `cluster ${LIVE} ann`,
      'network/dead-net': `leftover ${DEAD}`,
      'port/dead-api': `leftover ${DEAD}`,
      'volume/dead-pv': `leftover ${DEAD}`,
      'port/dhcp': `cloud ${DEAD}`,
      [`volume/${DEAD}-backup`]: `suspected ${DEAD}`,
      'volume/scratch': 'idle',
      'network/shared': 'untagged',
      'port/db-0': 'untagged',
    });
  });

  it('keeps a tag from being a formula in CSV, and ends with the outcome', async () => {
    const cloud = new MemoryCloud([thing('server/a', { labels: ['owner==1+1'] })]);
    const { stdout } = await cli(['list', '--resources', '--format', 'csv'], { providers: [cloud.entry] });
    const [head, row, summary] = stdout.split('\n').map((line) => line.split(','));
    expect([row[head.indexOf('owner')], row[head.indexOf('state')]]).toEqual(["'=1+1", 'group']);
    expect([summary[0], summary[head.indexOf('state')]]).toEqual(['summary', 'found']);
  });
});

describe('an audit with a config', () => {
  async function configured() {
    const site = await runningCluster();
    const prune = { kubeconfigs: [site.kube.kubeconfig], olderThan: '2h', limits: { percent: 50 } };
    const targets = [{ name: 'ci', provider: 'openstack', sweep: { select: ['prod-*'], prune } }];
    writeFileSync(site.file('config.yaml'), JSON.stringify({ targets }));
    const [balancer, volume] = [site.leakService(), site.leakVolume()];
    return { ...site, balancer, volume, ask: (...argv: string[]) => site.run([...argv, '--config', 'config.yaml']) };
  }
  const listIds = ({ report }) => report.orphans.map(({ id }) => id).sort();

  it("finds the orphans that the sweep finds, with the sweep's kubeconfigs and age, and also orphaned data", async () => {
    const site = await configured();
    const swept = listIds(await site.ask('sweep', '--dry-run'));
    expect(swept).toContain(site.balancer.id);
    const result = await site.ask('audit');
    expect(new Set(listIds(result))).toEqual(new Set([...swept, site.volume.id]));
    expect(result.report.orphans[0].command).toContain(
      `prune --cluster-id ${ID} --kubeconfig ${site.kube.kubeconfig} --older-than 2h`,
    );
    expect(listIds(await site.ask('audit', '--older-than', '30d'))).toEqual([]);
  });

  it('warns if the login may not read volumes, and is incomplete if it may not read Services', async () => {
    const site = await configured();
    site.kube.answer('persistentvolumes', () => reply(403, {}));
    const partly = await site.ask('audit');
    expect([partly.code, partly.report.notes]).toEqual([0, [expect.stringContaining('orphaned data is not listed')]]);
    expect([site.balancer, site.volume].map(({ id }) => listIds(partly).includes(id))).toEqual([true, false]);
    site.kube.answer('services', () => reply(403, {}));
    expect((await site.ask('audit')).report).toMatchObject({ outcome: 'incomplete', orphans: [] });
  });
});

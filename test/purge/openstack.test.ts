// What a purge of an OpenStack project must keep, and why.
import { describe, expect, test } from 'vitest';
import { seedPersistentVolume, seedSite } from '../../simulators/openstack/producers.ts';
import { simulatedKube } from '../prune/support.ts';
import { A, B } from '../tenant/support.ts';
import { itOnVirtualClock as it, project } from './support.ts';

const names = (name: string) => ({ network: name, subnet: name, router: name });

describe('by age', () => {
  it('keeps what a young server needs, and detaches an old network from their common router', async () => {
    const { seed, young, purge, exist } = project();
    const { network, router } = seedSite(seed, names('used'));
    const idle = seed.network({ name: 'idle' });
    seed.routerInterface(router, seed.subnet(idle));
    const server = young.server({ name: 'job', ports: [seed.port(network, { name: 'job' })] });
    const { entry } = await purge();
    expect(exist(server, network, router, idle)).toEqual([true, true, true, false]);
    expect(entry(router).reason).toBe('needed by a resource that is kept: server job is younger than 1h');
  });

  it('names a resource of unknown age, and deletes it only with --older-than 0', async () => {
    const { seed, purge, exist } = project();
    const group = seed.serverGroup({ name: 'spread' });
    expect((await purge()).entry(group)).toMatchObject({ state: 'stays', remedy: 'use --older-than 0 to delete it' });
    await purge(['--older-than', '0']);
    expect(exist(group)).toEqual([false]);
  });

  it('does not delete what appears during the run', async () => {
    const { seed, seedIn, purge, exist, beforeFirstWrite } = project();
    seed.floatingIp();
    const late = [];
    beforeFirstWrite(() => late.push(seedIn('demo', 0).floatingIp()));
    const { entry } = await purge(['--older-than', '0']);
    expect(exist(...late)).toEqual([true]);
    expect(entry(late[0]).reason).toMatch(/appeared during the run/);
  });
});

describe('narrowed', () => {
  it('to servers deletes their root volumes and bindings, and nothing else', async () => {
    const { seed, purge, exist, cloud } = project();
    const { network } = seedSite(seed, names('web'));
    const root = seed.volume();
    const server = seed.server({ name: 'web', networks: [{ uuid: network.id }], rootVolume: root });
    const address = seed.floatingIp({ port_id: cloud.tables.port.first('device_id', server.id).id });
    const { report } = await purge(['--kind', 'server']);
    expect(exist(server, root, address, network)).toEqual([false, false, true, true]);
    expect(report.resources.filter(({ state }) => state === 'stays')).toEqual([]);
  });

  it('by --exclude-kind keeps what that kind needs', async () => {
    const { seed, purge, exist } = project();
    const [used, unused] = [seed.network(), seed.network()];
    const server = seed.server({ name: 'web', ports: [seed.port(used, { name: 'web' })] });
    await purge(['--exclude-kind', 'server']);
    expect(exist(server, used, unused)).toEqual([true, true, false]);
  });

  it('to floating IPs deletes the records that Neutron has published for them, unless one is kept', async () => {
    const { seed, purge, exist, cloud } = project();
    const zone = seed.zone('example.org.');
    const [due, kept] = ['due', 'kept'].map((dns_name) => [
      seed.floatingIp({ dns_name, dns_domain: zone.name }),
      cloud.tables.recordSet.first('name', `${dns_name}.${zone.name}`),
    ]);
    kept[1].description = 'cloudreap-keep';
    await purge(['--kind', 'floating-ip']);
    expect(exist(...due, ...kept, zone)).toEqual([false, false, true, true, true]);
  });

  it('by --only matches ids exactly', async () => {
    const { seed, purge, exist } = project();
    const containers = ['logs', 'Logs', 'a', 'a,logs'].map((name) => seed.container({ name }));
    const { report } = await purge(['--data', '--only', 'Logs', '--only', 'a,logs', '--only', 'typo']);
    expect(exist(...containers)).toEqual([true, false, true, false]);
    expect(report.notes).toContain('no resource has the id typo');
  });
});

describe('protection', () => {
  it('obeys keep rules, and gives exit 3 for a lock only if the resource is otherwise due', async () => {
    const { seed, young, purge, exist, config } = project();
    const golden = seed.image({ name: 'golden-9' });
    young.server({ name: 'new', locked: true });
    const flags = config({ keep: [{ name: 'golden-*' }] });
    expect((await purge(flags)).entry(golden).verdict).toBe('kept');
    const locked = seed.server({ name: 'old', locked: true });
    expect((await purge(flags, 3)).entry(locked).remedy).toMatch(/server unlock/);
    expect(exist(golden, locked)).toEqual([true, true]);
  });

  for (const tag of [
    'cloudreap-keep',
    'shiftstack-prune=keep',
    'cloudreap-expires=2099-01-01',
    'cloudreap-expires=soon',
  ])
    it(`obeys the tag ${tag} if it is added to a server during the run`, async () => {
      const { seed, purge, exist, front } = project();
      const { network, router } = seedSite(seed, names('web'));
      const port = seed.port(network, { name: 'web' });
      const address = seed.floatingIp({ port_id: port.id });
      const server = seed.server({ name: 'web', ports: [port] });
      front.middleware.push(async (exchange, next) => {
        const reply = await next();
        if (exchange.url.pathname.endsWith('/servers/detail') && !exchange.url.search) server.tags = [tag];
        return reply;
      });
      expect((await purge()).entry(server)).toMatchObject({ state: 'stays', spared: true });
      expect(exist(server, port, address, network, router)).toEqual([true, true, true, true, true]);
    });

  it('keeps the resources that share a tag with one that keeps its whole cluster', async () => {
    const { seed, purge, exist } = project();
    seed.floatingIp({ tags: ['job=41', 'cloudreap-keep=whole-cluster', 'cloudreap-kept-mark=job'] });
    const addresses = ['job=41', 'job=42'].map((tag) => seed.floatingIp({ tags: [tag] }));
    await purge();
    expect(exist(...addresses)).toEqual([true, false]);
  });
});

describe('dependencies that OpenStack does not enforce', () => {
  it('keeps the snapshots of a kept image, and the image of a shelved server', async () => {
    const { seed, young, purge, exist } = project();
    const volume = seed.volume();
    const snapshot = seed.snapshot(volume);
    young.image({
      name: 'backup',
      properties: { block_device_mapping: JSON.stringify([{ snapshot_id: snapshot.id }]) },
    });
    const server = seed.server({ name: 'pet', tags: ['cloudreap-keep'] });
    server.status = 'SHELVED_OFFLOADED';
    const shelved = seed.image({ name: 'pet-shelved', properties: { instance_uuid: server.id } });
    await purge(['--data']);
    expect(exist(volume, snapshot, shelved)).toEqual([true, true, true]);
  });

  it('keeps the virtual address of a kept server, with its floating IP', async () => {
    const { seed, purge, exist } = project();
    const { network } = seedSite(seed, names('web'));
    const [vip, spare] = ['vip', 'spare'].map((name) => seed.port(network, { name }));
    const address = seed.floatingIp({ port_id: vip.id });
    const allowed_address_pairs = [{ ip_address: vip.fixed_ips[0].ip_address }, { ip_address: '0.0.0.0/0' }];
    const server = seed.server({ name: 'web', ports: [seed.port(network, { allowed_address_pairs })] });
    server.tags = ['cloudreap-keep'];
    await purge();
    expect(exist(vip, address, spare)).toEqual([true, true, false]);
    server.tags = [];
    await purge();
    expect(exist(vip, address, server)).toEqual([false, false, false]);
  });

  it('keeps a stack that attaches a volume to a kept server', async () => {
    const { seed, purge, exist } = project();
    const template = { resources: { mount: { type: 'OS::Cinder::VolumeAttachment' } } };
    const stacks = [['cloudreap-keep'], []].map((tags, index) => {
      const volume = seed.volume();
      seed.attach(volume, seed.server({ name: 'db', tags }));
      const stack = seed.stack({ stack_name: `mount-${index}`, template });
      stack.parts[0].physicalId = volume.id;
      return stack;
    });
    await purge();
    expect(exist(...stacks)).toEqual([true, false]);
  });

  it("treats a server's snapshot as data, and an ordinary image as none", async () => {
    const { seed, purge, exist } = project();
    const images = [
      seed.image({ name: 'monday', properties: { image_type: 'snapshot' } }),
      seed.image({ name: 'cirros' }),
    ];
    await purge();
    expect(exist(...images)).toEqual([true, false]);
  });

  it('keeps a key that an encrypted image may need', async () => {
    const { seed, young, purge, exist } = project();
    const secrets = [seed.secret({ secret_type: 'symmetric' }), seed.secret({ secret_type: 'opaque' })];
    young.image({ name: 'vault', properties: { cinder_encryption_key_id: secrets[0].id } });
    await purge(['--data']);
    expect(exist(...secrets)).toEqual([true, false]);
  });
});

describe('a kept stack', () => {
  function keptStack() {
    const site = project();
    const template = { resources: { net: { type: 'OS::Neutron::Net', properties: { name: 'shop' } } } };
    const [part] = site.seed.stack({ stack_name: 'shop', tags: 'cloudreap-keep', template }).parts;
    return { ...site, part, network: { id: part.physicalId } };
  }

  it('keeps a part whose type is an alias', async () => {
    const { part, network, purge, exist } = keptStack();
    part.type = 'Shop::Network';
    await purge();
    expect(exist(network)).toEqual([true]);
  });

  for (const [path, status] of [
    ['/stacks', 403],
    ['/resources', 400],
  ] as const)
    it(`keeps its parts, with exit 1, if Heat answers ${status} for ${path}`, async () => {
      const { network, purge, exist, front } = keptStack();
      front.middleware.push(async ({ url }, next) => (url.pathname.endsWith(path) ? { status, body: '{}' } : next()));
      await purge([], 1);
      expect(exist(network)).toEqual([true]);
      await purge(['--skip', 'orchestration']);
      expect(exist(network)).toEqual([false]);
    });
});

describe('other projects', () => {
  it('an admin who has no role in the project reaches nothing beyond it', async () => {
    const { seedIn, purge, exist, as } = project();
    const build = (name: string) => {
      const seed = seedIn(name);
      return [seed.router(), seed.server({ name }), seed.volume(), seed.image({ name }), seed.securityGroup({ name })];
    };
    const [own, ...others] = ['demo', 'other', 'admin'].map(build);
    await purge(['--older-than', '0', '--data'], 0, as('admin'));
    expect(exist(...own)).not.toContain(true);
    expect(exist(...others.flat())).not.toContain(false);
  });

  it("keeps a private image that another project's server uses, and a network that has its port", async () => {
    const { seed, seedIn, purge, exist, as } = project();
    const image = seed.image({ name: 'lent', visibility: 'private' });
    const { network, router } = seedSite(seed, names('lent'));
    const other = seedIn('other');
    other.server({ name: 'guest', imageRef: image.id, ports: [other.port(network)] });
    await purge([], 0, as('admin'));
    expect(exist(image, network, router)).toEqual([true, true, true]);
  });

  it("keeps a router that is the gateway of another project's subnet", async () => {
    const { seed, seedIn, purge, exist } = project();
    const other = seedIn('other');
    const router = seed.router();
    seed.routerInterface(router, other.subnet(other.network({ shared: true })));
    expect((await purge()).entry(router).reason).toMatch(/gateway of another project's subnet/);
    expect(exist(router)).toEqual([true]);
  });

  it('keeps an image that is shared during the run', async () => {
    const { seed, purge, exist, front, cloud } = project();
    const image = seed.image({ name: 'golden' });
    front.middleware.push(async (exchange, next) => {
      const reply = await next();
      if (exchange.url.pathname.endsWith('/members')) image.members = [cloud.user('other').project.id];
      return reply;
    });
    await purge();
    expect(exist(image)).toEqual([true]);
  });
});

describe('clusters', () => {
  it('are deleted whole or not at all', async () => {
    const { seed, young, dead, purge, exist } = project();
    const [withData, growing] = [dead(A), dead(B)];
    const volume = seedPersistentVolume(seed, A, 'pvc-1');
    seedPersistentVolume(young, B, 'pvc-2');
    const reasons = async (flags: string[]) => (await purge(flags)).report.passedOver.map(({ reason }) => reason);
    expect(await reasons([])).toEqual([
      'a cluster is purged only as a whole, and volume pvc-1 holds data. Use --data to delete it',
      expect.stringContaining('volume pvc-2 is younger than 1h'),
    ]);
    expect((await reasons(['--data', '--exclude-kind', 'image']))[0]).toMatch(/image .* is not selected/);
    expect(exist(withData.network, volume, growing.network)).toEqual([true, true, true]);
    await purge(['--data']);
    expect(exist(withData.network, volume, growing.network)).toEqual([false, false, true]);
  });

  it('are skipped if a young resource needs a part of them, and deleted after an old one that does', async () => {
    const { seed, young, dead, purge, exist } = project();
    const [needed, freed] = [dead(A), dead(B)];
    young.loadBalancer(needed.subnet, { name: 'new' });
    const old = seed.loadBalancer(freed.subnet, { name: 'old' });
    const { report } = await purge();
    expect(exist(needed.network, needed.apiPort, freed.network, old)).toEqual([true, true, false, false]);
    expect(report.passedOver).toMatchObject([{ id: A, reason: expect.stringContaining('load balancer new') }]);
  });

  it('that are running are deleted only with --state, and not while a live source lists them', async () => {
    const { running, purge, exist, config, dir } = project();
    const { network } = running(A);
    expect((await purge(['--data'])).report.passedOver).toMatchObject([{ id: A, state: 'running' }]);
    (await import('node:fs')).writeFileSync(`${dir}/live.txt`, `${A}\n`);
    await purge(['--state', 'running', ...config({ live: [{ file: 'live.txt' }] })]);
    expect(exist(network)).toEqual([true]);
    await purge(['--state', 'running']);
    expect(exist(network)).toEqual([false]);
  });

  it('that are skipped only because of a lock give exit 3', async () => {
    const { running, purge, writes } = project();
    const [{ server }] = running(A).masters;
    server.locked_by = 'owner';
    expect((await purge(['--state', 'running'], 3)).entry(server).state).toBe('blocked');
    expect(writes()).toEqual([]);
  });

  it('keep the volumes that their CSI driver created under the default name', async () => {
    const { seed, running, purge, exist } = project();
    const volume = seedPersistentVolume(seed, 'kubernetes', 'pvc-1');
    running(A);
    await purge(['--data']);
    expect(exist(volume)).toEqual([true]);
    await purge(['--data', '--state', 'running']);
    expect(exist(volume)).toEqual([false]);
  });

  it('keep the nodes that cloudreap cannot recognise', async () => {
    const { seed, purge, exist } = project();
    const [network, elsewhere] = [seed.network(), seed.network()];
    const servers = [network, network, elsewhere].map((one, index) =>
      seed.server({ name: `vm${index}`, ports: [seed.port(one, { name: `nic${index}` })] }),
    );
    seed.attach(seedPersistentVolume(seed, 'shop', 'pvc-1'), servers[0]);
    await purge(['--data']);
    expect(exist(...servers)).toEqual([true, true, false]);
  });

  // The API server listens on a real socket, so this runs on the real clock.
  test('keep an untagged volume that a PersistentVolume refers to', async () => {
    const { seed, purge, exist } = project();
    const [used, unused] = [seed.volume(), seed.volume()];
    const spec = { csi: { driver: 'cinder.csi.openstack.org', volumeHandle: used.id } };
    const kube = await simulatedKube([
      { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'static' }, spec },
    ]);
    await purge(['--data', '--kubeconfig', kube.kubeconfig]);
    expect(exist(used, unused)).toEqual([true, false]);
  });
});

describe('a failed listing gives exit 1', () => {
  it('and postpones only what depends on it', async () => {
    const { seed, dead, purge, exist, failListing } = project();
    const [volume, address, cluster] = [seed.volume(), seed.floatingIp(), dead(A)];
    failListing(/\/snapshots\/detail$/);
    expect((await purge(['--data'], 1)).entry(volume).state).toBe('held');
    expect(exist(volume, cluster.network, address)).toEqual([true, true, false]);
  });

  for (const listing of [/\/servers\/detail$/, /\/ports$/])
    it(`and postpones everything if it is ${listing.source}`, async () => {
      const { seed, purge, writes, failListing } = project();
      seed.container({ name: 'logs' });
      seedSite(seed, names('web'));
      failListing(listing);
      await purge(['--data'], 1);
      expect(writes()).toEqual([]);
    });

  it('and releases no floating IP if the login may not read DNS', async () => {
    const { seed, purge, exist, failListing } = project();
    const address = seed.floatingIp();
    failListing(/\/zones$/);
    await purge([], 1);
    expect(exist(address)).toEqual([true]);
  });

  it('and keeps what may be shared', async () => {
    const { seed, purge, exist, failListing } = project();
    const things = [seed.network(), seed.image({ name: 'golden' })];
    failListing(/\/(rbac-policies|members)$/);
    await purge([], 1);
    expect(exist(...things)).toEqual([true, true]);
  });
});

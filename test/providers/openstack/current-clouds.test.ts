// Where current OpenStack releases and public clouds differ from the lab, and sweeps and tags from public bug reports.
import { describe, expect, it } from 'vitest';
import { CINDER_CLUSTER, clusterTag, MANILA_CLUSTER } from '../../../simulators/openstack/producers.ts';
import { type Exchange, json } from '../../../simulators/shared/server.ts';
import { ID, openProject } from '../../guards/openstack-project.ts';
import { onVirtualClock, pause } from '../../support/virtual-clock.ts';

type Project = ReturnType<typeof openProject>;

const DESTROY = ['destroy', '--cluster-id', ID, '--yes'];
const CSI_SHARE = { name: 'pvc-files', metadata: { [MANILA_CLUSTER]: ID } };

const inProject = (work: (project: Project) => Promise<void>) => () => onVirtualClock(() => work(openProject()));

function editReplies({ front }: Project, fits: (exchange: Exchange) => boolean, edit: (body) => void) {
  front.middleware.push(async (exchange, next) => {
    const reply = await next();
    if (reply === 'cut' || reply.status >= 300 || !fits(exchange)) return reply;
    const body = JSON.parse(reply.body as string);
    edit(body);
    return { ...reply, body: JSON.stringify(body) };
  });
}

const isLogin = ({ url }: Exchange) => url.pathname.endsWith('/auth/tokens');

it.each([
  [1, 0],
  [Infinity, 1],
])("a listing that Neutron answers %d times with a deleted parent's 404 gives exit %d", (times, code) =>
  inProject(async (project) => {
    const group = project.seed.securityGroup({ name: `${ID}-worker`, tags: [clusterTag(ID)] });
    const NeutronError = { type: 'SecurityGroupNotFound', message: 'Security group 65b9a612 does not exist' };
    let left = times;
    project.front.middleware.push(async ({ url }, next) =>
      url.searchParams.has('remote_group_id') && left-- > 0 ? json(404, { NeutronError }) : next(),
    );
    expect([(await project.run(DESTROY)).code, project.exists(group)]).toEqual([code, code === 1]);
  })(),
);

describe('a server that Nova reports as DELETED', () => {
  /** After its deletion, the server is shown for `shownMs` and listed for `listedMs`. Returns the time of that deletion. */
  function addLingeringServer(project: Project, shownMs: number, listedMs: number) {
    const { id, name } = project.seed.server({ name: `${ID}-master-0`, metadata: { openshiftClusterID: ID } });
    const server = { id, name, status: 'DELETED', metadata: { openshiftClusterID: ID } };
    let deletedAt: number | undefined;
    const lingers = (ms: number) => !project.exists(server) && Date.now() - (deletedAt ??= Date.now()) < ms;
    editReplies(
      project,
      ({ url }) => /\/servers(\/detail)?$/.test(url.pathname) && !url.search.includes('status'),
      (body) => lingers(listedMs) && body.servers.push(server),
    );
    project.front.middleware.push(async ({ url, write }, next) =>
      !write && url.pathname.endsWith(id) && lingers(shownMs) ? json(200, { server }) : next(),
    );
    return () => Date.now() - deletedAt;
  }

  it.each([
    ['is waited for while it is listed', 20_000, 20_000, 0, 20_000, 30_000],
    ['is gone once it is no longer listed', Infinity, 0, 0, 0, 5000],
    ['fails the run if it is listed for ever', Infinity, Infinity, 1, 600_000, 1_800_000],
  ])('%s', (_title, shownMs, listedMs, code, minMs, maxMs) =>
    inProject(async (project) => {
      const readElapsedMs = addLingeringServer(project, shownMs, listedMs);
      expect((await project.run(DESTROY)).code).toBe(code);
      expect(readElapsedMs()).toBeGreaterThanOrEqual(minMs);
      expect(readElapsedMs()).toBeLessThan(maxMs);
    })(),
  );
});

describe.each([{ OS_OBJECT_STORE_REGION_NAME: 'GRA' }, {}])(
  'Swift in a region of its own, as on OVH, with %o',
  (env) => {
    function moveSwift(project: Project) {
      editReplies(project, isLogin, ({ token }) => {
        for (const service of token.catalog) {
          const regions = service.type === 'object-store' ? ['GRA'] : ['GRA7', 'GRA11'];
          service.endpoints = regions.map((region) => ({ ...service.endpoints[0], region, region_id: region }));
        }
      });
      Object.assign(project.env, { OS_REGION_NAME: 'GRA11' }, env);
      return project.seed.container({ name: `${ID}-image-registry-abcdef`, metadata: { openshiftclusterid: ID } });
    }

    it(
      'loses the registry with the cluster',
      inProject(async (project) => {
        moveSwift(project);
        expect((await project.run(DESTROY)).code).toBe(0);
        expect([...project.cloud.tables.container.all()]).toEqual([]);
      }),
    );

    it(
      'does not make a cluster that may run in the other region look dead',
      inProject(async (project) => {
        moveSwift(project);
        // Designate serves every region too, so the cluster's records there prove no more than its registry.
        const { tables } = project.cloud;
        const row = { ...tables.container.all()[0], id: 'zone', name: 'example.org.' };
        tables.zone.add({ ...row, status: 'ACTIVE' });
        const records = [`heritage=external-dns,external-dns/owner=${ID}`];
        tables.recordSet.add({ ...row, id: 'txt', name: 'a-shop.example.org.', zone_id: 'zone', type: 'TXT', records });
        const auditClusters = async () => (await project.runJson(['audit'])).report.clusters;
        expect(await auditClusters()).toMatchObject([{ id: ID, state: 'unknown', counts: { 'dns-record': 1 } }]);
        project.seed.network({ tags: [clusterTag(ID)] });
        expect(await auditClusters()).toMatchObject([{ id: ID, state: 'remains' }]);
      }),
    );
  },
);

describe('Manila', () => {
  it(
    'loses a share that is in the recycle bin, and keeps a foreign one there',
    inProject(async ({ cloud, seed, run, exists }) => {
      cloud.settings.deleteMs = { share: 20_000 };
      const shares = [seed.share(CSI_SHARE), seed.share(CSI_SHARE), seed.share({ name: 'home' })];
      for (const share of shares) share.is_soft_deleted = true;
      expect((await run(DESTROY)).code).toBe(0);
      expect(shares.map(exists)).toEqual([false, false, true]);
    }),
  );

  it.each(['deferred_deleting', 'error_deferred_deleting'])('has deleted a share that it shows as %s', (status) =>
    inProject(async ({ seed, front, runJson }) => {
      const share = seed.share(CSI_SHARE);
      front.middleware.push(async ({ method }, next) => {
        if (method !== 'DELETE') return next();
        share.status = status;
        return { status: 202 };
      });
      expect((await runJson(DESTROY)).report).toMatchObject({ exitCode: 0, resources: [{ state: 'deleted' }] });
      expect((await runJson(DESTROY)).report.outcome).toBe('nothing-found');
    })(),
  );
});

describe('a state that only a person can clear', () => {
  it.each([
    [{ status: 'awaiting_transfer' }, 'Cancel its transfer request'],
    [{ status: 'extending_error' }, "Ask the cloud's admin to reset its state"],
    [{ status: 'error_deleting' }, "Ask the cloud's admin to reset its state"],
    [{ has_replicas: true }, 'Delete its replicas first'],
    [{ share_group_id: 'group-1' }, 'together with that group'],
  ])('such as a share with %j is named with its remedy', (state, remedy) =>
    inProject(async ({ seed, front, run }) => {
      Object.assign(seed.share(CSI_SHARE), state);
      const refusal = json('has_replicas' in state ? 409 : 403, { forbidden: { message: 'Invalid share' } });
      front.middleware.push(async ({ method }, next) => (method === 'DELETE' ? refusal : next()));
      const { code, stdout } = await run(DESTROY);
      expect(code).toBe(1);
      expect(stdout).toContain(remedy);
      expect(stdout).not.toMatch(/again may help/);
      expect(front.log.filter(({ method }) => method === 'DELETE').length).toBeLessThan(2);
    })(),
  );
});

describe('Keystone', () => {
  it(
    'may call the role Admin, which can still audit another project',
    inProject(async (project) => {
      editReplies(project, isLogin, ({ token }) => {
        for (const role of token.roles) if (role.name === 'admin') role.name = 'Admin';
      });
      project.seed.network({ tags: [clusterTag(ID)] });
      Object.assign(project.env, project.cloud.env('https://cloud.test', { user: 'admin' }));
      const { report } = await project.runJson(['audit', '--project', 'demo', '--skip', 'object-store']);
      expect(report).toMatchObject({ exitCode: 0, clusters: [{ id: ID }] });
    }),
  );

  it(
    'answers 404 for a deleted application credential, which is a refused login and no wrong URL',
    inProject(async ({ env, run }) => {
      const credential = { OS_APPLICATION_CREDENTIAL_ID: 'deleted', OS_APPLICATION_CREDENTIAL_SECRET: 'hunter2' };
      Object.assign(env, credential, { OS_AUTH_TYPE: 'v3applicationcredential' });
      const { code, stderr } = await run(['audit']);
      expect(code).toBe(2);
      expect(stderr).toMatch(/returned HTTP 404.*has not expired or been deleted/);
      expect(stderr).not.toContain('OS_AUTH_URL');
    }),
  );
});

describe('a tag call that Neutron answers with 500', () => {
  it.each([
    [true, []],
    [false, ['failed']],
  ])('is done only if the resource has gone (%s)', (hasGone, failures) =>
    inProject(async ({ cloud, seed, front, runJson }) => {
      const network = seed.network({ name: 'lent', tags: [`${ID}-primaryClusterNetwork`] });
      front.middleware.push(async ({ url }, next) => {
        if (!url.pathname.includes('/tags/')) return next();
        if (hasGone && cloud.tables.network.get(network.id)) cloud.tables.network.delete(network);
        return json(500, { NeutronError: { type: 'HTTPInternalServerError', message: 'Request Failed' } });
      });
      const { code, stderr } = await runJson(DESTROY);
      expect([code, /HTTP 500/.test(stderr)]).toEqual([failures.length, failures.length > 0]);
    })(),
  );
});

describe('cases from public reports', () => {
  async function sweepTwice({ run, withConfig }: Project, top: object = {}) {
    const flags = withConfig(top, { sweep: { select: ['*'], ttl: '30d', minAge: '1s', grace: '1s' } });
    await run(['sweep', ...flags]);
    await pause(2000);
    return (await run(['sweep', ...flags])).code;
  }
  const seedVolume = ({ seed }: Project, id: string) => seed.volume({ metadata: { [CINDER_CLUSTER]: id } });

  it(
    'sweeps nothing while Nova answers 500, so that a running cluster seems to have no server',
    inProject(async (project) => {
      const tags = [clusterTag(ID)];
      project.seed.server({ tags, ports: [project.seed.port(project.seed.network({ tags }), { tags })] });
      seedVolume(project, ID);
      project.front.middleware.push(async ({ url }, next) =>
        url.pathname.includes('/servers') ? { status: 500 } : next(),
      );
      expect(await sweepTwice(project)).toBe(1);
      expect(project.front.log.filter(({ write }) => write)).toEqual([]);
    }),
  );

  it(
    'sweeps nothing when two clusters are due and the limit is one',
    inProject(async (project) => {
      const volumes = [ID, 'ci-b-m4n5q'].map((id) => seedVolume(project, id));
      expect(await sweepTwice(project, { limits: { clusters: 1 } })).toBe(3);
      expect(volumes.map(project.exists)).toEqual([true, true]);
    }),
  );

  it(
    "takes a stack's subnet off the project's network and router, although one DHCP port serves both subnets",
    inProject(async ({ cloud, seed, run, exists }) => {
      cloud.settings.dhcpPorts = false;
      const network = seed.network({ name: 'project-net' });
      const router = seed.router({ name: 'project-router' });
      const subnets = [
        seed.subnet(network),
        seed.subnet(network, { cidr: '172.29.7.0/24', tags: ['stack=review-41'] }),
      ];
      const interfaces = subnets.map((subnet) => seed.routerInterface(router, subnet));
      const fixed_ips = subnets.map(({ id }) => ({ subnet_id: id }));
      const dhcp = seed.port(network, { device_owner: 'network:dhcp', device_id: 'dhcp-agent-1', fixed_ips });
      expect((await run(['destroy', '--tag', 'stack=review-41', '--yes'])).code).toBe(0);
      expect([network, router, dhcp, subnets[0], interfaces[0]].every(exists)).toBe(true);
      expect([subnets[1], interfaces[1]].some(exists)).toBe(false);
    }),
  );
});

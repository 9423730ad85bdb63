// What the lab cannot show: logins, states that it never reaches, seeding, and size.
import { describe, expect, it } from 'vitest';
import { SimulatedOpenStack } from '../../../simulators/openstack/index.ts';
import { seedCluster, seedRegistry } from '../../../simulators/openstack/producers.ts';
import { simulatedBackend } from '../../providers/openstack/support/backend.ts';
import { inventory, list } from '../../providers/openstack/support/inventory.ts';
import { onVirtualClock, pause } from '../../support/virtual-clock.ts';

const domain = { name: 'Default' };

function logIn(cloud: SimulatedOpenStack, method: string, proof: object, project?: string) {
  const auth = {
    identity: { methods: [method], [method]: proof },
    scope: project && { project: { name: project, domain } },
  };
  const url = new URL('https://cloud.example/identity/v3/auth/tokens');
  const { status, headers, body } = cloud.handle({ method: 'POST', url, headers: {}, body: JSON.stringify({ auth }) });
  return { status, id: headers['x-subject-token'], token: JSON.parse(body).token };
}

describe('Keystone', () => {
  const cloud = new SimulatedOpenStack({ tokenLifetimeMs: 60_000, without: ['object-store'] });
  const byPassword = (name: string, project?: string, password = cloud.user(name).password) =>
    logIn(cloud, 'password', { user: { name, password, domain } }, project);

  it("builds the catalog from the request's origin, without the services that the cloud lacks", () => {
    const { catalog } = byPassword('demo', 'demo').token;
    expect(catalog.find(({ type }) => type === 'network').endpoints[0].url).toBe('https://cloud.example/network');
    expect(catalog.map(({ type }) => type)).not.toContain('object-store');
  });

  it('refuses a wrong password and a project without a role, even to an admin', () => {
    const statuses = [
      byPassword('demo', 'demo', 'wrong'),
      byPassword('demo', 'other'),
      byPassword('admin', 'other'),
      byPassword('admin', 'demo'),
    ];
    expect(statuses.map(({ status }) => status)).toEqual([401, 401, 401, 201]);
  });

  it('scopes a token, and refuses a scope with an application credential', () => {
    const unscoped = byPassword('demo');
    expect(unscoped.token.catalog).toBeUndefined();
    expect(logIn(cloud, 'token', { id: unscoped.id }, 'demo').token.project.name).toBe('demo');
    const { id, secret } = cloud.user().credential;
    expect(logIn(cloud, 'application_credential', { id, secret }).token.project.name).toBe('demo');
    expect(logIn(cloud, 'application_credential', { id, secret }, 'demo').status).toBe(401);
  });

  it('lets a token expire', () =>
    onVirtualClock(async () => {
      const headers = { 'x-auth-token': byPassword('demo', 'demo').id };
      const status = () =>
        cloud.handle({ method: 'GET', url: new URL('https://cloud.example/network/v2.0/ports'), headers, body: '' })
          .status;
      await pause(59_000);
      expect(status()).toBe(200);
      await pause(1000);
      expect(status()).toBe(401);
    }));
});

describe('states that the lab never reaches', () => {
  it('lists a server of a down cell in part, and only to a plain query from 2.69 on', async () => {
    const { sim, member } = await simulatedBackend();
    sim.seed().server({ name: 'lost' }).cell_down = true;
    const listed = async (query: string, version: string) =>
      (
        await member.call('compute', 'GET', `/servers/detail${query}`, undefined, {
          'openstack-api-version': `compute ${version}`,
        })
      ).servers;
    const [partial] = await listed('', '2.69');
    expect([partial.status, partial.name]).toEqual(['UNKNOWN', undefined]);
    expect([await listed('', '2.68'), await listed('?limit=10', '2.69')]).toEqual([[], []]);
  });

  it('leaves a soft-deleted server out of listings, with its port still bound', async () => {
    const { sim, member } = await simulatedBackend({ softDelete: true });
    const [{ server, port }] = seedCluster(sim.seed(), 'ci-a-x7k2p', { masters: 1, workers: 0 }).masters;
    await member.call('compute', 'DELETE', `/servers/${server.id}`);
    expect(await list(member, 'server')).toEqual([]);
    expect([server.status, port.device_id]).toEqual(['SOFT_DELETED', server.id]);
  });

  it("keeps a trunk in use until its server's delete has ended", () =>
    onVirtualClock(async () => {
      const { sim, member } = await simulatedBackend({ deleteMs: { server: 5000 } });
      const [{ server, trunk }] = seedCluster(sim.seed(), 'ci-a-x7k2p').masters;
      const deleteTrunk = async () => (await member.attempt('network', 'DELETE', `/trunks/${trunk.id}`)).status;
      await member.call('compute', 'DELETE', `/servers/${server.id}`);
      await pause(4999);
      expect(await deleteTrunk()).toBe(409);
      await pause(1);
      expect(await deleteTrunk()).toBe(204);
    }));
});

describe('seeding', () => {
  it('dates resources back, applies the rules of the API, and does not change a snapshot', () => {
    const cloud = new SimulatedOpenStack();
    const seed = cloud.seed({ ageMs: 86_400_000 });
    const network = seed.network();
    expect(Date.now() - Date.parse(`${network.created_at}Z`)).toBeGreaterThanOrEqual(86_400_000);
    seed.subnet(network);
    expect(() => seed.floatingIp({ port_id: seed.port(network).id })).toThrow('not reachable');
    const before = cloud.snapshot();
    network.tags.push('later');
    expect(before.get(network.id)).toMatchObject({ kind: 'network', tags: [] });
  });

  it('never ends the deletion of a balancer whose secret has gone, which would be stuck on the lab for good', () =>
    onVirtualClock(async () => {
      const { sim, member } = await simulatedBackend();
      const seed = sim.seed();
      const secret = seed.secret();
      const listeners = [{ default_tls_container_ref: `/v1/secrets/${secret.id}` }];
      const { id } = seed.loadBalancer(seed.subnet(seed.network()), { listeners });
      await member.call('secret', 'DELETE', `/secrets/${secret.id}`);
      await member.call('balancer', 'DELETE', `/lbaas/loadbalancers/${id}?cascade=true`);
      await pause(60_000);
      expect(sim.tables.loadBalancer.get(id).provisioning_status).toBe('PENDING_DELETE');
    }));

  it('pages through thousands of resources, each once', async () => {
    const { sim, member } = await simulatedBackend({ dhcpPorts: false });
    const seed = sim.seed();
    const { network } = seedCluster(seed, 'ci-a-x7k2p', { masters: 0, workers: 0 });
    for (let count = 0; count < 2500; count++) seed.port(network);
    const registry = seedRegistry(seed, 'ci-a-x7k2p', 10_001);
    expect((await list(member, 'port')).map(({ id }) => id)).toEqual(
      sim.tables.port.by('network_id', network.id).map(({ id }) => id),
    );
    expect((await inventory(member)).get(registry.name).objects).toBe(10_001);
    const page = await member.call('object', 'GET', `/${registry.name}?format=json`);
    const rest = await member.call('object', 'GET', `/${registry.name}?format=json&marker=${page.at(-1).name}`);
    expect([page.length, rest.length]).toEqual([10_000, 1]);
  });
});

import { type Cases, hasNext, listNames, UNKNOWN } from './probe.ts';

const at = (version: string) => ({ 'openstack-api-version': `compute ${version}` });

export const computeCases: Cases = {
  async 'Nova: locks, and what goes with a server'({ make, nova, answerer, backend, now, gone, check }) {
    const group = await make.serverGroup('group');
    const server = await make.server('server', [], {
      group,
      extraNetworks: [await make.network('net')],
      rootVolume: 'new',
    });
    const path = `/servers/${server.id}`;
    const asAdmin = answerer('compute', await backend.admin());
    check(await now('volume', server.rootVolume)).toMatchObject({
      name: '',
      metadata: {},
      bootable: 'true',
      attachments: [{ server_id: server.id }],
    });
    check(server.image).toBe('');
    await nova(`DELETE ${path}/os-volume_attachments/${server.rootVolume.id}`, [400, 'badRequest']);
    await nova(`DELETE /os-server-groups/${group.id}`, 204);

    await make.lock(server);
    await nova(`DELETE ${path}`, [409, 'is locked']);
    await nova(`POST ${path}/action`, [409, 'conflictingRequest'], { forceDelete: null });
    await nova(`POST ${path}/metadata`, 409, { metadata: { key: 'value' } });
    await nova(`POST ${path}/action`, 202, { unlock: null });
    await asAdmin(`POST ${path}/action`, 202, { 'os-resetState': { state: 'error' } });
    await nova(`POST ${path}/metadata`, 409, { metadata: { key: 'value' } });
    await nova(`PUT ${path}/tags/late`, 409);
    await nova(`PUT ${path}`, 200, { server: { description: 'late' } });

    const elsewhere = await backend.neighbour();
    await answerer('compute', elsewhere)(`GET ${path}`, 404);
    await asAdmin(`POST ${path}/action`, 202, { lock: null });
    await asAdmin(`DELETE ${path}`, 204);
    await gone('server', server);
    await nova(`DELETE ${path}`, [404, 'itemNotFound']);
    await nova(`GET /servers?marker=${server.id}`, 200);
    check(await now('port', server.madePorts[0])).toBeUndefined();
    await gone('volume', server.rootVolume);
  },

  async 'Nova: filters, microversions and paging'({ make, nova, check }) {
    await Promise.all([
      make.server('xc-0', [], { tags: ['a'] }),
      make.server('pre-XC-1', []),
      make.serverGroup('one'),
      make.serverGroup('two'),
    ]);
    const names = async (query: string, version = '2.79') =>
      listNames((await nova(`GET /servers/detail?${query}`, 200, undefined, at(version))).servers);
    const both = ['pre-XC-1', 'xc-0'];
    check(await names('name=x.-')).toEqual(both);
    check(await names('name=^XC')).toEqual(['xc-0']);
    check(await names('tags=A')).toEqual(['xc-0']);
    check(await names('tags=a', '2.25')).toEqual(both);
    check(await names('metadata={"k":"v"}')).toEqual(both);
    check(await names('bogus=1', '2.74')).toEqual(both);
    check(await names('limit=0')).toEqual([]);
    check(await names('changes-since=2000-01-01T00:00:00Z')).toEqual(both);
    check(await names('changes-since=2000-01-01T00:00:00Z&status=SOFT_DELETED')).toEqual([]);
    for (const query of ['bogus=1', 'name=', 'name=(', 'tags=', 'status=bogus', `marker=${UNKNOWN}`])
      await nova(`GET /servers?${query}`, 400);
    await nova('GET /servers?all_tenants=1', 403);
    await nova('GET /servers', 406, undefined, at('2.999'));
    check((await nova('GET /servers/detail', 200, undefined, at('2.1'))).servers[0]).not.toHaveProperty('tags');
    check(hasNext((await nova('GET /servers?limit=2', 200)).servers_links)).toBe(true);
    check(Object.keys(await nova('GET /os-server-groups?limit=1', 200)), 'no links').toEqual(['server_groups']);
    check((await nova('GET /os-server-groups?offset=1', 200)).server_groups).toHaveLength(1);
  },
};

import { ClusterBuilder } from '../../providers/openstack/support/cluster-builder.ts';
import { list } from '../../providers/openstack/support/inventory.ts';
import { times } from '../../providers/openstack/support/session.ts';
import { type Cases, UNKNOWN } from './probe.ts';

export const secretCases: Cases = {
  async 'Barbican: listings, metadata and policy'({ make, answerer, backend, check }) {
    const barbican = answerer('secret');
    const [secret, boxed] = await times(11, (index) => make.secret(`secret-${index}`));
    const page = async (query: string) => {
      const { secrets, total, next } = await barbican(`GET /secrets?${query}`, 200);
      return [secrets.length, total, next !== undefined];
    };
    check(await page('')).toEqual([10, 11, true]);
    check(await page('limit=1000')).toEqual([11, 11, false]);
    check(await page('limit=5&offset=10')).toEqual([1, 11, false]);
    check(await page(`marker=${secret.id}`), 'a marker is ignored').toEqual([10, 11, true]);

    const metadata = `/secrets/${secret.id}/metadata`;
    await barbican(`POST ${metadata}`, 201, { key: 'Mark', value: 'First' });
    await barbican(`POST ${metadata}`, [409, 'description'], { key: 'mark', value: 'Second' });
    await barbican(`PUT ${metadata}/absent`, 404, { key: 'absent', value: 'x' });
    await barbican(`PUT ${metadata}/mark`, 200, { key: 'mark', value: 'Third' });
    check(await barbican(`GET ${metadata}`, 200)).toEqual({ metadata: { mark: 'Third' } });
    const listed = (await barbican('GET /secrets?limit=100', 200)).secrets.find(({ name }) => name === secret.name);
    check(listed).toMatchObject({ secret_ref: secret.ref, secret_type: 'opaque' });
    check(listed.created, 'it has no zone').toMatch(/^[\d-]+T[\d:]+$/);
    for (const field of ['id', 'project_id', 'metadata', 'payload']) check(listed).not.toHaveProperty(field);
    await barbican('POST /secrets', 400, { name: 'x'.repeat(256) });

    const plain = await backend.withoutCreatorRole();
    const neighbour = await backend.neighbour();
    for (const path of ['/secrets', '/containers', metadata]) await answerer('secret', plain)(`GET ${path}`, 403);
    await answerer('secret', neighbour)(`DELETE /secrets/${secret.id}`, 403);
    check(await list(neighbour, 'secret')).toEqual([]);
    const theirs = await new ClusterBuilder(neighbour, backend.fixtures).secret('theirs');
    const asAdmin = answerer('secret', await backend.admin());
    await asAdmin(`GET /secrets/${theirs.id}/metadata`, 403);
    check((await asAdmin('GET /secrets', 200)).total, "an admin lists only the token's project").toBe(11);
    await asAdmin(`DELETE /secrets/${theirs.id}`, 403);
    await make.makePrivate(secret);
    const colleague = await backend.colleague();
    check(await list(colleague, 'secret'), 'a private one is listed').toHaveLength(11);
    await answerer('secret', colleague)(`GET ${metadata}`, 403);
    await answerer('secret', colleague)(`DELETE /secrets/${secret.id}`, 403);

    await make.secretContainer('box', [boxed]);
    check(await list(backend.member, 'secretContainer')).toMatchObject([{ secret_refs: [{ secret_ref: boxed.ref }] }]);
    await answerer('secret', colleague)(`DELETE /secrets/${boxed.id}`, 204);
    await barbican(`DELETE /secrets/${boxed.id}`, 404);
    await barbican(`GET /secrets/${boxed.id}/metadata`, 404);
  },

  async 'Barbican: a secret that a listener uses'({ make, answerer, now, check }) {
    const secret = await make.secret('tls');
    const balancer = await make.loadBalancer('lb', await make.network('net'), { listeners: [] });
    await answerer('balancer')('POST /lbaas/listeners', [400, 'Could not retrieve certificate'], {
      listener: {
        loadbalancer_id: balancer.id,
        protocol: 'TERMINATED_HTTPS',
        protocol_port: 443,
        default_tls_container_ref: secret.ref.replace(secret.id, UNKNOWN),
      },
    });
    const listener = await make.tlsListener('https', balancer, [secret]);
    const refs = { default_tls_container_ref: secret.ref, sni_container_refs: [secret.ref] };
    check(await now('listener', listener)).toMatchObject(refs);
    await answerer('secret')(`DELETE /secrets/${secret.id}`, 204);
    check(await now('listener', listener), 'nothing protects the secret').toMatchObject(refs);
    // As it is now, the balancer would stay in PENDING_DELETE for ever.
    const { ref } = await make.secret('replacement');
    await answerer('balancer')(`PUT /lbaas/listeners/${listener.id}`, 200, {
      listener: { default_tls_container_ref: ref, sni_container_refs: [ref] },
    });
  },
};

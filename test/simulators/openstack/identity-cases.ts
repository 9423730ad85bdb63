import { type Cases, UNKNOWN } from './probe.ts';

export const identityCases: Cases = {
  async 'Keystone: the pages of the project list'({ answerer, backend, check }) {
    const keystone = answerer('identity', await backend.admin());
    await answerer('identity')('GET /projects', 403);
    const first = await keystone('GET /projects?limit=2', 200);
    check(first).toMatchObject({ projects: [{}, {}], truncated: true });
    check(new URL(first.links.next).searchParams.get('marker')).toBe(first.projects[1].id);
    const last = await keystone('GET /projects?limit=1000', 200);
    check([last.links.next, last.truncated]).toEqual([null, undefined]);
    await keystone(`GET /projects?limit=2&marker=${UNKNOWN}`, [404, 'could not be found']);
  },
};

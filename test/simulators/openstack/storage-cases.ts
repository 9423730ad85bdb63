import { unprotect } from '../../providers/openstack/support/purge.ts';
import { times, until } from '../../providers/openstack/support/session.ts';
import { type Cases, hasNext, listNames, UNKNOWN } from './probe.ts';

const at = (version: string) => ({ 'openstack-api-version': `volume ${version}` });
const NOT_AVAILABLE: [number, string] = [400, 'Volume status must be available or error'];

export const storageCases: Cases = {
  async Cinder({ make, cinder, nova, now, gone, check }) {
    const data = await make.volume('data', { metadata: { key: 'Value' } });
    const root = await make.volume('root', { bootable: true });
    const server = await make.server('server', [], { rootVolume: root });
    const [{ attachments }, snapshot] = await Promise.all([make.attach(data, server), make.snapshot('snapshot', root)]);
    await cinder(`DELETE /volumes/${data.id}?cascade=true`, NOT_AVAILABLE);
    await cinder(`DELETE /volumes/${data.id}?force=true`, [403, 'forbidden']);
    await cinder(`DELETE /attachments/${attachments[0].attachment_id}`, [409, 'ConflictNovaUsingAttachment']);
    await cinder(`POST /volumes/${root.id}/metadata`, 200, { metadata: { stamp: 'x' } });

    const names = async (query: string, version = '3.0') =>
      listNames((await cinder(`GET /volumes/detail?${query}`, 200, undefined, at(version))).volumes);
    check(await names('metadata={"key":"value"}')).toEqual(['data']);
    check(await names('name=dat')).toEqual([]);
    check(await names('bogus=1', '3.30')).toEqual(['data', 'root']);
    check(await names('all_tenants=1')).toEqual(['data', 'root']);
    await cinder('GET /volumes/detail?bogus=1', 400, undefined, at('3.31'));
    check(hasNext((await cinder('GET /volumes/detail?limit=1', 200)).volumes_links)).toBe(true);

    await nova(`DELETE /servers/${server.id}`, 204);
    await gone('server', server);
    await until('the root volume to be left behind', async () => (await now('volume', root)).status === 'available');
    await cinder(`DELETE /volumes/${root.id}`, NOT_AVAILABLE);
    await cinder(`DELETE /volumes/${root.id}?cascade=true`, 202);
    await gone('snapshot', snapshot);
    await cinder(`DELETE /volumes/${data.id}`, 202);
    await gone('volume', data);
    await cinder(`DELETE /volumes/${data.id}`, [404, 'itemNotFound']);
    await cinder(`GET /volumes/detail?marker=${data.id}`, 404);
  },

  async Glance({ make, answerer, backend, check }) {
    const glance = answerer('image');
    const image = await make.image('protected', { protected: true, tags: ['a', 'word'] });
    await make.image('hidden', { os_hidden: true, tags: ['a'] });
    const names = async (query: string) => listNames((await glance(`GET /images?${query}`, 200)).images);
    check(await names('tag=a')).toEqual(['protected']);
    check(await names('tag=a&os_hidden=true')).toEqual(['hidden']);
    check(await names('tags=word')).toEqual([]);
    check(await names('tags=aa'), 'each letter is a tag').toEqual(['protected']);
    check(await names(`owner=${backend.member.projectId}`)).toEqual(['protected']);
    check((await glance('GET /images?limit=1', 200)).next).toMatch(/^\/v2\/images\?/);
    await glance(`DELETE /images/${image.id}`, [403, 'is protected and cannot be deleted']);
    await answerer('image', await backend.admin())(`DELETE /images/${image.id}`, 403);
    await unprotect(backend.member, image);
    await glance(`DELETE /images/${image.id}`, 204);
    await glance(`DELETE /images/${image.id}`, 404);
    await glance(`GET /images?marker=${image.id}`, 400);
  },

  async Swift({ make, answerer, now, check }) {
    const swift = answerer('object');
    const container = await make.container('box', { openshiftClusterID: 'Ci-A' }, ['a b', 'c/d', 'e']);
    const bulk = (names: string[]) =>
      swift('POST ?bulk-delete', 200, names.join('\n'), { 'content-type': 'text/plain' });
    check(await now('container', container)).toMatchObject({
      objects: 3,
      metadata: { 'x-container-meta-openshiftclusterid': 'Ci-A' },
    });
    check(listNames(await swift('GET /box?format=json&limit=1&marker=a%20b', 200))).toEqual(['c/d']);
    await swift('DELETE /box', [409, '<html>']);
    await swift('GET /box?limit=10001', 412);
    check(await bulk(['box'])).toMatchObject({
      'Response Status': '400 Bad Request',
      Errors: [['box', '409 Conflict']],
    });
    const tooMany = await bulk(Array.from({ length: 10_001 }, () => 'box/e'));
    check(tooMany).toMatchObject({
      'Response Status': '413 Request Entity Too Large',
      'Number Deleted': 0,
      Errors: [],
    });
    const all = await bulk(['box/a%20b', 'box/c/d', 'box/e', 'box/absent', 'box']);
    check(all).toMatchObject({ 'Response Status': '200 OK', 'Number Deleted': 4, 'Number Not Found': 1 });
    await swift('DELETE /box', 404);
  },

  async Manila({ make, answerer, gone, check }) {
    const manila = answerer('share');
    const [share] = await times(2, (index) => make.share(`share-${index}`, { metadata: { index: String(index) } }));
    const snapshot = await make.shareSnapshot('snapshot', share);
    const names = async (query: string) => listNames((await manila(`GET /shares/detail?${query}`, 200)).shares);
    check(await names('metadata={"index":"1"}')).toEqual(['share-1']);
    const first = await names('limit=1');
    check(await names(`limit=1&marker=${UNKNOWN}`), 'a marker is ignored').toEqual(first);
    check(new Set([...first, ...(await names('limit=1&offset=1'))])).toEqual(new Set(['share-0', 'share-1']));
    await manila(`DELETE /shares/${share.id}`, [403, 'Invalid share: Share still has 1 dependent snapshots.']);
    await manila(`DELETE /snapshots/${snapshot.id}`, 202);
    await gone('shareSnapshot', snapshot);
    await manila(`DELETE /shares/${share.id}`, 202);
    await gone('share', share);
  },
};

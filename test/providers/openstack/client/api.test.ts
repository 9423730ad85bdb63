import { describe, expect, it } from 'vitest';
import { path } from '../../../../providers/openstack/client/api.ts';
import { scripted, signal } from './service.ts';

describe('version discovery', () => {
  const nova = (highest: string) => ({ version: { id: 'v2.1', version: highest } });
  const cinder = {
    versions: [
      { id: 'v2.0', version: '' },
      { id: 'v3.0', version: '3.70' },
    ],
  };

  it.each([
    ['network', 'https://h:9696', {}, 'https://h:9696/v2.0', undefined],
    ['network', 'https://h/networking/v2.0/', {}, 'https://h/networking/v2.0', undefined],
    ['image', 'https://v2/', {}, 'https://v2/v2', undefined],
    ['object-store', 'https://h/swift/v1', {}, 'https://h/swift/v1', undefined],
    ['compute', 'https://h/compute/v2.1', { '/compute/v2.1/': nova('2.93') }, 'https://h/compute/v2.1', '2.79'],
    ['compute', 'https://h/v2/p1', { '/v2.1/': nova('2.60') }, 'https://h/v2.1/p1', '2.60'],
    ['compute', 'https://h', { '/': { versions: { values: [{ max_version: '2.100' }] } } }, 'https://h/v2.1', '2.79'],
    ['block-storage', 'https://h/volume', { '/volume/v3/': cinder }, 'https://h/volume/v3/p1', '3.43'],
    ['block-storage', 'https://h/v3', { '/': cinder }, 'https://h/v3', '3.43'],
    ['block-storage', 'https://h/v2/p1', {}, 'https://h/v2/p1', undefined],
  ] as const)('reads %s at %s', async (service, url, documents, base, microversion) => {
    const { api } = scripted(service, url, ({ pathname }) =>
      pathname in documents ? { json: documents[pathname] } : { status: 404 },
    );
    const endpoint = await api.endpoint(signal);
    expect([endpoint.base, endpoint.microversion]).toEqual([base, microversion]);
  });

  it('refuses a Nova that hides tags', async () => {
    const { api } = scripted('compute', 'https://h/v2.1', () => ({ json: nova('2.9') }));
    await expect(api.endpoint(signal)).rejects.toThrow('needs 2.26 to read tags');
  });

  it('is tried again after a failure', async () => {
    let status = 500;
    const { api } = scripted('compute', 'https://h/v2.1', () => ({ status, json: nova('2.93') }));
    await expect(api.endpoint(signal)).rejects.toThrow('HTTP 500');
    status = 200;
    expect((await api.endpoint(signal)).microversion).toBe('2.79');
  });
});

describe('a call', () => {
  const neutron = (answer) => scripted('network', 'https://h', answer);

  it('logs in again after a 401, but not for ever', async () => {
    const { api, requests } = neutron(() => ({ status: 401 }));
    await expect(api.call({ path: '/ports' }, signal)).rejects.toMatchObject({ kind: 'denied' });
    expect(requests.map(({ headers }) => headers['x-auth-token'])).toEqual(['token-0', 'token-1', 'token-2']);
  });

  it('takes no page for a deletion, and follows no redirect', async () => {
    await expect(
      neutron(() => ({ body: '<html>Sign in</html>' })).api.delete({ path: '/ports/1' }, signal),
    ).rejects.toMatchObject({ kind: 'transient' });
    const { api, requests } = neutron(() => ({ status: 302, headers: { location: 'https://elsewhere.test' } }));
    await expect(api.delete({ path: '/ports/1' }, signal)).rejects.toThrow('HTTP 302');
    expect(requests).toHaveLength(1);
  });

  it.each([
    [{ json: { NeutronError: { type: 'TrunkInUse', message: 'in use' } } }, 'HTTP 409 TrunkInUse: in use'],
    [{ json: { conflictingRequest: { message: 'is locked' } } }, 'HTTP 409: is locked'],
    [{ json: { faultstring: 'Invalid state' } }, 'HTTP 409: Invalid state'],
    [{ body: '<html><h1>Conflict</h1>\n<p>Not empty</p></html>' }, 'HTTP 409: Conflict Not empty'],
  ])('reports the error %j', async (reply, message) => {
    await expect(neutron(() => ({ status: 409, ...reply })).api.call({ path: '/x' }, signal)).rejects.toThrow(message);
  });

  it('keeps a name inside one path segment', () => {
    expect(path`/ports/${'a/../b?c'}`).toBe('/ports/a%2F..%2Fb%3Fc');
    for (const name of ['', '.', '..']) expect(() => path`/${name}`).toThrow('cannot be used in a URL');
  });
});

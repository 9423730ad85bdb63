// A complete provider. It only reports facts. cloudreap decides what to delete and in which order, and verifies the
// result.
import { CloudError, failureKindOf, labelsOf, resourceKey, ScanLog, UsageError } from 'cloudreap/plugin';

const SERVICE = 'api';

/** @returns {import('cloudreap/plugin').Resource} */
function describe(kind, item) {
  const { cluster } = item.tags;
  return {
    key: resourceKey(kind, item.id),
    kind,
    id: item.id,
    name: item.name,
    role: kind,
    labels: labelsOf(item.tags),
    claims: cluster ? [{ cluster, strength: 'mark', evidence: `tag cluster=${cluster}` }] : [],
    // A machine is deleted before its network. If the machine is kept, the network is blocked.
    links: item.network ? [{ relation: 'uses', to: resourceKey('network', item.network) }] : [],
    // If the machines could not be listed, a network may still be in use, so it must not be deleted.
    needs: kind === 'network' ? ['machines'] : [],
    data: undefined,
  };
}

/** @type {import('cloudreap/plugin').Provider} */
const provider = {
  name: 'toy',
  services: { [SERVICE]: { rate: 20, concurrency: 4 } },

  async connect({ settings: { url } }, host) {
    if (!URL.canParse(url)) throw new UsageError('a toy target needs a url');
    // This client is rate-limited, retries, and honours the proxy variables.
    const http = host.http();
    const call = async (method, path, signal) => {
      const { status, body } = await http.request({ service: SERVICE, method, url: new URL(path, url).href, signal });
      if (status < 300 || (method === 'DELETE' && status === 404)) return body;
      throw new CloudError(failureKindOf(status), `${method} ${path} answered ${status}`, { status });
    };
    const list = async (kind, signal) =>
      JSON.parse(await call('GET', `/${kind}s`, signal)).map((item) => describe(kind, item));
    const kinds = ['machine', 'network'].map((name) => ({
      name,
      service: SERVICE,
      // The toy cloud refuses to delete a network that is in use, so a fresh read need not show who uses it.
      reread: async ({ key }, { signal }) => (await list(name, signal)).filter((resource) => resource.key === key),
      async remove({ id }, { signal }) {
        await call('DELETE', `/${name}s/${encodeURIComponent(id)}`, signal);
        return 'gone';
      },
    }));
    return {
      place: { id: url, label: `the toy cloud at ${String(url)}` },
      kinds,
      async scan(request) {
        // ScanLog reports a listing that fails, so that it is never mistaken for an empty one.
        const log = new ScanLog(request);
        const read = ({ name }) => log.read(SERVICE, `${name}s`, () => list(name, request.signal));
        const lists = await Promise.all(kinds.map(read));
        return log.inventory(lists.flatMap((resources) => resources ?? []));
      },
    };
  },
};

/** @type {import('cloudreap/plugin').ProviderEntry} */
export default {
  name: 'toy',
  settings: [{ key: 'url', type: 'string', description: "the toy cloud's address" }],
  detect: () => false,
  load: async () => provider,
};

// A cloud of networks and machines, for provider.mjs to talk to.
import { once } from 'node:events';
import { createServer } from 'node:http';

function answer(state, { method, url }) {
  const [, collection, id] = url.split('/');
  if (!Object.hasOwn(state, collection)) return [404];
  if (method === 'GET') return [200, state[collection]];
  if (method !== 'DELETE') return [405];
  if (!state[collection].some((item) => item.id === id)) return [404];
  if (state.machines.some((machine) => machine.network === id)) return [409];
  state[collection] = state[collection].filter((item) => item.id !== id);
  return [204];
}

export async function startToyCloud(port = 0) {
  const state = {
    networks: [
      { id: 'n1', name: 'dead-net', tags: { cluster: 'dead-x7k2p' } },
      { id: 'n2', name: 'live-net', tags: { cluster: 'live-b4m9q' } },
    ],
    machines: [
      { id: 'm1', name: 'dead-master', network: 'n1', tags: { cluster: 'dead-x7k2p' } },
      { id: 'm2', name: 'live-master', network: 'n2', tags: { cluster: 'live-b4m9q' } },
      { id: 'm3', name: 'bastion', network: 'n2', tags: {} },
    ],
  };
  const server = createServer((request, response) => {
    const [status, body] = answer(state, request);
    response.writeHead(status).end(JSON.stringify(body));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { state, url: `http://127.0.0.1:${server.address().port}`, close: () => void server.close() };
}

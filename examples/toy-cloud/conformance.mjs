// Usage: node --test conformance.mjs
import { test } from 'node:test';
import { conformanceChecks } from 'cloudreap/conformance';
import { startToyCloud } from './cloud.mjs';
import provider from './provider.mjs';

async function start() {
  const { state, url, close } = await startToyCloud();
  const items = () => new Map([...state.networks, ...state.machines].map((item) => [item.id, item]));
  return {
    provider,
    settings: { url },
    cluster: 'dead-x7k2p',
    goes: ['n1', 'm1'],
    snapshot: () => structuredClone(items()),
    keep({ id }) {
      items().get(id).tags['cloudreap-keep'] = 'true';
      return id;
    },
    close,
  };
}

for (const { name, run } of conformanceChecks(start)) await test(name, run);

import { expect, it } from 'vitest';
import { sleep } from '../../src/plugin/index.ts';
import { A, B, cluster, Site } from './support.ts';

it('a target that hangs spares a cluster with no machine, and none that has one', async () => {
  const sweep = { select: ['ci-*'], ttl: '8h', timeout: '10s' };
  const targets = [
    { name: 'ci', provider: 'memory', sweep },
    { name: 'hangs', provider: 'memory' },
  ];
  const site = new Site([...cluster(A, 9), ...cluster(B, 2, { dead: true })], { targets });
  const provider = await site.cloud.entry.load();
  let logins = 0;
  const connect = (request, host) => (logins++ ? sleep(600_000, request.signal) : provider.connect(request, host));
  const providers = [{ ...site.cloud.entry, load: async () => ({ ...provider, connect }) }];
  expect(await site.sweep([], { providers })).toMatchObject({ code: 1, states: { [A]: 'marked', [B]: 'unknown' } });
});

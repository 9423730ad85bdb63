import { pino } from 'pino';
import { expect, it } from 'vitest';
import { Secrets } from '../../src/targets/secrets.ts';
import { withDiscovery } from '../../src/targets/survey.ts';
import { A, tenant } from '../tenant/support.ts';

it('a survey refuses every change that a kind offers', async () => {
  const { as, running, writes } = tenant();
  running(A);
  const runtime = { ...as('demo'), log: pino({ level: 'silent' }), secrets: new Secrets() };
  const { signal } = new AbortController();
  await withDiscovery({ provider: 'openstack', settings: { allProjects: true } }, runtime, signal, async ([look]) => {
    const target = await look.open(signal);
    const server = [...(await target.scan(signal)).resources()].find(({ role }) => role === 'machine');
    const kind = target.kind(server.kind);
    const context: any = { cluster: A, signal };
    const changes = [
      () => kind.remove(server, context),
      () => kind.stamp(server, context),
      () => kind.mark.write(server, context),
      () => kind.labeller.write(server, 'key', 'value', context),
      () => kind.labeller.erase(server, 'openshiftclusterid', context),
    ];
    for (const change of changes) await expect(change()).rejects.toThrow('opened by discovery is read-only');
    // An audit asks which kinds can be marked, and with what.
    expect([kind.mark.label(A), target.kind('server-group').mark]).toEqual([`openshiftClusterID=${A}`, undefined]);
    await target.close();
  });
  expect(writes()).toEqual([]);
});

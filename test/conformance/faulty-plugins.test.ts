// Each check has to fail for a plugin that has its fault.
import { expect, it } from 'vitest';
import { conformanceChecks } from '../../src/conformance/index.ts';
import { CloudError, type Kind, type Resource, ScanLog } from '../../src/plugin/index.ts';
import { thing } from '../support/memory-cloud.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';

const OURS = 'dead-x7k2p';

interface Faults {
  facts?: Partial<Resource>;
  kind?(all: Map<string, Resource>): Partial<Kind>;
  swallowsErrors?: boolean;
}

function start({ facts, kind, swallowsErrors }: Faults) {
  const made = [thing('disk/ours', { of: OURS, ...facts }), thing('disk/theirs')];
  const all = new Map(made.map((one) => [one.key, one]));
  const disks: Kind = {
    name: 'disk',
    service: 'api',
    reread: async ({ key }) => [...all.values()].filter((one) => one.key === key),
    async remove({ key }) {
      all.delete(key);
      return 'gone';
    },
    ...kind?.(all),
  };
  const connect = async (_request, host) => ({
    place: { id: 'p', label: 'p' },
    kinds: [disks],
    async scan(request) {
      const log = new ScanLog(request);
      const reply = host.send({ service: 'api', signal: request.signal }, async () => ({ status: 200, headers: {} }));
      const listing = reply.then(() => [...all.values()], swallowsErrors ? () => [] : undefined);
      return log.inventory((await log.read('api', 'disks', () => listing)) ?? []);
    },
  });
  return {
    provider: {
      name: 'p',
      settings: [],
      detect: () => false,
      load: async () => ({ name: 'p', services: {}, connect }),
    },
    cluster: OURS,
    goes: ['disk/ours'],
    snapshot: () => structuredClone(all),
    keep({ key }) {
      all.set(key, { ...all.get(key), labels: ['cloudreap-keep'] });
      return key;
    },
  };
}

const PLUGINS: [string, Faults, RegExp | undefined][] = [
  ['no fault', {}, undefined],
  ['no fresh read, as in 0.1.0', { kind: () => ({ reread: undefined }) }, undefined],
  ['a misspelt scope', { facts: { needs: ['disk'] } }, /needs the scope "disk", which is not one of its scopes/],
  [
    'a claim with the controllerName of 0.2.0',
    { facts: { claims: [{ cluster: 'demo', strength: 'mark', evidence: 'tag', controllerName: true }] } },
    /has controllerName\. Set nameKind/,
  ],
  ['a time without a zone', { facts: { createdAt: '2026-01-01T00:00:00' } }, /createdAt/],
  [
    'a failed listing that counts as empty',
    { swallowsErrors: true },
    /api is down, but the scan reported no failed listing/,
  ],
  ['a fresh read from a cache', { kind: () => ({ reread: async (one) => [one] }) }, /although it had a keep tag/],
  ['a fresh read that finds nothing', { kind: () => ({ reread: async () => [] }) }, /a fresh read did not return it/],
  [
    'a delete that is only said to be conditional',
    { kind: () => ({ isConditional: () => true }) },
    /although it had a keep tag/,
  ],
  [
    'a delete that takes more',
    { kind: (all) => ({ remove: async () => (all.clear(), 'gone') }) },
    /a destroy removes the cluster's resources/,
  ],
  [
    'a delete that fails on what has gone',
    {
      kind: (all) => ({
        async remove({ key }) {
          if (!all.delete(key)) throw new CloudError('fatal', 'HTTP 404');
          return 'gone';
        },
      }),
    },
    /HTTP 404/,
  ],
];

it.each(PLUGINS)('a plugin with %s', async (_what, faults, complaint) => {
  const failures: string[] = [];
  for (const { name, run } of conformanceChecks(() => start(faults)))
    await onVirtualClock(run).catch((error) => failures.push(`${name}: ${error.message}`));
  if (complaint) expect(failures.join('\n')).toMatch(complaint);
  else expect(failures).toEqual([]);
});

// A prune never deletes what is referred to or in use, also if that changes during the run, and leaves no other garbage.
// @module-tag long
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { openshift } from '../../simulators/kubernetes/objects.ts';
import { SimulatedKubernetes, TOKEN } from '../../simulators/kubernetes/server.ts';
import { json } from '../../simulators/shared/server.ts';
import { runOperation } from '../../src/engine/run.ts';
import { prune as pruneOperation } from '../../src/operations/prune/operation.ts';
import { KubernetesClient } from '../../src/kubernetes/client.ts';
import { Kubeconfigs } from '../../src/kubernetes/roots/kubeconfigs.ts';
import { openTarget } from '../../src/targets/open.ts';
import { Secrets } from '../../src/targets/secrets.ts';
import { latency } from '../support/in-process.ts';
import { onVirtualClock, pause } from '../support/virtual-clock.ts';
import { type Piece, PIECES, type World, WORLDS } from './prune/worlds.ts';

const CASES = Number(process.env.PROPERTY_CASES ?? 600) / 10;
const IDS = ['prod-9fz4w', 'prod-9fz4w-b-m4n5q'];

/** `late` ones change once the plan is made. `unreadable` is the list that fails from then on. */
const specs = fc.record({
  variant: fc.nat(),
  pieces: fc.array(
    fc.record({
      cluster: fc.nat(1),
      type: fc.constantFrom(...PIECES),
      state: fc.constantFrom('garbage', 'garbage', 'young', 'referred to', 'used', 'referred to late', 'used late'),
      reference: fc.nat(),
    }),
    { minLength: 2, maxLength: 10 },
  ),
  unreadable: fc.option(fc.constantFrom('nodes', 'machines', 'services', 'persistentvolumes', 'pods'), {
    nil: undefined,
    freq: 2,
  }),
  isShown: fc.boolean(),
});

async function play(world: World, { pieces, unreadable, isShown }) {
  const servers: SimulatedKubernetes[] = [];
  const made: { piece: Piece; state: string; type: string; cluster: number; refer(): void }[] = [];
  for (const [index, id] of IDS.entries()) {
    const { machines, add } = await world.addCluster(id);
    servers.push(new SimulatedKubernetes(openshift(id, machines)));
    for (const [n, spec] of pieces.entries()) {
      const piece = spec.cluster === index ? add(spec.type, n, spec.state === 'young') : undefined;
      const refer = () => void servers[index].put([piece.references[spec.reference % piece.references.length]]);
      if (piece) made.push({ ...spec, piece, refer });
    }
  }
  const change = (when: string) => {
    for (const { piece, state, refer } of made) {
      if (state === `referred to${when}`) refer();
      if (state === `used${when}`) piece.use();
    }
  };
  change('');
  const before = world.ids();

  let isLate = false;
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const runtime = { env: world.env, cwd: '/', providers: [world.entry], secrets: new Secrets(), log };
  const sources = servers.map((server, index) => {
    const access = {
      server: 'https://api.test',
      tls: {},
      namespace: '',
      headers: async () => ({ authorization: `Bearer ${TOKEN}` }),
    };
    async function request({ method, url, headers }) {
      await pause(5 + Math.random() * 20);
      const fails = isLate && new URL(url).pathname.endsWith(`/${unreadable}`);
      return {
        body: '',
        headers: {},
        ...(fails ? json(403, {}) : server.handle({ method, url: new URL(url), headers, body: '' })),
      };
    }
    return {
      name: IDS[index],
      open: async () => new KubernetesClient(access, runtime, { request, close: async () => {} }),
    };
  });
  world.front.middleware.push(latency(() => Math.random() * 60));
  const { signal } = new AbortController();
  const target = await openTarget({ provider: world.entry.name, settings: world.settings }, runtime, signal);
  const request = { olderThanMs: 86_400_000, data: true };
  const { report } = await runOperation(target, pruneOperation, request, {
    readRoots: new Kubeconfigs(sources, runtime).readRoots,
    async review() {
      isLate = true;
      change(' late');
    },
    confirm: isShown ? async () => {} : undefined,
  }).finally(() => target.close());

  const after = new Set(world.ids());
  const garbage = made.filter(({ state }) => state === 'garbage');
  const doomed = new Set(garbage.flatMap(({ piece }) => piece.ids));
  expect(
    before.filter((id) => !after.has(id) && !doomed.has(id)),
    'what is needed was deleted',
  ).toEqual([]);
  // On Azure, keeping a load balancer keeps every Service's share of it.
  const isKept = ({ type, cluster }) =>
    world.entry.name === 'azure' &&
    type === 'service' &&
    made.some((one) => one.type === type && one.cluster === cluster && one.state.startsWith('used'));
  const left = garbage.filter((one) => !isKept(one)).flatMap(({ piece }) => piece.ids.filter((id) => after.has(id)));
  expect(report.exitCode === 0 ? left : [], 'exit 0 with garbage left').toEqual([]);
  if (!unreadable)
    expect(report.exitCode, JSON.stringify(report.resources.filter(({ state }) => state !== 'deleted'))).toBe(0);
  return {
    deleted: before.some((id) => !after.has(id)),
    spared: report.resources.some(({ spared }) => spared),
    incomplete: report.exitCode === 1,
  };
}

it.each(Object.entries(WORLDS))(
  'on %s, a prune takes the garbage and nothing else',
  { timeout: 300_000 + CASES * 1000 },
  async (_, build) => {
    await build(0).entry.load();
    const seen = new Set<string>();
    const property = fc.asyncProperty(specs, async (spec) => {
      const outcome = await onVirtualClock(() => play(build(spec.variant), spec), { seed: spec.variant });
      for (const [what, happened] of Object.entries(outcome)) if (happened) seen.add(what);
    });
    await fc.assert(property, { numRuns: CASES, seed: Number(process.env.PROPERTY_SEED ?? 1) });
    expect([...seen].sort()).toEqual(['deleted', 'incomplete', 'spared']);
  },
);

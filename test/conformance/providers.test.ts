// The exported conformance checks, on the largest generated cloud of each provider that can be cleared whole.
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { azure } from '../../providers/azure/entry.ts';
import { openstack } from '../../providers/openstack/entry.ts';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { Front } from '../../simulators/shared/server.ts';
import { conformanceChecks, type SimulatedCloud } from '../../src/conformance/index.ts';
import { specs as azureSpecs } from '../property/azure/spec.ts';
import { build as buildAzure } from '../property/azure/world.ts';
import type { World } from '../property/harness/world.ts';
import { build as buildOpenStack, specs as openstackSpecs } from '../property/openstack/world.ts';
import { specs as vsphereSpecs } from '../property/vsphere/specs.ts';
import { build as buildVSphere } from '../property/vsphere/world.ts';
import { ORIGIN } from '../providers/azure/in-memory.ts';
import { inProcess } from '../support/in-process.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';

const SUBJECTS = [
  { entry: openstack, specs: openstackSpecs, build: buildOpenStack, flags: [], settings: {} },
  {
    entry: azure,
    specs: azureSpecs.filter(({ producer }) => producer === 'openshift'),
    build: buildAzure,
    flags: ['--arm-endpoint', ORIGIN],
    settings: { armEndpoint: ORIGIN },
  },
  {
    entry: vsphere,
    specs: vsphereSpecs,
    build: buildVSphere,
    flags: ['--vcenter', 'vc0.test'],
    settings: { vcenter: ['vc0.test'] },
  },
];

describe.each(SUBJECTS)('$entry.name', ({ entry, specs, build, flags, settings }) => {
  const sizeOf = (world: World) =>
    world.exitCode === 0 && !world.open?.size && world.flags.join() === flags.join() ? world.goes.size : 0;
  const [{ spec }] = fc
    .sample<any>(specs, { seed: 1, numRuns: 60 })
    .map((one) => ({ spec: one, size: sizeOf(build(one)) }))
    .sort((a, b) => b.size - a.size);

  function start(): SimulatedCloud {
    const world: World = build(spec);
    const provider = inProcess(entry, new Front(world.simulator));
    return { ...world, provider, settings, keep: (resource) => world.changer['keep mark'](resource)?.[0] };
  }

  it.each(conformanceChecks(start))('$name', { timeout: 120_000 }, async ({ run }) => {
    await entry.load();
    await expect(onVirtualClock(run)).resolves.toBeUndefined();
  });
});

it('the example plugin passes every check, through the package and node:test', () => {
  const argv = ['--test-reporter=tap', 'examples/toy-cloud/conformance.mjs'];
  const { status, stdout } = spawnSync(process.execPath, argv, { encoding: 'utf8', env: {} });
  expect(stdout).toContain(`# pass ${conformanceChecks(undefined).length}\n`);
  expect(status).toBe(0);
});

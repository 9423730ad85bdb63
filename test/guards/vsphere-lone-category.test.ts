import { expect, it } from 'vitest';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { Front } from '../../simulators/shared/server.ts';
import { seedCluster } from '../../simulators/vsphere/seed.ts';
import { govcEnv, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import { inProcess, runCommand } from '../support/in-process.ts';

it('finishes a --select that was killed with only the category of an id that a person chose left', async () => {
  const simulator = new SimulatedVCenter();
  const { state } = simulator;
  await seedCluster(state, 'prod', { vms: 0, volumes: 0, createdAt: '2020-01-01T00:00:00Z' });
  state.category('openshift-zone');
  const argv = ['destroy', '--provider', 'vsphere', '--select', '*', '--yes'];
  const env = govcEnv('https://vc.test');

  const life = new AbortController();
  const front = new Front(simulator);
  front.middleware.push(async (_exchange, next) => {
    if (!state.tags.size) life.abort(new Error('killed'));
    return life.signal.aborted ? 'cut' : next();
  });
  await runCommand(argv, { env, providers: [inProcess(vsphere, front)], signal: life.signal });
  expect([...state.categories.values()]).toEqual(['openshift-prod', 'openshift-zone']);

  const { code } = await runCommand(argv, { env, providers: [inProcess(vsphere, new Front(simulator))] });
  expect([code, [...state.categories.values()]]).toEqual([0, ['openshift-zone']]);
});

import { expect, it } from 'vitest';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { Front } from '../../simulators/shared/server.ts';
import { seedCluster } from '../../simulators/vsphere/seed.ts';
import { classify, LOGIN, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import { inProcess, runCommand } from '../support/in-process.ts';

const ID = 'ci-a-x7k2p';

it('keeps the volumes in one vCenter while the machines in another cannot be listed', async () => {
  const vcenters = { 'vc0.test': new SimulatedVCenter(), 'vc1.test': new SimulatedVCenter() };
  const { volumes } = await seedCluster(vcenters['vc0.test'].state, ID, { vms: 0, volumes: 1 });
  await seedCluster(vcenters['vc1.test'].state, ID, { vms: 1, volumes: 0 });
  const front = new Front({ classify, handle: (request) => vcenters[request.url.host].handle(request) });
  front.middleware.push(async ({ url, body }, next) =>
    url.host === 'vc1.test' && body.includes('TraversalSpec') ? { status: 403 } : next(),
  );

  const hosts = Object.keys(vcenters).flatMap((host) => ['--vcenter', host]);
  const { code } = await runCommand(['destroy', '--provider', 'vsphere', ...hosts, '--cluster-id', ID, '--yes'], {
    env: { GOVC_USERNAME: LOGIN.username, GOVC_PASSWORD: LOGIN.password },
    providers: [inProcess(vsphere, front)],
  });

  expect([code, [...vcenters['vc0.test'].state.volumes.keys()]]).toEqual([1, volumes]);
});

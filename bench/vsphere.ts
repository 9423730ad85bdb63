import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import PQueue from 'p-queue';
import { seedCluster } from '../simulators/vsphere/seed.ts';
import { messageOf } from '../src/plugin/index.ts';
import { buildVcsim, startVcsim } from '../test/lab/vsphere/vcsim.ts';
import { amount, type Part } from './part.ts';
import { runProgram } from './program.ts';

const DEAD = 'bench-x7k2p';
const LIVE = 'bench-9qzvt';
const VMS = 100;
const LATENCY_MS = 50;

/** A destroy with default settings, of which the proxy lets `inFlight` requests through at a time. */
async function teardown(inFlight: number): Promise<{ seconds: number; requests: number }> {
  const lab = await startVcsim();
  try {
    await seedCluster(lab.seeder, LIVE);
    const before = await lab.snapshot();
    await seedCluster(lab.seeder, DEAD, { vms: VMS });
    const gate = new PQueue({ concurrency: inFlight });
    lab.front.middleware.unshift((_exchange, next) => gate.add(() => setTimeout(LATENCY_MS).then(next)));
    const { seconds } = await runProgram(['destroy', '--cluster-id', DEAD, '--yes'], lab.env);
    if (!isDeepStrictEqual(await lab.snapshot(), before)) throw new Error('the destroy removed too much or too little');
    return { seconds, requests: lab.front.log.length };
  } finally {
    await lab.close();
  }
}

export const vsphere: Part = {
  name: 'vsphere',
  about: `the built program on VMware's simulator, ${LATENCY_MS} ms added to every request, in real time`,
  lacks: () => buildVcsim().then(() => undefined, messageOf),
  async *measure() {
    const { seconds, requests } = await teardown(Number.POSITIVE_INFINITY);
    yield { name: `${VMS} running VMs: requests`, value: requests, must: 'at most', limit: 320 };
    const serial = await teardown(1);
    yield {
      name: `${VMS} running VMs: time`,
      value: seconds,
      unit: 's',
      must: 'at most',
      limit: serial.seconds / 3,
      basis: `a third of the ${amount(serial.seconds, 's')} with one request in flight`,
    };
  },
};

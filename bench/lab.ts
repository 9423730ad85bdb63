import { existsSync, readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { parse } from 'yaml';
import type { Exchange, SimReply } from '../simulators/shared/server.ts';
import type { Backend } from '../test/providers/openstack/support/backend.ts';
import { onLab } from '../test/providers/openstack/support/lab.ts';
import { Session } from '../test/providers/openstack/support/session.ts';
import { latency } from '../test/support/in-process.ts';
import { deleteKindByKind } from './baseline.ts';
import { amount, type Figure, type Part } from './part.ts';
import { runProgram } from './program.ts';
import { DESTROY, large, setUp, type Trial, typical } from './trials.ts';

const LATENCY_MS = 50;
export const ON_THE_LAB = `the OpenStack lab, with ${LATENCY_MS} ms added to each request, in real time`;
const CLOUDS = join(process.env.LAB_DIR ?? '/var/tmp/openstack-lab', 'clouds.yaml');

export type Remover = (backend: Backend, stage: Awaited<ReturnType<typeof setUp>>) => Promise<unknown>;

interface Run {
  seconds: number;
  coreSeconds: number;
  log: Exchange[];
  resources: number;
  left: number;
}

const cloudreap: Remover = (_backend, { env }) => runProgram(DESTROY, env);

const baseline: Remover = async ({ front, member, authUrl }, { doomed }) => {
  const send = (request) => front.answer(request) as Promise<SimReply>;
  await deleteKindByKind(await Session.open(send, { ...member.credentials, authUrl }), doomed);
};

/** Seconds of work on all of the machine's cores, which the lab shares with the program. */
function busySeconds(): number {
  return cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0) / 1000;
}

/** Each run has a project of its own, built just before it. */
export function timed(trial: Trial, remover: Remover, { mayLeave = false } = {}): Promise<Run> {
  return onLab(async (backend) => {
    const stage = await setUp(trial, backend);
    backend.front.middleware.unshift(latency(() => LATENCY_MS));
    const started = performance.now();
    const busyBefore = busySeconds();
    await remover(backend, stage);
    const seconds = (performance.now() - started) / 1000;
    const coreSeconds = busySeconds() - busyBefore;
    if (!mayLeave) await stage.check();
    const left = mayLeave ? await stage.countLeft() : 0;
    return { seconds, coreSeconds, log: backend.front.log, resources: stage.doomed.length, left };
  });
}

export function* requestFigures(name: string, log: readonly Exchange[], resources: number): Iterable<Figure> {
  const basis = `120 + 1.5 x ${resources} resources`;
  yield { name: `${name}: requests`, value: log.length, must: 'at most', limit: 120 + 1.5 * resources, basis };
  const refused = log.filter(({ write, status }) => write && !(status < 400 || status === 404));
  yield { name: `${name}: refused writes`, value: refused.length, must: 'at most', limit: 2 };
}

export async function lacks(): Promise<string | undefined> {
  const url = existsSync(CLOUDS) && parse(readFileSync(CLOUDS, 'utf8')).clouds['lab-admin'].auth.auth_url;
  const isUp = url && (await fetch(url, { signal: AbortSignal.timeout(30_000) }).catch(() => undefined))?.ok;
  return isUp ? undefined : 'the OpenStack lab is not up; start it with `test/lab/openstack/lab up`';
}

/** The machine's speed drifts, so cloudreap and the baseline take turns, and each is judged by its median run. */
export async function race(trial: Trial, rounds: number, remover = cloudreap): Promise<{ theirs: Run; ours: Run }> {
  const theirs: Run[] = [];
  const ours: Run[] = [];
  for (let round = 0; round < rounds; round++) {
    theirs.push(await timed(trial, baseline));
    ours.push(await timed(trial, remover));
  }
  const middle = (runs: Run[]) => runs.sort((a, b) => a.seconds - b.seconds)[rounds >> 1];
  return { theirs: middle(theirs), ours: middle(ours) };
}

export function loadOf({ seconds, coreSeconds }: Run): string {
  return `${amount(coreSeconds)} core-seconds, cores ${amount((100 * coreSeconds) / seconds / cpus().length, '%')} busy`;
}

function partFor(trial: Trial, rounds: number, factor: number): Part {
  return {
    name: `lab-${trial.name}`,
    about: ON_THE_LAB,
    lacks,
    async *measure() {
      const { theirs, ours } = await race(trial, rounds);
      const cost = `${theirs.log.length} requests, ${loadOf(theirs)}`;
      const basis = `${factor} x the baseline's ${amount(theirs.seconds, 's')} (${cost}); ours took ${loadOf(ours)}`;
      const limit = factor * theirs.seconds;
      yield { name: `${trial.name}: time`, value: ours.seconds, unit: 's', must: 'at most', limit, basis };
      yield* requestFigures(trial.name, ours.log, ours.resources);
    },
  };
}

export const labParts: Part[] = [partFor(typical, 3, 1.5), partFor(large, 1, 1.1)];

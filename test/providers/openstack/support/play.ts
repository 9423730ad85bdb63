// Plays one scenario: builds it, makes a dry run and a real one, and judges by what the cloud holds afterwards.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Exchange, Middleware } from '../../../../simulators/shared/server.ts';
import type { AuditReport } from '../../../../src/core/audit/types.ts';
import type { ClusterReport } from '../../../../src/index.ts';
import { cli } from '../../../support/cli.ts';
import { pause } from '../../../support/virtual-clock.ts';
import type { Backend } from './backend.ts';
import { ClusterBuilder } from './cluster-builder.ts';
import { inventory, type Item } from './inventory.ts';
import { type Fate, findFate, type Fates, judge, label } from './judge.ts';
import { A, type Expectations, type Scenario, type Stage } from './scenario.ts';
import type { Session } from './session.ts';

const MAX_KILLS = 400;
const REAL = ['--yes', '--format', 'json'];
const UUID = /[0-9a-f-]{36}$/;

type Login = Pick<Session, 'env'>;

const line = ({ status, method, url }: Exchange) => `${status} ${method} ${url.pathname}`;
const writes = (log: Exchange[]) => log.filter(({ write }) => write);
const listKeys = ({ resources }: ClusterReport, ...states: string[]) =>
  resources
    .filter(({ state }) => states.includes(state))
    .map(({ kind, name, id }) => `${kind} ${name} ${id}`)
    .sort();

/** Neutron's and Manila's own ports, and the VIP port of a balancer that exists. */
function isCloudMade({ kind, name = '', device_owner: owner = '' }: Item, before: Map<string, Item>) {
  const isVip = kind === 'port' && /^(octavia-lb|ovn-lb-vip)-/.test(name) && before.has(UUID.exec(name)?.[0]);
  return isVip || /^(network|manila):/.test(owner);
}

export function setStage(backend: Backend) {
  const fates: Fates = new Map();
  const sessions = [backend.member];
  const builder = (fate: Fate, session = backend.member) => new ClusterBuilder(session, backend.fixtures, fates, fate);
  const stage: Stage = {
    gone: builder('gone'),
    kept: builder('kept'),
    either: builder('either'),
    held: builder('held'),
    delayed: builder('delayed'),
    session: backend.member,
    sim: backend.sim,
    colleague: async () => builder('kept', await backend.colleague()),
    async elsewhere() {
      sessions.push(await backend.neighbour());
      return builder('kept', sessions.at(-1));
    },
  };
  return { stage, fates, look: () => inventory(...sessions) };
}

/** Runs the command line once, with `faults` before the cloud. */
async function command(
  { front, authUrl, provider }: Backend,
  user: Login,
  argv: string[],
  faults: Middleware[],
  signal?: AbortSignal,
) {
  const env = user.env(authUrl);
  const first = front.log.length;
  const started = Date.now();
  front.middleware.unshift(...faults);
  const result = await cli(argv, { env, providers: [provider], ...(signal && { signal }) });
  front.middleware.splice(0, faults.length);
  const output = result.stdout + result.stderr;
  if (output.includes(env.OS_PASSWORD ?? env.OS_APPLICATION_CREDENTIAL_SECRET))
    throw new Error('the output holds the password');
  const report: ClusterReport | undefined = result.stdout.startsWith('{') ? result.json() : undefined;
  return {
    code: result.code,
    stdout: result.stdout,
    output,
    report,
    log: front.log.slice(first),
    elapsedMs: Date.now() - started,
  };
}

type Outcome = Awaited<ReturnType<typeof command>>;

/**
 * Simulates a kill: after the cloud has accepted `count` writes, no request or reply gets through. A write that is in
 * `seen` does not count again, because a write that only probes the cloud would otherwise end every run.
 */
function killer(count: number, seen: Set<string>) {
  const death = new AbortController();
  const fault: Middleware = async (exchange, next) => {
    if (death.signal.aborted) return 'cut';
    const reply = await next();
    const write = `${exchange.method} ${exchange.url.href} ${exchange.body}`;
    if (exchange.write && reply !== 'cut' && reply.status < 300 && !seen.has(write)) {
      seen.add(write);
      if (--count <= 0) death.abort(new Error('killed'));
    }
    return death.signal.aborted ? 'cut' : reply;
  };
  return { fault, signal: death.signal };
}

function* judgePlan(plan: ClusterReport, fates: Fates, before: Map<string, Item>, expectations: Expectations) {
  const { verdicts = {}, untouched = [] } = expectations;
  const doomed = plan.resources.filter(({ action }) => action === 'delete');
  for (const entry of doomed) if (!entry.evidence.length) yield `planned without evidence: ${entry.key}`;
  for (const item of before.values()) {
    const { fate } = findFate(fates, item);
    const isPlanned = doomed.some(({ id }) => id === item.id);
    const needsNoEntry =
      ['listener', 'pool'].includes(item.kind) ||
      isCloudMade(item, before) ||
      untouched.some(({ id }) => id === item.id);
    if (fate === 'kept' && isPlanned) yield `planned, but must stay: ${label(item)}`;
    if (fate === 'gone' && !isPlanned && !needsNoEntry) yield `must go, but is not planned: ${label(item)}`;
  }
  for (const [wanted, judged] of Object.entries(verdicts)) {
    for (const { id } of judged) {
      const verdict = plan.resources.find((entry) => entry.id === id && !entry.host)?.verdict;
      if (verdict !== wanted) yield `${label(before.get(id))} is ${verdict ?? 'not in the plan'}, not ${wanted}`;
    }
  }
}

function* judgeRequests(log: Exchange[], before: Map<string, Item>, { order = [], untouched = [] }: Expectations) {
  const deletion = ({ id }: Item) =>
    log.findIndex(({ method, url, status }) => method === 'DELETE' && url.pathname.endsWith(id) && status < 300);
  // Barbican also hands out a payload at the secret's own URL, depending on a header.
  for (const request of log)
    if (request.method === 'GET' && /\/secrets\/[^/]+(\/payload)?$/.test(request.url.pathname))
      yield `could have read a payload: ${line(request)}`;
  const cloudMade = [...before.values()].filter((item) => isCloudMade(item, before));
  for (const item of [...cloudMade, ...untouched]) if (deletion(item) >= 0) yield `deleted directly: ${label(item)}`;
  for (const [first, second] of order) {
    if (deletion(first) < 0 || deletion(first) > deletion(second))
      yield `${first.name} did not go before ${second.name}`;
  }
}

function* judgePrediction(plan: ClusterReport, real: Outcome, { sim, driver }: Backend) {
  const planned = listKeys(plan, 'planned');
  const went = listKeys(real.report, 'deleted', 'detached');
  for (const key of planned) if (!went.includes(key)) yield `planned, but did not go: ${key}`;
  for (const key of went) if (!planned.includes(key)) yield `went, but was not planned: ${key}`;
  for (const write of writes(real.log)) {
    // Only a refusal can tell that a cloud keeps the trunk of a bound port.
    const isProbe = write.method === 'DELETE' && write.url.pathname.includes('/trunks/');
    // The real OVN can fail when two groups that refer to each other are deleted at once.
    const groupsRace = driver === 'ovn' && /^409 DELETE .*\/security-groups\//.test(line(write));
    // The real Cinder shows an increment as gone a moment before it releases the base.
    const isRace = !sim && (groupsRace || /^400 DELETE .*\/backups\//.test(line(write)));
    if (write.status >= 400 && ![404, 412].includes(write.status) && !isProbe && !isRace)
      yield `refused: ${line(write)}`;
  }
}

function* judgeEnd(what: string, { code, report, output }: Outcome, exit: number, says: string[] = []) {
  for (const words of says) if (!output.includes(words)) yield `${what} does not say "${words}"`;
  if (code === exit) return;
  const reasons = report?.resources
    ?.filter(({ reason }) => reason)
    .map(({ kind, name, reason }) => `${kind} ${name}: ${reason}`);
  yield `${what} exits ${code}, not ${exit}: ${reasons ? [...reasons, ...report.notes, JSON.stringify(report.gaps)].join('; ') : output}`;
}

async function judgeAudit(when: string, backend: Backend, user: Login, wanted?: Record<string, string>) {
  if (!wanted) return [];
  const { report, output, log } = await command(backend, user, ['audit', '--format', 'json'], []);
  const clusters = (report as unknown as AuditReport | undefined)?.clusters;
  const shown = clusters && Object.fromEntries(clusters.map(({ id, state }) => [id, state]));
  return [
    ...writes(log).map((write) => `the audit wrote: ${line(write)}`),
    ...(isDeepStrictEqual(shown, wanted) ? [] : [`${when}, the audit shows ${JSON.stringify(shown ?? output)}`]),
  ];
}

/** The first pass writes the deletion notice, and the second destroys. Nothing here is older than the time to live. */
async function sweepTwice(backend: Backend, user: Login) {
  const dir = mkdtempSync(join(tmpdir(), 'cloudreap-'));
  const config = join(dir, 'config.json');
  const sweep = { select: ['*'], ttl: '30d', minAge: '1s', grace: '1s' };
  writeFileSync(config, JSON.stringify({ targets: [{ name: 'ci', provider: 'openstack', sweep }], state: { dir } }));
  const wrongs: string[] = [];
  for (const pass of ['the first sweep', 'the second sweep']) {
    await pause(2000);
    wrongs.push(...judgeEnd(pass, await command(backend, user, ['sweep', '--config', config], []), 0));
  }
  rmSync(dir, { recursive: true });
  return wrongs;
}

/** Gives all that went wrong, in words. */
export async function play(scenario: Scenario, backend: Backend) {
  const { cluster = A, exit = 0, dryExit = exit, surprises, killEvery } = scenario;
  const { stage, fates, look } = setStage(backend);
  const expectations: Expectations = (await scenario.build(stage)) || {};
  const { fault, recover, says, tells, audit } = expectations;
  const member = scenario.withoutCreatorRole ? await backend.withoutCreatorRole() : backend.member;
  const user = expectations.login ?? (scenario.asAdmin ? await backend.admin() : member);
  const flags = ['--cluster-id', cluster, ...(scenario.flags ?? []), ...(expectations.flags ?? [])];
  const faults = [fault, expectations.during].filter(Boolean);
  const run = (argv: string[], through = faults, signal?: AbortSignal) =>
    command(backend, user, ['destroy', ...flags, ...argv], through, signal);
  const before = await look();
  const wrongs: string[] = [];

  if (killEvery) {
    const seen = new Set<string>();
    let killed = true;
    for (let kills = 0; killed; kills++) {
      if (kills > MAX_KILLS) return [`not done after ${MAX_KILLS} restarts`];
      const { fault: kill, signal } = killer(killEvery, seen);
      const last = await run(REAL, [kill, ...faults], signal);
      killed = signal.aborted;
      if (killed) await pause(500);
      else wrongs.push(...judgeEnd('the last run', last, exit));
    }
    return [...wrongs, ...judge(fates, before, await look())];
  }

  wrongs.push(...(await judgeAudit('before the run', backend, user, audit?.before)));
  if (scenario.swept) return [...wrongs, ...(await sweepTwice(backend, user)), ...judge(fates, before, await look())];

  const dry = await run(['--dry-run', '--format', 'json']);
  wrongs.push(
    ...writes(dry.log).map((write) => `the dry run wrote: ${line(write)}`),
    ...judgeEnd('the dry run', dry, dryExit),
  );
  if (dry.report) wrongs.push(...judgePlan(dry.report, fates, before, expectations));
  if (says && dryExit === exit) wrongs.push(...judgeEnd('the plan as text', await run(['--dry-run']), exit, says));

  const real = await run(tells ? ['--yes'] : REAL);
  wrongs.push(
    ...judge(fates, before, await look()),
    ...judgeEnd('the run', real, exit, tells),
    ...judgeRequests(real.log, before, expectations),
    ...(await judgeAudit('after the run', backend, user, audit?.after)),
  );
  if (dry.report && real.report && !surprises) wrongs.push(...judgePrediction(dry.report, real, backend));
  if (!wrongs.length) await expectations.verify?.(real);

  if (fault || recover) {
    await recover?.();
    wrongs.push(...judgeEnd('the run after the fault', await run(REAL, []), 0));
    wrongs.push(
      ...judge(fates, before, await look(), { faultIsOver: true }).map((wrong) => `after the fault, ${wrong}`),
    );
  } else if (backend.sim && !surprises && !scenario.runsOnce) {
    const again = await run(REAL);
    wrongs.push(
      ...writes(again.log).map((write) => `a second run wrote: ${line(write)}`),
      ...judgeEnd('a second run', again, exit),
    );
  }
  return wrongs;
}

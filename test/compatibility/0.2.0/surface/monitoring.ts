// Lists the metrics, the daemon's routes, and the fields of the JSON that has no schema: its status and its notices.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { listen } from '../../../../simulators/shared/server.ts';
import { pause } from '../../../support/virtual-clock.ts';
import { writeConfig, writeSweepConfig } from '../cases.ts';
import { STOPPED } from '../scenes.ts';
import { inWorld, type World, type WorldOptions } from '../world.ts';

const ROUTES = ['/', '/report', '/sweep.json', '/status.json', '/metrics', '/healthz', '/readyz'];
const SWEEP = ['sweep', '--config', 'config.json', '--metrics-file', 'metrics.prom'];

function inScratchWorld(options: Omit<WorldOptions, 'dir'>, work: (world: World) => Promise<string[]>) {
  const dir = mkdtempSync(join(tmpdir(), 'cloudreap-'));
  return inWorld({ ...options, dir }, work).finally(() => rmSync(dir, { recursive: true, force: true }));
}

function parseMetrics(text: string) {
  const types = [...text.matchAll(/^# TYPE (\w+) (\w+)/gm)].map(([, name, type]) => `${name} is ${type}`);
  const labels = [...text.matchAll(/^(\w+)\{(.*)\}/gm)].flatMap(([, name, pairs]) =>
    [...pairs.matchAll(/(\w+)="([^"]*)"/g)].map(([, label, value]) =>
      ['state', 'cause', 'outcome'].includes(label) ? `${name} label ${label} = ${value}` : `${name} label ${label}`,
    ),
  );
  return [...types, ...labels];
}

/** A pass that marks and one that deletes give every metric a sample. Only Azure's quotas have a region. */
export async function listMetrics() {
  const facts: string[] = [];
  for (const provider of ['openstack', 'azure']) {
    const found = await inScratchWorld({ provider }, async (world) => {
      writeSweepConfig(world);
      const readPass = () => world.run(SWEEP).then(() => readFileSync(join(world.dir, 'metrics.prom'), 'utf8'));
      const marking = await readPass();
      await pause(15 * 60_000);
      return parseMetrics(marking + (await readPass()));
    });
    facts.push(...found);
  }
  return facts;
}

function listPaths(value: unknown, path: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => listPaths(item, `${path}[]`));
  if (typeof value !== 'object' || value === null) return [`${path} is ${typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) => listPaths(inner, `${path}.${key}`));
}

/** Gives the daemon's URL once its first real pass has ended. */
async function awaitFirstPass(stderr: NodeJS.ReadableStream) {
  const lines: string[] = [];
  let url: string | undefined;
  for await (const line of createInterface(stderr)) {
    lines.push(line);
    const entry = line.startsWith('{') ? JSON.parse(line) : {};
    if (entry.msg === 'listening') url = entry.url;
    if (entry.msg === 'pass ended' && !entry.dryRun) return url;
  }
  throw new Error(`the daemon ended before its first pass:\n${lines.join('\n')}`);
}

export function listRoutes() {
  return inScratchWorld({ provider: 'openstack', usesSockets: true }, async (world) => {
    const cloud = await listen(world.front);
    const webhook = await world.serveWebhook(200);
    const config = { state: { dir: 'state' }, schedule: '* * * * * *', notify: [{ url: { env: 'HOOK' } }] };
    writeConfig(world, config, { select: [STOPPED], ttl: '8h' });
    // The daemon compares its own clock, which is the real one, with the cloud's.
    world.front.middleware.push(async (_exchange, next) => {
      const reply = await next();
      const date = new Date(performance.timeOrigin + process.uptime() * 1000).toUTCString();
      return reply === 'cut' ? reply : { ...reply, headers: { ...reply.headers, date } };
    });
    const args = [resolve('dist/src/main.js'), 'daemon', '--config', 'config.json', '--listen', '0'];
    const env = { ...world.simulator.env(cloud.url), HOOK: webhook.url };
    const daemon = spawn(process.execPath, args, { cwd: world.dir, env, stdio: ['ignore', 'ignore', 'pipe'] });
    const closed = once(daemon, 'close');
    try {
      const url = await awaitFirstPass(daemon.stderr);
      daemon.stderr.resume();
      const facts = listPaths(webhook.notices[0], 'notice');
      for (const route of ROUTES) {
        const reply = await fetch(url + route);
        const body = await reply.text();
        facts.push(`${route} answers ${reply.status} with ${reply.headers.get('content-type')}`);
        if (route === '/status.json') facts.push(...listPaths(JSON.parse(body), route));
        if (route === '/metrics')
          facts.push(...parseMetrics(body).flatMap((fact) => (/ is /.test(fact) ? `${route} ${fact}` : [])));
      }
      return facts;
    } finally {
      daemon.kill('SIGKILL');
      await closed;
      await cloud.close();
    }
  });
}

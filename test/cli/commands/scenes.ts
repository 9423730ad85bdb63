import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../../src/plugin/index.ts';
import { expectSchema } from '../../report/schemas.ts';
import { cli, scratchDir } from '../../support/cli.ts';
import { MemoryCloud, thing, uses } from '../../support/memory-cloud.ts';

export const LIVE = 'live-b2c4d';
export const DEAD = 'dead-x7k2p';

export const hoursAgo = (hours: number) => new Date(Date.now() - hours * 3_600_000).toISOString();
export const partOf = (key: string) => ({ inherits: [{ from: [key], evidence: 'part of' }] });
export const machine = (key: string, of: string, facts = {}) =>
  thing(key, { of, role: 'machine', running: true, ...facts });

/** A live cluster with an untagged port, the remains of a dead one, and what belongs to neither. */
export function tenant() {
  return new MemoryCloud([
    thing('network/shared'),
    machine('server/worker', LIVE, { createdAt: hoursAgo(48), usage: { cores: 4, ramMb: 8192 } }),
    thing('port/worker-0', {
      ...partOf('server/worker'),
      links: [...uses('network/shared'), { relation: 'precedes', to: 'server/worker' }],
      missingMark: 'the cluster tag',
      producer: 'machine-api',
      createdAt: hoursAgo(47),
    }),
    thing('tag/live-on-shared', { of: LIVE, host: 'network/shared' }),
    thing('network/dead-net', { of: DEAD, producer: 'installer', createdAt: hoursAgo(200) }),
    thing('port/dhcp', { automatic: true, links: [{ relation: 'dies-with', to: 'network/dead-net' }] }),
    thing('port/dead-api', { of: DEAD, links: uses('network/dead-net'), producer: 'installer' }),
    thing('volume/dead-pv', { of: DEAD, holdsData: true, idle: 'is detached', usage: { diskGb: 100 } }),
    thing(`volume/${DEAD}-backup`, { idle: 'is detached' }),
    thing('volume/scratch', { idle: 'is detached', createdAt: hoursAgo(900) }),
    thing('port/db-0', { links: uses('network/shared') }),
  ]);
}

export function put(cloud: MemoryCloud, ...resources) {
  for (const resource of resources) cloud.resources.set(resource.key, resource);
  return cloud;
}

export function change(cloud: MemoryCloud, key: string, facts) {
  return put(cloud, { ...cloud.resources.get(key), ...facts });
}

/** A provider whose `site` setting picks a cloud. A site that is not there refuses the login. */
export function sites(clouds: Record<string, MemoryCloud>) {
  const connect = async (request, host) => {
    const site = request.settings.site ?? request.metadata?.site ?? host.env.SITE;
    if (!clouds[site]) throw new UsageError(`cannot log in to ${site}: HTTP 401`);
    clouds[site].placeId = `place-${site}`;
    return (await clouds[site].entry.load()).connect(request, host);
  };
  return {
    name: 'memory',
    settings: [
      { key: 'site', type: 'string', description: 'which cloud', env: 'SITE' },
      { key: 'endpoint', type: 'string', description: 'a URL' },
    ],
    detect: () => true,
    load: async () => ({ ...(await new MemoryCloud([]).entry.load()), connect }),
  };
}

export function fileWith(value: unknown, name = 'file.json') {
  const path = join(scratchDir(), name);
  writeFileSync(path, typeof value === 'string' ? value : JSON.stringify(value));
  return path;
}

export const configWith = (names: string[], rest = {}) =>
  fileWith({ targets: names.map((name) => ({ name, provider: 'memory', site: name })), ...rest });

const SCHEMA_OF = { destroy: 'plan', apply: 'plan' };

/** Runs a command for its JSON, which must fit its schema and agree with the exit code. */
export async function json(where, argv: string[], io = {}) {
  const run = await cli([...argv, '--format', 'json'], { providers: [where.entry ?? where], ...io });
  if (!run.stdout) throw new Error(`exit ${run.code}: ${run.stderr}`);
  const report = expectSchema(SCHEMA_OF[argv[0]] ?? argv[0], run.json());
  if (report.exitCode !== run.code) throw new Error(`the report says exit ${report.exitCode}, not ${run.code}`);
  return report;
}

export const text = (where, argv: string[], io = {}) => cli(argv, { providers: [where.entry ?? where], ...io });

export const keysOf = (entries) => entries.map(({ key }) => key).sort();
export const entryOf = (entries, key: string) => entries.find((entry) => entry.key === key);

// Everything that release 0.2.0 offered to scripts and programs is still there, apart from the exceptions.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { FIXTURES, loadSweepModules } from '../support.ts';
import { listCommands } from '../../../cli/definitions.ts';
import { EXCEPTIONS } from './exceptions.ts';
import { filterTrueTypes, listValues } from './exports.ts';
import { listMetrics, listRoutes } from './monitoring.ts';
import { listSchemas } from './schemas.ts';

const SURFACE = join(FIXTURES, 'surface');
const CHANGES_SINCE = readFileSync('CHANGELOG.md', 'utf8').split(/^## 0\.2\.0/m)[0];

const readFacts = (file: string) => readFileSync(join(SURFACE, file), 'utf8').trimEnd().split('\n');

function covers(pattern: string, fact: string) {
  const source = pattern.replace(/[.[\]()+?^$|{}\\]/g, '\\$&').replaceAll('*', '.*');
  return new RegExp(`^${source}($|[ .[])`).test(fact);
}

beforeAll(loadSweepModules);

it.each([
  ['command, argument and flag', 'commands.txt', listCommands],
  ['JSON field, enum value and config key', 'schemas.txt', listSchemas],
  ['exported value', 'values.txt', listValues],
  ['exported type and member', 'types.txt', filterTrueTypes],
  ['metric and label', 'metrics.txt', listMetrics],
  ['route of the daemon, and field of its status and notices', 'routes.txt', listRoutes],
])('every %s is still there, or the changelog says that it is not', async (_what, file, list) => {
  const released = readFacts(file);
  const offered = new Set(await list(released));
  const lost = released.filter((fact) => !offered.has(fact));
  const exceptions = lost.map((fact) => EXCEPTIONS.find(({ facts }) => facts.some((pattern) => covers(pattern, fact))));
  expect(
    lost.filter((_fact, index) => !exceptions[index]),
    'these are gone, and exceptions.ts does not list them',
  ).toEqual([]);
  expect(
    [...new Set(exceptions.map(({ changelog }) => changelog))].filter((words) => !CHANGES_SINCE.includes(words)),
    'CHANGELOG.md does not name these',
  ).toEqual([]);
});

it('each exception is about something that 0.2.0 offered', () => {
  const released = readdirSync(SURFACE).flatMap(readFacts);
  const patterns = EXCEPTIONS.flatMap(({ facts }) => facts);
  expect(patterns.filter((pattern) => !released.some((fact) => covers(pattern, fact)))).toEqual([]);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { cli } from '../../support/cli.ts';
import { PROVIDERS } from './scenes.ts';
import { FIXTURES } from './support.ts';

// journal.jsonl has the commands that were run by hand: a prune, an apply, and destroys by id, by tag and by pattern.
const JOURNALS = PROVIDERS.flatMap((provider) =>
  ['journal.jsonl', 'sweeps/finished.jsonl', 'sweeps/failed/journal.jsonl'].map((name) => `${provider}/${name}`),
);

it.each(JOURNALS)('history shows every removal in %s, with all that its line says', async (name) => {
  const file = join(FIXTURES, name);
  const lines = readFileSync(file, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const removals = lines
    .filter(({ event }) => event === 'deleted' || event === 'detached')
    .map(({ version: _version, type: _type, event, ...facts }) => ({ ...facts, state: event }));
  const { code, json } = await cli(['history', '--journal', file, '--format', 'json']);
  expect(json()).toMatchObject({ resources: removals, notes: [] });
  expect(code).toBe(0);
});

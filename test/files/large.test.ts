import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadConfig } from '../../src/config/config.ts';
import { MAIN, scratchDir } from '../support/cli.ts';
import { MemoryCloud } from '../support/memory-cloud.ts';

const CONFIG = ['audit', '--config'];
const PLAN = ['apply', '--dry-run'];
const TARGET = 'targets: [{name: a, provider: openstack}]\n';
const HEAD = '{"schemaVersion":1,"type":"saved-plan",';
const numbered = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join('');

function saved(text: string) {
  const file = join(scratchDir(), 'file');
  writeFileSync(file, text);
  return file;
}

it.each([
  ['words for rules', CONFIG, () => `keep: [${'a,'.repeat(240_000)}]`, 'targets is required, but is missing'],
  ['empty rules', CONFIG, () => `${TARGET}keep: [${'{},'.repeat(240_000)}]`, 'keep[0]'],
  ['empty targets', CONFIG, () => `targets: [${'{},'.repeat(240_000)}]`, 'and many more'],
  ['unknown keys', CONFIG, () => TARGET + numbered(90_000, (n) => `k${n}: v\n`), 'is an unknown key'],
  ['stray commas', CONFIG, () => `keep: [${','.repeat(700_000)}]`, 'not valid YAML'],
  ['too many tokens', CONFIG, () => `keep: [${'a,'.repeat(1_900_000)}]`, 'limit of 750000 tokens'],
  [
    'empty rows',
    PLAN,
    () => `${HEAD}"resources":[${'{},'.repeat(10_000_000)}{}]}`,
    'the field resources.0.key is not valid',
  ],
  [
    'numbers for names',
    PLAN,
    () => `${HEAD}"connection":{"skip":[${'0,'.repeat(3_000_000)}0]}}`,
    'the field createdAt is not valid',
  ],
  ['a bare list', PLAN, () => `[${'{},'.repeat(10_000_000)}{}]`, 'is not a saved plan'],
  ["another tool's objects", PLAN, () => `{"items":[${'{},'.repeat(7_000_000)}{}]}`, 'is not a saved plan'],
])(
  'a large file of %s is refused within a small heap',
  { tags: ['long'], timeout: 120_000 },
  (_what, command, text, cause) => {
    const argv = ['--max-old-space-size=400', MAIN, ...command, saved(text())];
    const { status, stderr } = spawnSync(process.execPath, argv, { encoding: 'utf8', env: {} });
    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
  },
);

it('a config with 50,000 keep rules is read whole', { timeout: 120_000 }, async () => {
  const file = saved(`targets: [{name: a, provider: memory}]\nkeep:\n${numbered(50_000, (n) => `  - id: id-${n}\n`)}`);
  const { keep } = await loadConfig(file, { env: {}, cwd: '/', providers: [new MemoryCloud([]).entry] });
  expect([keep.length, keep.at(-1)]).toEqual([50_000, { id: 'id-49999' }]);
});

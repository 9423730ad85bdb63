import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { providers } from '../../providers/index.ts';
import { loadConfig } from '../../src/config/config.ts';
import { buildConfigJsonSchema } from '../../src/config/schema.ts';
import { sweepSchema } from '../../src/report/schemas/sweep.ts';
import { scratchDir } from '../support/cli.ts';
import { renderConfigReference } from './reference.ts';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const example = read('config.example.yaml');
const schema = buildConfigJsonSchema(providers);
const validate = new Ajv().compile(schema);

// After a change of shape: npx vitest run --project unit test/config/shipped --update
it.each([
  ['config', schema],
  ['sweep', z.toJSONSchema(sweepSchema, { target: 'draft-7', io: 'input' })],
])('the shipped %s schema follows the source', async (name, made) => {
  await expect(`${JSON.stringify(made, null, 2)}\n`).toMatchFileSnapshot(`../../schemas/${name}.schema.json`);
});

describe('the loader and the JSON Schema', () => {
  const blocks = (page: string) =>
    [...read(page).matchAll(/```yaml\n(targets:[^`]+)```/g)].map(([, text]) => [page, text]);
  it.each([
    ['the example', example],
    ['the example with every setting on', example.slice(example.indexOf('\ntargets:')).replace(/^( *)# /gm, '$1')],
    ['a grace of 0', example.replace('grace: 30m', 'grace: 0')],
    ...blocks('docs/sweeps.md'),
    ...blocks('docs/config.md'),
    ['the reference', /```yaml\n([^`]+)/.exec(renderConfigReference(providers))?.[1] ?? ''],
  ])('both accept %s', async (_, text) => {
    const path = join(scratchDir(), 'config.yaml');
    writeFileSync(path, text);
    await loadConfig(path, { env: {}, cwd: '/', providers });
    validate(parse(text));
    expect(validate.errors).toBeNull();
  });

  it.each([
    ['cloud: ci', 'clod: ci'],
    ['ttl: 8h', 'ttl: 8 hours'],
    ['clusters: 10', 'clusters: ten'],
    ['keep:', 'kept:'],
  ])('the schema refuses %s written as %s', (right, wrong) => {
    expect(validate(parse(example.replace(right, wrong)))).toBe(false);
  });
});

it('the reference follows the source', async () => {
  await expect(renderConfigReference(providers)).toMatchFileSnapshot('../../docs/reference/config.md');
});

import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadDocument, parseDocument } from '../../src/files/document.ts';
import { checkJson, readJson } from '../../src/files/json.ts';
import { resolvePath } from '../../src/files/paths.ts';
import { readText } from '../../src/files/text.ts';
import { UsageError } from '../../src/plugin/index.ts';
import { scratchDir } from '../support/cli.ts';

const readDocument = async (path: string) => (await loadDocument(path)).value;

function saved(content: string | Buffer, name = 'my file.yaml') {
  const path = join(scratchDir(), name);
  writeFileSync(path, content);
  return path;
}

async function refusal(reading: Promise<unknown>) {
  const error = await reading.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(UsageError);
  return error.message;
}

function parseJson(text: string, name: string) {
  checkJson(text, name);
  return JSON.parse(text);
}

const utf16 = (text: string) => Buffer.from(text, 'utf16le');
const utf32 = (text: string) => Buffer.from(Uint32Array.from(text, (one) => one.codePointAt(0)!).buffer);

describe('text', () => {
  const clean = 'name: Zoë 🔑\nid: 1\n';
  test.each([
    ['a BOM', `\ufeff${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['UTF-16 from PowerShell', utf16(`\ufeff${clean.replaceAll('\n', '\r\n')}`)],
    ['big-endian UTF-16', utf16(`\ufeff${clean}`).swap16()],
  ])('with %s is the clean text', async (_name, content) => {
    expect(await readText(saved(content))).toBe(clean);
  });

  test.each([
    [Buffer.from('a: 1\nb: Zoë\n', 'latin1'), /my file.yaml, line 2: .*save it as UTF-8/],
    [utf16('\ufeffa: 1').subarray(0, -1), /not UTF-8 or UTF-16/],
    [utf16(clean), /line 1: .*save it as UTF-8/],
    [utf32(`\ufeff${clean}`), /line 1: .*save it as UTF-8/],
    [`${clean}\x1a`, /line 3: .*save it as UTF-8/],
    [Buffer.concat([Buffer.from('a: 1\n'), utf16('b: 2')]), /line 2: .*not UTF-8 or UTF-16/],
    [gzipSync('a: 1'), /compressed/],
  ])('that cannot be decoded for certain is refused (%#)', async (content, message) => {
    expect(await refusal(readText(saved(content)))).toMatch(message);
  });

  test('may hold the replacement character itself, as a name from a cloud can', async () => {
    expect(await readText(saved('a: \ufffd'))).toBe('a: \ufffd');
  });

  test('may have a comment in a code page', async () => {
    expect(await readDocument(saved(Buffer.from('# Zoë\na: 1\n', 'latin1')))).toEqual({ a: '1' });
  });

  test('names why a file cannot be read', async () => {
    expect(await refusal(readText(join(scratchDir(), 'none')))).toMatch(/none: the file does not exist/);
    expect(await refusal(readText(scratchDir()))).toMatch(/it is a folder/);
  });

  test.each([
    [readDocument, 4],
    [readText, 16],
    [readJson, 256],
  ])('above the limit is refused (%#)', async (read, megabytes) => {
    const path = saved('');
    truncateSync(path, megabytes * 2 ** 20 + 1);
    expect(await refusal(read(path))).toContain(`larger than the limit of ${megabytes} MB`);
  });

  test('a path may start with ~', () => {
    const around = { env: { HOME: '/home/$& me' }, cwd: '/here' };
    expect(['~/a', '~a', 'a/~'].map((path) => resolvePath(path, around))).toEqual([
      '/home/$& me/a',
      '/here/~a',
      '/here/a/~',
    ]);
  });
});

describe('a document', () => {
  test('keeps every scalar as it was written', async () => {
    const text = 'a: 012345\nb: 1e3\nc: no\nd: 0x1F\ne: 3.10\nf:\ng: ~\nh: "null"\ni: !!str null\n007: 2026-01-01\n';
    expect(await readDocument(saved(text))).toEqual({
      a: '012345',
      b: '1e3',
      c: 'no',
      d: '0x1F',
      e: '3.10',
      f: null,
      g: null,
      h: 'null',
      i: 'null',
      '007': '2026-01-01',
    });
    expect(await readDocument(saved('{\n\t"a":12345678901234567890,\n\t"b":"\\/\\u00e9"}', 'a.json'))).toEqual({
      a: '12345678901234567890',
      b: '/é',
    });
  });

  test('follows anchors and merge keys, and knows each line', async () => {
    const path = saved(
      '---\nx: &x\n  a: 1\n  b: 2\ny: &y {b: 3, c: 4}\nz:\n  a: 0\n  <<: [*x, *y]\nw:\n  <<: *x\nl:\n- p\n- q\n---\n',
    );
    const { value, where } = await loadDocument(path);
    expect(value).toMatchObject({ z: { a: '0', b: '2', c: '4' }, w: { a: '1', b: '2' } });
    const places = [['z', 'a'], ['w', 'b'], ['l', 1], ['z', 'absent'], []].map(where);
    expect(places).toEqual([...[7, 4, 13, 6].map((line) => `${path}, line ${line}`), path]);
  });

  test('takes __proto__ as a key like any other', async () => {
    const value = await readDocument(saved('__proto__: {a: 1}\nb: {<<: {__proto__: {a: 1}}}'));
    expect([Object.keys(value), value.a, value.b.a]).toEqual([['__proto__', 'b'], undefined, undefined]);
  });

  test.each([
    ['a:\n\tb: hunter2', /line 2: .*tab/],
    ['a: 1\nb: 2\na: hunter2', /line 3: a key appears twice/],
    ['a: 1\nb: *hunter2', /line 2: .*quotes/],
    ['a: 1\nb: &hunter2\n', /line 2: .*quotes/],
    ['a: 1\nb: !hunter2\n', /line 2: .*quotes/],
    ['a: 1\nb: @hunter2', /line 2: .*quotes/],
    ['a: 1\nb: "\\hunter2"', /line 2: .*backslash/],
    ['a: 1\nb: "hunter2\n', /line 2: .*quote/],
    ['a: 1\nb: hunter2: x', /line 2: .*needs quotes/],
    ['a: 1\nb: {{ hunter2 }}', /line 2: .*template/],
    ['a:\n\u00a0\u00a0b: hunter2', /line 2: .*no-break/],
    ['a: 1\nb:\u00a0hunter2', /line 2: .*no-break/],
    ['a: 1\n\u200bb: hunter2', /line 2: .*invisible/],
    ['```yaml\nb: hunter2\n```', /line 1: .*code fence/],
    ['a: 1\n---\nb: hunter2', /line 3: a second YAML document/],
    ['a: &a\n  b: *a', /line 2: an alias has no anchor/],
    ['a: 1\n<<: hunter2', /line 2: .*must merge a map/],
  ])('%j is refused by line, and never quoted', async (text, message) => {
    const said = await refusal(parseDocument(text, 'f.yaml'));
    expect(said).toMatch(message);
    expect(said).not.toContain('hunter2');
  });

  test('is held to the limits on nesting and aliases', async () => {
    const nested = (depth: number) => '['.repeat(depth) + 'x' + ']'.repeat(depth);
    expect(JSON.stringify((await parseDocument(nested(64), 'f')).value)).toHaveLength(131);
    for (const text of [nested(65), nested(500_000), '- '.repeat(500_000)]) {
      expect(await refusal(parseDocument(text, 'f'))).toContain('deeper than the limit of 64');
    }
    const levels = Array.from({ length: 12 }, (_, n) => `k${n + 1}: &k${n + 1} [${`*k${n},`.repeat(10)}]`);
    expect(await refusal(parseDocument(`k0: &k0 x\n${levels.join('\n')}`, 'f'))).toMatch(/line 7: .*1000000 values/);
    expect(await refusal(parseDocument(`- &a x\n${'- *a\n'.repeat(10_000)}`, 'f'))).toContain(
      '10000 anchors and aliases',
    );
    const shared = Array.from({ length: 2000 }, (_, n) => `c${n}: {<<: *base}`);
    const { value } = await parseDocument(`base: &base {a: 1}\n${shared.join('\n')}`, 'f');
    expect(value.c1999).toEqual({ a: '1' });
  });

  test('named .json is held to JSON, where YAML would lose a key', async () => {
    expect(await refusal(readDocument(saved('{\n// mine\n"a": 1}', 'f.json')))).toMatch(
      /line 2: .*comments are not allowed/,
    );
  });
});

describe('JSON', () => {
  test('keeps its types', async () => {
    expect((await readJson(saved(utf16('\ufeff{"a": [1, true, null, "1"]}')))).parse()).toEqual({
      a: [1, true, null, '1'],
    });
  });

  test.each([
    ['', /f is empty/],
    ['{\n"a": "hunter2",\n}', /line 3: .*an extra comma/],
    ['{\n"a": hunter2}', /line 2: .*double quotes/],
    ['{\n"a": "hunter2"\n"b": 1}', /line 3: .*comma expected/],
    ['{\n"a": "hunter2', /line 2: .*ends unexpectedly/],
    ['{\n"a": "C:\\hunter2"}', /line 2: .*backslash/],
    ['{"a": 1,\n"\\u0061": "hunter2"}', /line 2: a key appears twice/],
    ['{}\n{}', /line 2: .*extra text after the end/],
    ['['.repeat(65), /limit of 64/],
  ])('%j is refused by line, and never quoted', async (text, message) => {
    const said = await refusal(Promise.resolve().then(() => parseJson(text, 'f')));
    expect(said).toMatch(message);
    expect(said).not.toContain('hunter2');
  });

  test('is accepted exactly when JSON.parse accepts it', () => {
    const edits = fc.tuple(
      fc.json({ maxDepth: 3 }),
      fc.nat(),
      fc.nat(1),
      fc.constantFrom('', ...'",:\\{}[]0e-.\n'.split('')),
    );
    const check = ([json, position, cut, added]) => {
      const at = position % json.length;
      const text = json.slice(0, at) + added + json.slice(at + cut);
      let expected;
      try {
        expected = JSON.parse(text);
      } catch {
        expect(() => parseJson(text, 'f')).toThrow(UsageError);
        return;
      }
      try {
        expect(parseJson(text, 'f')).toEqual(expected);
      } catch (error) {
        expect(error.message).toContain('a key appears twice');
      }
    };
    fc.assert(fc.property(edits, check), { seed: 1, numRuns: 1000 });
  });
});

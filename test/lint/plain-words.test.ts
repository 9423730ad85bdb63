// The manual and the output use the field's usual terms. Released names, such as JSON fields, are exempt.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parseAst } from 'vitest/node';

const PRIVATE_TERMS =
  /\b(bears?|bearers?(?! token)|borne|heirs?|carriers?|reprieves?|wish(es)?|near miss(es)?|sightings?|witness(es)?|strangers?|gaps?|stamp(s|ed)?|lift(s|ed)?|ties?|tied|(un)?marked|marks?|stays?|staying|goes|held back|holds? back|surveys?)\b/gi;

const listFiles = (folder: string, ending: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);

/** Code spans, links' targets, flags, keys and method names hold released names. A byte order mark is the usual term. */
const findTerms = (text: string) =>
  text
    .replace(/`[^`\n]*`|\]\([^)]*\)|--[a-z-]+|\w+=\S+|"\w+"|^ *\w+:|\w+\(\)|byte order mark/gm, '')
    .split('\n')
    .filter((line) => line.match(PRIVATE_TERMS));

/** Lists the string literals that have several words, since those are sentences and not names. */
function listSentences(node): string[] {
  const text = node?.type === 'TemplateElement' ? node.value.cooked : node?.type === 'Literal' && node.value;
  if (typeof text === 'string') return /\w \w+ \w/.test(text) ? [text] : [];
  return typeof node === 'object' ? Object.values(node ?? {}).flatMap(listSentences) : [];
}

it('finds a private term, but not a released name', () => {
  expect(findTerms('It bears the mark.\nRead `gaps`, or pass --mark.')).toEqual(['It bears the mark.']);
});

it('the manual has none', () => {
  const pages = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...listFiles('docs', '.md')];
  expect(pages.flatMap((page) => findTerms(readFileSync(page, 'utf8')).map((line) => `${page}: ${line}`))).toEqual([]);
});

it('no message has one', () => {
  // The page's script and style are code.
  const files = [...listFiles('src', '.ts'), ...listFiles('providers', '.ts')].filter(
    (file) => !/html\/(script|style)\.ts$/.test(file),
  );
  const found = files.flatMap((file) =>
    listSentences(parseAst(readFileSync(file, 'utf8'), { lang: 'ts' }))
      .flatMap(findTerms)
      .map((line) => `${file}: ${line}`),
  );
  expect(found).toEqual([]);
});

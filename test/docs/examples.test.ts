// Runs the commands in the manual against a simulated cloud, and compares the output that the manual shows.
// To replace outdated output with the real one: UPDATE_DOCS=1 npx vitest run --project unit test/docs/examples
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { expect, it, vi } from 'vitest';
import { demos } from '../../simulators/index.ts';
import { runCli } from '../../src/cli/program.ts';
import { parseDuration } from '../../src/plugin/index.ts';
import { findExamples, isExcerpt, splitWords } from './examples.ts';
import { NOW, startScene } from './scene.ts';

const MINUTE = 60_000;
const HOME = '/home/ana';
const pages = [
  'README.md',
  ...readdirSync('docs', { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
/** Every command on these pages is run. On the others, which also cover Azure and vSphere, only `console` blocks are. */
const isGuide = (page: string) => /^(README|docs\/tutorial|docs\/how-to\/)/.test(page);

async function startShell() {
  const { home, providers, writeFile } = await startScene();
  const env = { HOME: home, USER: 'ana', COLUMNS: '100' };
  // The pages name system folders, which the scene keeps below its own.
  const toReal = (text: string) =>
    text
      .replaceAll(HOME, home)
      .replace(/(?<![\w~])\/(etc|var)\//g, `${home}/$1/`)
      .replaceAll('~/', `${home}/`);
  const toShown = (text: string) => text.replace(new RegExp(`${home}(?=/(etc|var)/)`, 'g'), '').replaceAll(home, HOME);
  let lastCode = 0;

  async function run(line: string) {
    if (line === 'echo $?') return { output: `${lastCode}\n`, code: 0 };
    const [program, ...args] = splitWords(toReal(line), env);
    if (program === 'cat') return { output: toShown(readFileSync(join(home, args[0]), 'utf8')), code: 0 };
    if (program === 'export') {
      const [name, ...value] = args[0].split('=');
      env[name] = value.join('=');
      return { output: '', code: 0 };
    }
    if (program !== 'cloudreap') throw new Error(`a console block cannot run ${program}; use an sh block`);
    let output = '';
    const stdout = new Writable({
      write(chunk, _encoding, done) {
        output += chunk;
        done();
      },
    });
    const io = { env, cwd: home, stdin: new PassThrough(), stdout, stderr: stdout, providers, demos };
    lastCode = await runCli(args, { ...io, signal: new AbortController().signal });
    // Each command starts on a full minute, and the seconds that it takes depend on the machine.
    return { output: toShown(output).replace(/(?<=\d\d:\d\d:)\d\d(\.\d+)?(?=Z)/g, '00'), code: lastCode };
  }
  return { run, writeFile: (name: string, text: string) => writeFile(name.replace(/^~?\//, ''), toReal(text)) };
}

const listExamples = (page: string) =>
  findExamples(readFileSync(page, 'utf8')).filter((one) => isGuide(page) || one.type !== 'command' || one.output);

it.each(pages.filter((page) => listExamples(page).some(({ type }) => type === 'command')))(
  'the examples in %s are real',
  async (page) => {
    const examples = listExamples(page);
    const shell = await startShell();
    const outdated = [];
    let now = NOW;
    for (const [index, example] of examples.entries()) {
      if (example.type === 'file') shell.writeFile(example.name, example.text);
      if (example.type === 'wait') now += parseDuration(example.duration, page);
      if (example.type !== 'command') continue;
      now += MINUTE;
      vi.setSystemTime(now);
      const { output, code } = await shell.run(example.line);
      // A command that fails on purpose has to be followed by one that shows its exit code.
      if (examples[index + 1]?.['line'] !== 'echo $?') expect(code, `${example.line}\n${output}`).toBe(0);
      if (!example.output || isExcerpt(example.output.text, output)) continue;
      if (!process.env.UPDATE_DOCS) expect(example.output.text, example.line).toBe(output);
      outdated.unshift({ ...example.output, real: output });
    }
    for (const { text, start, real } of outdated) {
      const source = readFileSync(page, 'utf8');
      writeFileSync(page, source.slice(0, start) + real + source.slice(start + text.length));
    }
  },
);

it.each([
  ['a\nb\n', true],
  ['a\n', false],
  ['b\n', false],
  ['...\nb\n', true],
  ['a\n  ...\n', true],
  ['...\nb\n...\na\n', false],
  ['a\n...\nc\n', false],
])('%j as an excerpt of two lines: %s', (shown, expected) => {
  expect(isExcerpt(shown, 'a\nb\n')).toBe(expected);
});

// Runs the commands in the manual against a simulated cloud, and compares the output that the manual shows.
// To replace outdated output with the real one: UPDATE_DOCS=1 npx vitest run --project unit test/docs/examples
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { expect, it, vi } from 'vitest';
import { demos } from '../../simulators/index.ts';
import { parseDuration } from '../../src/plugin/index.ts';
import { runSkippingWaits } from '../support/skip-waits.ts';
import { findExamples, isExcerpt, type Shown, splitWords, unwrapCommand } from './examples.ts';
import { NOW, startScene } from './scene.ts';

const MINUTE = 60_000;
const HOME = '/home/ana';
const WEBHOOK_ORIGIN = 'https://hooks.example.com';
const pages = [
  'README.md',
  ...readdirSync('docs', { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
/** Every command on these pages is run. On the others, which also cover Azure and vSphere, only `console` blocks are. */
const isGuide = (page: string) => /^(README|docs\/tutorial|docs\/how-to\/)/.test(page);

async function startShell(page: string) {
  const { home, providers, webhook, writeFile } = await startScene(page);
  const env: Record<string, string> = { HOME: home, USER: 'ana', COLUMNS: '100' };
  // The pages name system folders, which the scene keeps below its own.
  const toReal = (text: string) =>
    text
      .replaceAll(WEBHOOK_ORIGIN, webhook.url)
      .replaceAll(HOME, home)
      .replace(/(?<![\w~])\/(etc|var)\//g, `${home}/$1/`)
      .replaceAll('~/', `${home}/`);
  const toShown = (text: string) =>
    text
      .replace(new RegExp(`${home}(?=/(etc|var)/)`, 'g'), '')
      .replaceAll(home, HOME)
      .replaceAll(webhook.url, WEBHOOK_ORIGIN)
      // Each command starts on a full minute, and the seconds that it takes depend on the machine.
      .replace(/(?<=\d\d:\d\d:)\d\d(\.\d+)?(?=Z)/g, '00');
  let lastCode = 0;

  async function run(line: string) {
    if (line === 'echo $?') return { output: `${lastCode}\n`, code: 0 };
    const command = unwrapCommand(splitWords(toReal(line), env), env);
    const [program, ...args] = command.words;
    if (program === 'cat') return { output: toShown(readFileSync(join(home, args[0]), 'utf8')), code: 0 };
    if (program === 'cp') {
      cpSync(args[0], args[1]);
      return { output: '', code: 0 };
    }
    if (program === 'export') {
      const [name, ...value] = args[0].split('=');
      env[name] = value.join('=');
      return { output: '', code: 0 };
    }
    if (program !== 'cloudreap') throw new Error(`a console block cannot run ${program}; use an sh block`);
    // A daemon listens only on this machine, and is stopped once it has logged in.
    const isDaemon = args[0] === 'daemon';
    if (isDaemon) args.push('--listen', '127.0.0.1:0');
    const stop = new AbortController();
    let output = '';
    const stdout = new Writable({
      write(chunk, _encoding, done) {
        output += chunk;
        if (isDaemon && output.includes('Connected to')) stop.abort();
        done();
      },
    });
    const io = { env: command.env, cwd: home, stdin: new PassThrough(), stdout, stderr: stdout, providers, demos };
    lastCode = await runSkippingWaits(args, { ...io, signal: stop.signal });
    return { output: toShown(output), code: lastCode };
  }
  return {
    run,
    readNotice: () => toShown(`${webhook.readLastText()}\n`),
    writeFile: (name: string, text: string) => writeFile(name.replace(/^~?\//, ''), toReal(text)),
  };
}

interface Comparison {
  shown: Shown;
  real: string;
  label: string;
}

function replaceOutput(page: string, outdated: readonly Comparison[]): void {
  let source = readFileSync(page, 'utf8');
  // The last block is replaced first, so that the offsets of the others stay valid.
  for (const { shown, real } of outdated.toReversed())
    source = source.slice(0, shown.start) + real + source.slice(shown.start + shown.text.length);
  if (outdated.length) writeFileSync(page, source);
}

const listExamples = (page: string) =>
  findExamples(readFileSync(page, 'utf8')).filter((one) => isGuide(page) || one.type !== 'command' || one.output);

const pagesWithCommands = pages.filter((page) => listExamples(page).some(({ type }) => type === 'command'));

it.each(pagesWithCommands)('the examples in %s are real', async (page) => {
  const examples = listExamples(page);
  const shell = await startShell(page);
  const comparisons: Comparison[] = [];
  let now = NOW;
  for (const [index, example] of examples.entries()) {
    if (example.type === 'file') shell.writeFile(example.name, example.text);
    if (example.type === 'wait') now += parseDuration(example.duration, page);
    if (example.type === 'notice')
      comparisons.push({ shown: example.output, real: shell.readNotice(), label: 'the notice' });
    if (example.type !== 'command') continue;
    now += MINUTE;
    vi.setSystemTime(now);
    const { output, code } = await shell.run(example.line);
    // A command that fails on purpose has to be followed by one that shows its exit code.
    if (examples[index + 1]?.['line'] !== 'echo $?') expect(code, `${example.line}\n${output}`).toBe(0);
    if (example.output) comparisons.push({ shown: example.output, real: output, label: example.line });
  }
  const outdated = comparisons.filter(({ shown, real }) => !isExcerpt(shown.text, real));
  if (process.env.UPDATE_DOCS) return replaceOutput(page, outdated);
  const [first] = outdated;
  expect(first?.shown.text, first?.label).toBe(first?.real);
});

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

it.each([
  ['env -i HOME=/home/bo cloudreap list', ['list'], { HOME: '/home/bo' }],
  [
    'docker run --volume /host:/in:ro \\\n  --env FILE=/in/a cloudreap sweep --config /in/b >> log',
    ['sweep', '--config', '/host/b'],
    { HOME, FILE: '/host/a' },
  ],
])('%j runs without the variables of the shell', (script, args, env) => {
  const shellEnv = { HOME, OS_CLOUD: 'ci' };
  const [example] = findExamples(`\`\`\`sh\n${script}\n\`\`\`\n`);
  expect(unwrapCommand(splitWords(example['line'], shellEnv), shellEnv)).toEqual({
    words: ['cloudreap', ...args],
    env,
  });
});

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { providers } from '../../providers/index.ts';
import { demos } from '../../simulators/index.ts';
import type { Io } from '../../src/cli/io.ts';
import { runCli } from '../../src/cli/program.ts';
import { skipWaits } from './skip-waits.ts';

const RESIDENT_COMMANDS = ['daemon', 'controller'];

/** The built program, for tests that need a real process. `npm test` builds it first. */
export const MAIN = fileURLToPath(new URL('../../dist/src/main.js', import.meta.url));

/** A folder that is removed when the test ends. */
export function scratchDir(parent = tmpdir()) {
  const dir = mkdtempSync(join(parent, 'cloudreap-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

function capture(isTTY: boolean) {
  const chunks: string[] = [];
  const stream = new Writable({
    write(chunk, _encoding, done) {
      chunks.push(String(chunk));
      done();
    },
  });
  return { stream: Object.assign(stream, { isTTY }), text: () => chunks.join('') };
}

/** Runs the command line in this process, with only the environment given. `answer` makes it a terminal and is typed at it. */
export async function cli(argv: string[], { answer, ...io }: Partial<Io> & { answer?: string } = {}) {
  const isTTY = answer !== undefined;
  const [stdout, stderr] = [capture(isTTY), capture(isTTY)];
  const stdin = Object.assign(new PassThrough(), { isTTY });
  if (isTTY) stdin.write(`${answer}\n`);
  const home = mkdtempSync(join(tmpdir(), 'cloudreap-home-'));
  const run = () =>
    runCli(argv, {
      cwd: tmpdir(),
      signal: new AbortController().signal,
      providers,
      demos,
      stdin,
      stdout: stdout.stream,
      stderr: stderr.stream,
      ...io,
      env: { HOME: home, ...io.env },
    });
  // A resident command always has a timer to jump to, so its clock would run away.
  const code = await (RESIDENT_COMMANDS.some((name) => argv.includes(name)) ? run() : skipWaits(run));
  rmSync(home, { recursive: true, force: true });
  return { code, stdout: stdout.text(), stderr: stderr.text(), json: () => JSON.parse(stdout.text()) };
}

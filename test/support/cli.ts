import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { providers } from '../../providers/index.ts';
import { demos } from '../../simulators/index.ts';
import type { Io } from '../../src/cli/io.ts';
import { runSkippingWaits } from './skip-waits.ts';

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
  const code = await runSkippingWaits(argv, {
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
  rmSync(home, { recursive: true, force: true });
  return { code, stdout: stdout.text(), stderr: stderr.text(), json: () => JSON.parse(stdout.text()) };
}

// Runs the built program as a process of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../dist/src/main.js', import.meta.url));
const METER = new URL('meter.mjs', import.meta.url).href;

export interface Usage {
  seconds: number;
  cpuSeconds: number;
  peakMb: number;
  stdout: string;
  stderr: string;
}

export async function inScratchDir<Value>(work: (dir: string) => Promise<Value>): Promise<Value> {
  const dir = mkdtempSync(join(tmpdir(), 'cloudreap-bench-'));
  try {
    return await work(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

interface Options {
  nodeFlags?: string[];
  /** Another build's entry. */
  main?: string;
  exitCodes?: number[];
}

/** In an empty home, with only the environment given. Throws unless it exits 0, or with one of `exitCodes`. */
export function runProgram(argv: string[], env: Record<string, string>, options: Options = {}): Promise<Usage> {
  const { nodeFlags = [], main = MAIN, exitCodes = [0] } = options;
  return inScratchDir(async (home) => {
    const started = performance.now();
    const child = spawn(process.execPath, ['--import', METER, ...nodeFlags, main, ...argv], {
      cwd: home,
      env: { HOME: home, ...env },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    const outputs = [1, 2, 3].map((fd) => text(child.stdio[fd] as Readable));
    const [[code, signal], stdout, stderr, usage] = await Promise.all([once(child, 'exit'), ...outputs]);
    const seconds = (performance.now() - started) / 1000;
    if (!exitCodes.includes(code))
      throw new Error(`cloudreap ${argv.join(' ')} ended with ${code ?? signal}: ${stderr.slice(-1000)}`);
    return { ...JSON.parse(usage), seconds, stdout, stderr };
  });
}

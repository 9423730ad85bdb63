#!/usr/bin/env node
// Runs the command line in this process: signals, streams and the exit code.
import { fstatSync } from 'node:fs';
import { providers } from '../providers/index.ts';
import { demos } from '../simulators/index.ts';
import type { Io } from './cli/io.ts';
import { type FailureReporter, runCli } from './cli/program.ts';
import { messageOf } from './plugin/errors.ts';
import { startLifetime } from './plugin/kit/signals.ts';

// Every target adds a listener to this signal. A plain AbortController would print a warning once there are more than
// ten.
const stop = startLifetime();
for (const name of ['SIGINT', 'SIGTERM'] as const) {
  process.on(name, () => {
    // A second signal exits immediately. That is safe, because the next run finishes the job.
    if (stop.signal.aborted) process.exit(1);
    stop.end(new Error(`interrupted by ${name}`));
  });
}

const { env, stdout, stderr } = process;
// A closed pipe must not stop a teardown half way. `emit` reports it if the result could not be written.
for (const stream of [stdout, stderr]) stream.on('error', () => {});

let report: FailureReporter = (error) => stderr.write(`cloudreap: ${messageOf(error)}\n`);
process.on('uncaughtException', (error) => {
  report(error);
  process.exit(1);
});

const io: Io = {
  env,
  cwd: process.cwd(),
  // Opening standard input costs time, and few commands read it.
  get stdin(): NodeJS.ReadStream {
    return process.stdin;
  },
  stdout,
  printsToFile: fstatSync(stdout.fd).isFile(),
  stderr,
  signal: stop.signal,
  providers,
  demos,
};
process.exitCode = await runCli(process.argv.slice(2), io, (reporter) => {
  report = reporter;
});
// A kubeconfig's login plugin that never ends would keep the process alive.
setTimeout(() => process.exit(), 5000).unref();

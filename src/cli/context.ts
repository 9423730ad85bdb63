import { writeFile } from 'node:fs/promises';
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { pino } from 'pino';
import { resolvePath } from '../files/paths.ts';
import type { WriteText } from '../journal/stderr.ts';
import { Endpoints } from '../net/endpoints.ts';
import type { Layout } from '../report/layout.ts';
import { sanitizeLine } from '../report/plain.ts';
import type { Runtime } from '../targets/runtime.ts';
import { Secrets } from '../targets/secrets.ts';
import type { Io, Output } from './io.ts';
import { toLogLine, type LogFormat, formatLogLine } from './log-format.ts';
import { StatusLine } from './status-line.ts';

const CLOSED_PIPE_CODES = ['EPIPE', 'ECONNRESET', 'ERR_STREAM_DESTROYED'];
const CHUNK_LENGTH = 65_536;

/** The logger, input and output that every command is given. */
export interface Context extends Runtime {
  io: Io;
  /** Runs another command line in this process, as the demo does. */
  runCli(argv: readonly string[], io: Io): Promise<number>;
  /** Whether there is a terminal on which to ask a question. */
  interactive: boolean;
  /** Writes a line for a person to stderr. */
  say(line: string, level?: 'info' | 'error'): void;
  logFormat?: LogFormat;
  status: StatusLine;
  /** Writes to stderr below whatever has been said, and not over the status line. */
  writeToStderr: WriteText;
  /** Whether a result, or a part of one, has gone to stdout. */
  hasPrinted(): boolean;
  ask(question: string): Promise<string>;
  /** Says how to lay out a text result for the place that these flags send it to. */
  chooseLayout(flags: { out?: string; verbose?: boolean }): Layout;
  /** Writes a result to the file, or to stdout if none is named or the name is `-`. */
  emit(text: string | Iterable<string> | AsyncIterable<string>, file?: string): Promise<void>;
}

export interface LogFlags {
  logLevel: string;
  logFormat?: LogFormat;
}

export function createContext(io: Io, { logLevel, logFormat }: LogFlags, runCli: Context['runCli']): Context {
  const secrets = new Secrets();
  const interactive = io.stderr.isTTY === true && io.stdin.isTTY === true;
  const canRedraw = io.stderr.isTTY && io.env.TERM !== 'dumb' && logFormat !== 'json';
  const status = new StatusLine(canRedraw ? io.stderr : undefined);
  const writeToStderr: WriteText = (text, onWritten) => {
    status.clear();
    io.stderr.write(text, onWritten);
  };
  const writeLine = (line: string): void => writeToStderr(`${sanitizeLine(line)}\n`);
  const write = (line: string): void =>
    writeLine(logFormat === 'text' ? secrets.redact(formatLogLine(line)) : secrets.redact(line).trimEnd());
  let hasPrinted = false;
  const log = pino(
    {
      level: logLevel,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write },
  );
  return {
    io,
    runCli,
    env: io.env,
    cwd: io.cwd,
    providers: io.providers,
    log,
    secrets,
    endpoints: new Endpoints(),
    interactive,
    promptSecret: interactive ? (question) => status.pause(() => ask(io, question, true)) : undefined,
    logFormat,
    status,
    track: (describe, work) => status.track(() => secrets.redact(describe()), work),
    writeToStderr,
    say: (line, level = 'info') =>
      writeLine(logFormat === 'json' ? toLogLine(level, secrets.redact(line)) : secrets.redact(line)),
    hasPrinted: () => hasPrinted,
    ask: (question) => status.pause(() => ask(io, question, false)),
    chooseLayout: ({ out = '-', verbose }) => ({
      verbose,
      width: out === '-' ? findWidth(io.stdout, io.env) : undefined,
    }),
    async emit(text, file): Promise<void> {
      const chunks = typeof text === 'string' ? [text] : joinSmallChunks(text);
      if (file !== undefined && file !== '-') return writeFile(resolvePath(file, io), chunks);
      for await (const chunk of chunks) {
        hasPrinted = true;
        // A pipe usually ends at the terminal too, as with `less` or `jq`.
        const isPipeOpen = await (io.printsToFile ? print(io, chunk) : status.pause(() => print(io, chunk)));
        if (!isPipeOpen) return;
      }
    },
  };
}

/** Text is wrapped only for a terminal, or to the width that `COLUMNS` asks for. */
export function findWidth({ isTTY, columns }: Output, env: Io['env']): number | undefined {
  return (isTTY && columns) || Math.max(0, Math.floor(Number(env.COLUMNS))) || undefined;
}

async function* joinSmallChunks(pieces: Iterable<string> | AsyncIterable<string>): AsyncIterable<string> {
  let chunk = '';
  for await (const piece of pieces) {
    chunk += piece;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  if (chunk) yield chunk;
}

/**
 * Resolves to false if the reader has closed the pipe, as `head` does when it has read enough. Any other failure
 * rejects, because the result is lost.
 */
function print({ stdout }: Io, text: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    stdout.write(text, (error?: NodeJS.ErrnoException | null) => {
      if (!error || CLOSED_PIPE_CODES.includes(error.code ?? '')) resolve(!error);
      else reject(new Error(`cannot write the result: ${error.message}`));
    });
  });
}

async function ask(io: Io, question: string, hidden: boolean): Promise<string> {
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done): void => done() }) : io.stderr;
  const plainOnly = Boolean(io.env.NO_COLOR) || io.env.TERM === 'dumb';
  const lines = createInterface({ input: io.stdin, output, terminal: hidden || !plainOnly });
  // The question is written only now that echo is off, so that a quickly typed secret does not show.
  if (hidden) io.stderr.write(sanitizeLine(question));
  try {
    const closed = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
    // Ctrl-C and Ctrl-D give an empty answer, which means no.
    const answer = lines.question(hidden ? '' : sanitizeLine(question), { signal: io.signal }).catch(() => '');
    return await Promise.race([answer, closed]);
  } finally {
    lines.close();
    if (hidden) io.stderr.write('\n');
  }
}

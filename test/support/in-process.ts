// Joins a provider to a simulator with no socket between them. It needs no test runner, so the benchmark uses it too.
import { tmpdir } from 'node:os';
import { Readable, Writable } from 'node:stream';
import type { Front, Middleware } from '../../simulators/shared/server.ts';
import type { Io } from '../../src/cli/io.ts';
import { type Host, type Http, type HttpReply, type ProviderEntry, untilAborted } from '../../src/plugin/index.ts';
import { runSkippingWaits } from './skip-waits.ts';
import { pause } from './virtual-clock.ts';

type Answerer = Pick<Front, 'answer'>;

function lowerCased(headers: Record<string, string> = {}) {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

/** The real limiter, retries and time limits still apply, since every request passes `host.send`. */
function httpTo(front: Answerer, host: Host): Http {
  return {
    request(request) {
      const { method, body = '' } = request;
      const url = new URL(request.url);
      const label = request.label ?? `${method} ${url.origin}${url.pathname}`;
      const headers = { host: url.host, 'user-agent': 'cloudreap', ...lowerCased(request.headers) };
      return host.send<HttpReply>({ ...request, label, endpoint: url.origin }, async (signal) => {
        const answer = await untilAborted(front.answer({ method, url, headers, body }), signal);
        if (answer === 'cut') throw Object.assign(new Error('other side closed'), { code: 'UND_ERR_SOCKET' });
        const hasBody = method !== 'HEAD' && answer.status !== 204;
        const reply = {
          status: answer.status,
          headers: lowerCased(answer.headers),
          body: !hasBody ? '' : answer.status > 300 ? host.redact(answer.body ?? '') : (answer.body ?? ''),
        };
        request.validate?.(reply);
        return reply;
      });
    },
  };
}

/** The same provider, whose every HTTP request goes to `front`, whatever its URL. */
export function inProcess(entry: ProviderEntry, front: Answerer): ProviderEntry {
  return {
    ...entry,
    async load() {
      const provider = await entry.load();
      const joined = (host: Host) => ({ ...host, http: () => httpTo(front, host) });
      return {
        ...provider,
        connect: (request, host) => provider.connect(request, joined(host)),
        survey: provider.survey && ((request, host) => provider.survey(request, joined(host))),
      };
    },
  };
}

/** A round trip, half of it before the cloud acts and half after. */
export function latency(roundTripMs: () => number): Middleware {
  return async (_exchange, next) => {
    const half = roundTripMs() / 2;
    await pause(half);
    const reply = await next();
    await pause(half);
    return reply;
  };
}

/** Runs a command line with no terminal and only the environment given. */
export async function runCommand(argv: readonly string[], io: Partial<Io> & Pick<Io, 'providers'>) {
  const printed = { stdout: '', stderr: '' };
  const into = (name: keyof typeof printed) =>
    new Writable({
      decodeStrings: false,
      write(text, _encoding, done) {
        printed[name] += text;
        done();
      },
    });
  const code = await runSkippingWaits(argv, {
    cwd: tmpdir(),
    signal: new AbortController().signal,
    demos: {},
    stdin: Readable.from([]),
    stdout: into('stdout'),
    stderr: into('stderr'),
    ...io,
    // Thousands of runs would fill a journal, so it has nowhere to go.
    env: { HOME: '/nonexistent', XDG_STATE_HOME: '/dev/null', ...io.env },
  });
  return { code, ...printed };
}

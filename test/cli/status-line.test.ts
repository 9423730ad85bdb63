import { PassThrough, Writable } from 'node:stream';
import { expect, it } from 'vitest';
import { openstack } from '../../providers/openstack/entry.ts';
import { SimulatedOpenStack } from '../../simulators/openstack/index.ts';
import { seedCluster } from '../../simulators/openstack/producers.ts';
import { Front } from '../../simulators/shared/server.ts';
import { scratchDir } from '../support/cli.ts';
import { inProcess, latency, runCommand } from '../support/in-process.ts';
import { onVirtualClock, pause } from '../support/virtual-clock.ts';

const ID = 'ci-a-x7k2p';

/** Runs a command whose stdout and stderr share a terminal. Somebody takes a minute to answer its question. */
async function runAtTerminal(argv: string[], { roundTripMs = 1500, isTTY = true, env = {} } = {}) {
  const cloud = new SimulatedOpenStack();
  seedCluster(cloud.seed(), ID);
  const front = new Front(cloud);
  front.middleware.push(latency(() => roundTripMs));
  const stdin = Object.assign(new PassThrough(), { isTTY });
  let written = '';
  const write = (chunk: Buffer, _encoding, done: () => void) => {
    written += chunk;
    if (String(chunk).includes('to go ahead')) void pause(60_000).then(() => stdin.write(`${ID}\n`));
    done();
  };
  const terminal = Object.assign(new Writable({ write }), { isTTY, columns: 100 });
  const io = { stdin, stdout: terminal, stderr: terminal, providers: [inProcess(openstack, front)] };
  await io.providers[0].load();
  const { code } = await onVirtualClock(() =>
    runCommand(argv, {
      ...io,
      env: { ...cloud.env('https://cloud.invalid'), HOME: scratchDir(), NO_COLOR: '1', ...env },
    }),
  );
  expect(code, written).toBe(0);
  // A carriage return goes back to the start of the line, and what follows is written over it.
  const overwrite = (line: string, text: string) => text + line.slice(text.length);
  const screen = written.split('\n').map((line) => line.split('\r').reduce(overwrite).trimEnd());
  return { written, screen };
}

it.each(['audit', 'list', `explain ${ID}-rhcos`, `destroy ${ID} --dry-run`, `repair ${ID}`, `extend ${ID} --for 1d`])(
  'a slow %s shows its login and its scan, and leaves no trace of them',
  async (line) => {
    const { written, screen } = await runAtTerminal(line.split(' '));
    expect(written).toMatch(/\r\[1s\] Logging in.*\r\[\d+s\] Scanning \(\d\d requests\) OpenStack project demo/s);
    expect(screen.filter((shown) => /Logging in|Scanning|Working|requests/.test(shown))).toEqual([]);
    expect(screen[0]).toMatch(/^Connected to /);
  },
);

it('draws nothing over a question, and then shows the bar instead of the scans', async () => {
  const { written, screen } = await runAtTerminal(['destroy', ID]);
  const afterQuestion = written.split('to go ahead: ')[1];
  expect(afterQuestion).toMatch(/^\r\[\.{20}\] /);
  expect(afterQuestion).toMatch(/\[#{20}\] (\d+)\/\1 /);
  expect(afterQuestion).not.toContain('Scanning (');
  expect(screen.join('\n')).not.toMatch(/\[[#.]{20}\]/);
});

it.each([
  ['a quick command', [], { roundTripMs: 10 }],
  ['a pipe', [], { isTTY: false }],
  ['a dumb terminal', [], { env: { TERM: 'dumb' } }],
  ['JSON logs', ['--log-format', 'json'], {}],
])('draws nothing for %s', async (_what, flags, options) => {
  expect((await runAtTerminal(['list', ...flags], options)).written).not.toContain('\r');
});

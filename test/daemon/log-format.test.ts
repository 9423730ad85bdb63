import { PassThrough } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { A, tenant } from '../tenant/support.ts';

const TEXT_LINE = /^\d{4}-\S+Z (info|warn) /;

async function sweep(before: string[], after: string[], isTTY = false): Promise<string[]> {
  const { text, running, config } = tenant();
  running(A);
  let log = '';
  const stderr = Object.assign(new PassThrough(), { isTTY }).on('data', (chunk) => (log += chunk));
  const flags = config({ target: { sweep: { select: ['ci-*'], ttl: '8h' } } });
  await text([...before, 'sweep', ...flags, ...after], { stderr });
  return log.trimEnd().split('\n');
}

describe("a sweep's log", () => {
  it('is all JSON without a terminal', async () => {
    const messages = (await sweep([], [])).map((line) => JSON.parse(line).msg);
    expect(messages).toEqual([expect.stringContaining('Connected to'), 'marked', expect.stringContaining('no notify')]);
  });

  it.each([
    ['on a terminal', [], [], true],
    ['with --log-format text', [], ['--log-format', 'text'], false],
    ['with --log-format text before the command', ['--log-format', 'text'], [], false],
  ])('is all text %s', async (_when, before, after, isTTY) => {
    const line = expect.stringMatching(TEXT_LINE);
    expect(await sweep(before, after, isTTY)).toEqual([line, line, line]);
  });
});

it("the daemon's error at startup is a JSON log line too", async () => {
  const { text, config } = tenant();
  const { code, stderr } = await text(['daemon', ...config({ target: { sweep: { select: ['ci-*'] } } })]);
  expect([code, JSON.parse(stderr)]).toMatchObject([2, { level: 'error', msg: expect.stringContaining('schedule') }]);
});

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { resolvePath } from '../../../files/paths.ts';
import { shellLine, UsageError } from '../../../plugin/index.ts';
import { layOut } from '../../../report/layout.ts';
import { type Context, findWidth } from '../../context.ts';
import type { Demo, Io } from '../../io.ts';
import { checkWritable } from '../../report-files.ts';

export interface Flags {
  provider: string;
  out?: string;
  logLevel: string;
  logFormat?: string;
}

interface Scene {
  caption: string;
  words: string[];
  showsProgress?: boolean;
}

/** Runs the real commands, which see the simulator's environment and nothing of the user's. */
export async function run({ io, runCli, status }: Context, flags: Flags): Promise<number> {
  // The commands below write to the terminal themselves.
  status.close();
  const start = Object.hasOwn(io.demos, flags.provider) ? io.demos[flags.provider] : undefined;
  if (!start) {
    throw new UsageError(`there is no demo for "${flags.provider}". Choose from ${Object.keys(io.demos).join(', ')}`);
  }
  await checkWritable(flags.out, io);
  const demo = await start();
  // The demo has a state folder of its own, so that its deletions do not appear in the user's history.
  const state = await mkdtemp(join(tmpdir(), 'cloudreap-demo-'));
  try {
    const { stdin, stdout, cwd, signal, providers } = io;
    const width = findWidth(stdout, io.env);
    const env = { ...demo.env, XDG_STATE_HOME: state, CLOUDREAP_CONFIG: 'none', COLUMNS: width?.toString() };
    stdout.write(layOut([`${demo.story} The cloud is simulated, and the commands are the real ones.`], { width }));
    const report = flags.out === undefined ? undefined : resolvePath(flags.out, io);
    const logFlags = ['--log-level', flags.logLevel, ...(flags.logFormat ? ['--log-format', flags.logFormat] : [])];
    for (const { caption, words, showsProgress } of listScenes(demo, report)) {
      stdout.write(`\n# ${caption}\n$ ${shellLine(['cloudreap', ...words]) ?? 'cloudreap audit'}\n`);
      // This stream is no terminal, so each deletion gets a line that stays on the screen, and not a progress bar.
      const stderr = new PassThrough();
      if (showsProgress || flags.logLevel === 'debug') stderr.on('data', (chunk: Buffer) => io.stderr.write(chunk));
      const inner: Io = { env, stdin, stdout, stderr, cwd, signal, providers, demos: {} };
      const exitCode = await runCli([...words, ...demo.flags, ...logFlags], inner);
      if (exitCode === 0) continue;
      io.stderr.write(stderr.read() ?? '');
      return exitCode;
    }
    if (report) stdout.write(`\nThe web page is in ${report}\n`);
    return 0;
  } finally {
    await demo.close();
    await rm(state, { recursive: true, force: true });
  }
}

function listScenes({ cluster }: Demo, report: string | undefined): Scene[] {
  const writeReport = {
    caption: 'Write the audit as a web page.',
    words: ['audit', '--format', 'html', '--out', report ?? ''],
  };
  return [
    { caption: 'Which clusters are here, and what would leak?', words: ['audit'] },
    ...(report ? [writeReport] : []),
    { caption: 'Preview the teardown.', words: ['destroy', cluster, '--dry-run'] },
    { caption: 'Destroy the cluster.', words: ['destroy', cluster, '--yes'], showsProgress: true },
    { caption: 'The other cluster still has all its resources.', words: ['list'] },
  ];
}

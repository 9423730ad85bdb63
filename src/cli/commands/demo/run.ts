import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { resolvePath } from '../../../files/paths.ts';
import { shellLine, UsageError } from '../../../plugin/index.ts';
import type { Context } from '../../context.ts';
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
}

/** Runs the real commands, which see the simulator's environment and nothing of the user's. */
export async function run({ io, runCli }: Context, flags: Flags): Promise<number> {
  const start = Object.hasOwn(io.demos, flags.provider) ? io.demos[flags.provider] : undefined;
  if (!start) {
    throw new UsageError(`there is no demo for "${flags.provider}"; choose from ${Object.keys(io.demos).join(', ')}`);
  }
  await checkWritable(flags.out, io);
  const demo = await start();
  // The demo has a state folder of its own, so that its deletions do not appear in the user's history.
  const state = await mkdtemp(join(tmpdir(), 'cloudreap-demo-'));
  try {
    const { stdin, stdout, stderr, cwd, signal, providers } = io;
    const inner: Io = {
      env: { ...demo.env, XDG_STATE_HOME: state },
      stdin,
      stdout,
      stderr,
      cwd,
      signal,
      providers,
      demos: {},
    };
    stdout.write(`${demo.story}\nThe cloud is simulated in this process. The commands are the real ones.\n`);
    const report = flags.out === undefined ? undefined : resolvePath(flags.out, io);
    for (const { caption, words } of listScenes(demo, report)) {
      stdout.write(`\n# ${caption}\n$ ${shellLine(['cloudreap', ...words]) ?? 'cloudreap audit'}\n`);
      const logFlags = ['--log-level', flags.logLevel, ...(flags.logFormat ? ['--log-format', flags.logFormat] : [])];
      const exitCode = await runCli([...words, ...demo.flags, ...logFlags], inner);
      if (exitCode !== 0) return exitCode;
    }
    stdout.write(
      report ? `\nThe HTML report is in ${report}\n` : '\nAdd --out report.html to see the audit as a page.\n',
    );
    return 0;
  } finally {
    await demo.close();
    await rm(state, { recursive: true, force: true });
  }
}

function listScenes({ cluster, running }: Demo, report: string | undefined): Scene[] {
  const destroy = ['destroy', '--cluster-id', cluster];
  const kubeconfigFlags = running?.kubeconfig === undefined ? [] : ['--kubeconfig', running.kubeconfig];
  const prune = running && {
    caption: `${running.cluster} runs on. Remove only what it no longer refers to.`,
    words: ['prune', '--cluster-id', running.cluster, ...kubeconfigFlags, '--yes'],
  };
  return [
    { caption: 'What is here, and what has leaked?', words: ['audit'] },
    ...(report ? [{ caption: 'The same as a page.', words: ['audit', '--format', 'html', '--out', report] }] : []),
    { caption: `What would a destroy of ${cluster} do?`, words: [...destroy, '--dry-run'] },
    { caption: 'Do it.', words: [...destroy, '--yes'] },
    ...(prune ? [prune] : []),
    { caption: 'What is left?', words: ['audit'] },
  ];
}

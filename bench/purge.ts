// Empties a project that has no tags: with cloudreap, with the baseline script, and with OpenStack's own client.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { buildPlainProject } from '../test/purge/projects.ts';
import { lacks, loadOf, ON_THE_LAB, race, type Remover, timed } from './lab.ts';
import { amount, type Part } from './part.ts';
import { inScratchDir, runProgram } from './program.ts';
import type { Trial } from './trials.ts';

const FACTOR = 1.3;
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

const plainProject: Trial = { name: 'plain-project', build: (gone) => buildPlainProject(gone) };

const purge: Remover = (_backend, { env }) =>
  runProgram(['purge', '--project', env.OS_PROJECT_NAME, '--older-than', '0', '--data', '--yes'], env);

/** The client is answered on its input, because older releases have no `--auto-approve`. */
function runClient(argv: string[], env: Record<string, string> = {}) {
  return inScratchDir((HOME) => {
    const run = promisify(execFile)('openstack', argv, { cwd: HOME, env: { PATH: process.env.PATH, HOME, ...env } });
    run.child.stdin?.on('error', () => {}).end('y\n');
    return run;
  });
}

const projectCleanup: Remover = (_backend, { env }) => runClient(['project', 'cleanup', '--auth-project'], env);

async function lacksClient(): Promise<string | undefined> {
  const hasClient = await runClient(['--version']).then(Boolean, () => false);
  return hasClient ? undefined : 'there is no `openstack` command; install python3-openstackclient';
}

export const labPurge: Part = {
  name: 'lab-purge',
  about: ON_THE_LAB,
  lacks: async () => (await lacks()) ?? lacksClient(),
  async *measure() {
    const { theirs, ours } = await race(plainProject, ROUNDS, purge);
    const time = { value: ours.seconds, unit: 's', must: 'at most' } as const;
    const script = `${amount(theirs.seconds, 's')} (${theirs.log.length} requests, ${loadOf(theirs)})`;
    const cost = `${ours.log.length} requests for ${ours.resources} resources, ${loadOf(ours)}`;
    const basis = `${FACTOR} x the baseline's ${script}; ours took ${cost}`;
    yield { name: 'plain-project: time beside the script', ...time, limit: FACTOR * theirs.seconds, basis };

    // The client can leave much of the project behind, so the whole times cannot be compared.
    const client = await timed(plainProject, projectCleanup, { mayLeave: true });
    const deleted = client.resources - client.left;
    yield {
      name: 'plain-project: time for each deleted resource',
      ...time,
      value: ours.seconds / ours.resources,
      limit: client.seconds / deleted,
      basis: `\`openstack project cleanup\` deleted ${deleted} of ${client.resources} in ${amount(client.seconds, 's')}`,
    };
  },
};

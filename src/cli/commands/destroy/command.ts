import { Argument, InvalidArgumentError } from 'commander';
import type { ClusterState } from '../../../core/audit/summary.ts';
import { FORMATS } from '../../../report/format-names.ts';
import { collect, type CommandSpec, parseWordList } from '../../command.ts';
import type { Flags } from './run.ts';

const STATES: readonly ClusterState[] = ['running', 'stopped', 'remains', 'unknown'];

function parseClusterWord(word: string): string {
  if (word === 'cluster') return word;
  throw new InvalidArgumentError('Only the word "cluster" can stand there; name a cluster with --cluster-id ID.');
}

export const destroy: CommandSpec<Flags> = {
  name: 'destroy',
  description: 'remove everything that a cluster left, and verify that it is gone',
  define: (command) =>
    command
      .addArgument(
        new Argument('[cluster]', 'the word "cluster", as openshift-install takes it')
          .choices(['cluster'])
          .argParser(parseClusterWord),
      )
      .option('--cluster-id <id>', "the cluster's infra id; repeatable", collect)
      .option('--select <pattern>', 'the clusters whose ids fit it, with * and ? as wildcards; repeatable', collect)
      .option(
        '--state <states>',
        'with --select: any of running,stopped,remains,unknown; by default remains',
        parseWordList(STATES),
      )
      .option('--older-than <duration>', 'with --select: only clusters older than this; by default 1h')
      .option('--tag <key[=value]>', 'in place of a cluster: whatever bears all of these tags; repeatable', collect)
      .option('--fail-if-not-found', 'exit with 3 if an id, a pattern or the tags find nothing')
      .option('--dir <dir>', "a folder with openshift-install's metadata.json, which is left as it is")
      .option('--metadata <file>', 'a metadata.json')
      .option('--dry-run', 'print the plan and change nothing')
      .option('--save-plan <file>', 'with --dry-run: also store the plan, for apply')
      .option('-y, --yes', 'delete without asking')
      .option('--include <resource>', "take a suspected or foreign resource as the cluster's; repeatable", collect)
      .option('--alias <name>', "another name that the cluster's ports or controllers use for it; repeatable", collect)
      .option('--keep-data', 'keep volumes, snapshots, shares, containers and disks, but not root volumes')
      .option('--kubeconfig <file>', "the cluster's, to ask it what to keep and what is its own; repeatable", collect)
      .option('--delete-retained', 'also delete what a Retain policy or keep-floatingip would keep')
      .option('--timeout <duration>', 'stop after this long', '30m'),
  connects: true,
  formats: FORMATS,
  examples: [
    'cloudreap destroy --cluster-id ci-a-x7k2p --cloud ci --dry-run',
    'cloudreap destroy cluster --dir ./install --yes',
    "cloudreap destroy --select 'ci-*' --older-than 8h --dry-run",
    'cloudreap destroy --tag team=payments --tag stack=review-41 --dry-run',
  ],
  load: () => import('./run.ts'),
};

import type { Command } from 'commander';
import type { ClusterState } from '../../../core/audit/summary.ts';
import { FORMATS } from '../../../report/format-names.ts';
import {
  addKubeconfigFlags,
  addRunningFlags,
  collect,
  type CommandSpec,
  createAliasOption,
  createKeepDataOption,
  HEADINGS,
  parseWordList,
} from '../../command.ts';
import type { Flags } from './run.ts';

export const STATES: readonly ClusterState[] = ['running', 'stopped', 'remains', 'unknown'];

export const destroy: CommandSpec<Flags> = {
  name: 'destroy',
  description: 'delete a cluster and everything that it left, and verify that it is gone',
  details: 'It shows the plan and asks for confirmation first.',
  define(command): Command {
    command
      .argument(
        '[id...]',
        'the ids of the clusters to destroy. The word "cluster" alone reads metadata.json from --dir or the current folder, as openshift-install does',
      )
      .optionsGroup(HEADINGS.delete)
      .option('--cluster-id <id>', 'a cluster id, as an alternative to the argument; repeatable', collect)
      .option('--dir <dir>', 'the cluster in this openshift-install folder, which is not changed')
      .option('--metadata <file>', 'the cluster in this metadata.json')
      .option('--select <pattern>', 'the clusters whose ids match, with * and ? as wildcards; repeatable', collect)
      .option(
        '--state <states>',
        `with --select, only clusters in these states: ${STATES.join(', ')} (default: remains, the leftovers of a deleted cluster)`,
        parseWordList(STATES),
      )
      .option(
        '--older-than <duration>',
        'with --select, only clusters older than this (default: 1h). With --tag, only resources older than this',
      )
      .option('--tag <key[=value]>', 'instead of a cluster, the resources with all these tags; repeatable', collect)
      .option('--include <resource>', "also delete this resource as if it were the cluster's; repeatable", collect)
      .addOption(createAliasOption())
      .option('--delete-retained', 'also delete volumes and IPs that Kubernetes is set to retain')
      .optionsGroup(HEADINGS.keep)
      .addOption(createKeepDataOption());
    addKubeconfigFlags(command, 'ask this cluster what it owns and what it retains');
    return addRunningFlags(command, { savesPlan: true }).option(
      '--fail-if-not-found',
      'exit with 3 if an id, a pattern or the tags match nothing',
    );
  },
  connects: true,
  plansTeardown: true,
  suggestedArguments: ['cluster'],
  formats: FORMATS,
  examples: [
    'cloudreap destroy ci-a-x7k2p --cloud ci --dry-run',
    'cloudreap destroy cluster --dir ./install --yes',
    "cloudreap destroy --select 'ci-*' --older-than 8h --dry-run",
    'cloudreap destroy --tag team=payments --tag stack=review-41 --dry-run',
  ],
  load: () => import('./run.ts'),
};

import { Argument, InvalidArgumentError } from 'commander';
import { FORMATS } from '../../../report/format-names.ts';
import { collect, type CommandSpec, type OutputFlags, type TargetFlags } from '../../command.ts';

function onlyTheWord(word: string): string {
  if (word === 'cluster') return word;
  throw new InvalidArgumentError('Only the word "cluster" can stand there; name a cluster with --cluster-id ID.');
}

export interface Flags extends TargetFlags, OutputFlags {
  clusterId?: string;
  dir?: string;
  metadata?: string;
  dryRun?: boolean;
  savePlan?: string;
  yes?: boolean;
  include?: string[];
  alias?: string[];
  keepData?: boolean;
  timeout: string;
}

export const destroy: CommandSpec<Flags> = {
  name: 'destroy',
  description: 'remove everything that a cluster left, and verify that it is gone',
  define: (command) =>
    command
      .addArgument(
        new Argument('[cluster]', 'the word "cluster", as openshift-install takes it')
          .choices(['cluster'])
          .argParser(onlyTheWord),
      )
      .option('--cluster-id <id>', "the cluster's infra id")
      .option('--dir <dir>', "a folder with openshift-install's metadata.json, which is left as it is")
      .option('--metadata <file>', 'a metadata.json')
      .option('--dry-run', 'print the plan and change nothing')
      .option('--save-plan <file>', 'with --dry-run: also store the plan, for apply')
      .option('-y, --yes', 'delete without asking')
      .option('--include <resource>', "take a suspected or foreign resource as the cluster's; repeatable", collect)
      .option('--alias <name>', "another name that the cluster's ports or controllers use for it; repeatable", collect)
      .option('--keep-data', 'keep volumes, snapshots, shares, containers and disks, but not root volumes')
      .option('--timeout <duration>', 'stop after this long', '30m'),
  connects: true,
  formats: FORMATS,
  examples: [
    'cloudreap destroy --cluster-id ci-a-x7k2p --cloud ci --dry-run',
    'cloudreap destroy cluster --dir ./install --yes',
  ],
  load: () => import('./run.ts'),
};

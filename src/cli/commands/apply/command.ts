import { FORMATS } from '../../../report/format-names.ts';
import { collect, type CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const apply: CommandSpec<Flags> = {
  name: 'apply',
  description: "remove what a saved plan lists and a fresh scan still shows to be the cluster's",
  define: (command) =>
    command
      .argument('<plan>', 'a file from the --save-plan of destroy or prune')
      .option('--dry-run', 'print what is left of the plan and change nothing')
      .option('-y, --yes', 'delete without asking')
      .option('--keep-data', 'keep volumes, snapshots, shares, containers and disks, but not root volumes')
      .option('--metadata <file>', 'where the metadata.json that the plan was made from is now')
      .option('--kubeconfig <file>', 'in place of those that the plan was made with; repeatable', collect)
      .option('--timeout <duration>', 'stop after this long', '30m'),
  connects: true,
  formats: FORMATS,
  examples: [
    'cloudreap destroy --cluster-id ci-a-x7k2p --dry-run --save-plan plan.json',
    'cloudreap apply plan.json --yes',
  ],
  load: () => import('./run.ts'),
};

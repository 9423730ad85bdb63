import { addOrphanFlags, collect, type CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const explain: CommandSpec<Flags> = {
  name: 'explain',
  description: 'say whose a resource is, why, and what holds it; changes nothing',
  define: (command) =>
    addOrphanFlags(command)
      .argument('<resource>', 'its id, name or key')
      .option('--cluster-id <id>', "judge it as this cluster's destroy would; by default, as its owner's")
      .option('--alias <name>', "another name that that cluster's ports or controllers use for it; repeatable", collect)
      .option('--keep-data', 'judge it as a destroy with --keep-data would')
      .option('--timeout <duration>', 'stop after this long', '30m'),
  connects: true,
  formats: ['text', 'json'],
  examples: [
    'cloudreap explain ci-a-x7k2p-worker-0-abcde-0 --cloud ci',
    'cloudreap explain shared-net --cluster-id ci-a-x7k2p --format json',
  ],
  load: () => import('./run.ts'),
};

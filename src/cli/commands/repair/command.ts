import { collect, type CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const repair: CommandSpec<Flags> = {
  name: 'repair',
  description: "put the installer's missing mark back on what is proved to be a cluster's; deletes nothing",
  define: (command) =>
    command
      .option('--cluster-id <id>', 'only this cluster')
      .option('--alias <name>', "another name that that cluster's ports or controllers use for it; repeatable", collect)
      .option('--dry-run', 'print the plan and change nothing')
      .option('-y, --yes', 'do not ask at a terminal')
      .option('--timeout <duration>', 'stop after this long', '30m'),
  connects: true,
  formats: ['text', 'json'],
  examples: ['cloudreap repair --cloud ci --dry-run', 'cloudreap repair --cluster-id prod-9fz4w --yes'],
  load: () => import('./run.ts'),
};

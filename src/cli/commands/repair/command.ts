import { type CommandSpec, createAliasOption, HEADINGS } from '../../command.ts';
import type { Flags } from './run.ts';

export const repair: CommandSpec<Flags> = {
  name: 'repair',
  description: "add missing ownership tags to a cluster's resources, and delete nothing",
  details: "It adds the installer's tag only to resources that are proved to belong to the cluster.",
  define: (command) =>
    command
      .argument('[id]', 'the id of the cluster to repair (default: every cluster)')
      .optionsGroup('What to repair:')
      .option('--cluster-id <id>', 'the cluster id, as an alternative to the argument')
      .addOption(createAliasOption())
      .optionsGroup(HEADINGS.running)
      .option('--dry-run', 'print the plan and change nothing')
      .option('-y, --yes', 'do not ask for confirmation at a terminal')
      .option('--timeout <duration>', 'stop after this long', '30m'),
  connects: true,
  formats: ['text', 'json'],
  examples: ['cloudreap repair --cloud ci --dry-run', 'cloudreap repair prod-9fz4w --yes'],
  load: () => import('./run.ts'),
};

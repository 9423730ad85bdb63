import type { Command } from 'commander';
import { addOrphanFlags, type CommandSpec, createAliasOption, HEADINGS } from '../../command.ts';
import type { Flags } from './run.ts';

export const explain: CommandSpec<Flags> = {
  name: 'explain',
  description: 'show which cluster owns a resource, why, and what blocks its deletion',
  details: 'It changes nothing.',
  define(command): Command {
    command
      .argument('<resource>', "the resource's id or name, or a key such as port/ID")
      .optionsGroup(HEADINGS.inspect)
      .option('--cluster-id <id>', "explain what destroying this cluster would do (default: the resource's owner)")
      .addOption(createAliasOption())
      .option('--keep-data', 'explain what destroy --keep-data would do');
    return addOrphanFlags(command)
      .optionsGroup(HEADINGS.running)
      .option('--timeout <duration>', 'stop after this long', '30m');
  },
  connects: true,
  plansTeardown: true,
  formats: ['text', 'json'],
  examples: [
    'cloudreap explain ci-a-x7k2p-worker-0-abcde-0 --cloud ci',
    'cloudreap explain shared-net --cluster-id ci-a-x7k2p --format json',
  ],
  load: () => import('./run.ts'),
};

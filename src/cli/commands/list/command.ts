import { collect, type CommandSpec, createOwnerTagOption, createPricesOption } from '../../command.ts';
import type { Flags } from './run.ts';

export const list: CommandSpec<Flags> = {
  name: 'list',
  description: 'list the clusters with their state, age, owner and protection, or every resource with its owner',
  define: (command) =>
    command
      .option('--resources', 'list every resource, instead of the clusters')
      .option(
        '--require-tag <key>',
        'with --resources, call those outside clusters untagged if they lack this tag; repeatable',
        collect,
      )
      .addOption(createOwnerTagOption())
      .addOption(createPricesOption())
      .option('--timeout <duration>', 'give up on a target after this long', '30m'),
  connects: 'many',
  formats: ['text', 'json', 'csv'],
  examples: [
    'cloudreap list --cloud ci',
    'cloudreap list --cloud admin --all-projects --owner-tag team',
    'cloudreap list --cloud ci --resources --prices prices.yaml --format csv --out inventory.csv',
  ],
  load: () => import('./run.ts'),
};

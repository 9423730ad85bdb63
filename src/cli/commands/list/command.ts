import { collect, type CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const list: CommandSpec<Flags> = {
  name: 'list',
  description: 'List the clusters with their state, age, owner and protection',
  define: (command) =>
    command
      .option(
        '--owner-tag <key>',
        "Read each cluster's owner from this tag (repeatable). The default is the config's owners.tags, or owner",
        collect,
      )
      .option('--timeout <duration>', 'Give up on a target after this long', '30m'),
  connects: 'many',
  formats: ['text', 'json'],
  examples: ['cloudreap list --cloud ci', 'cloudreap list --cloud admin --all-projects --owner-tag team'],
  load: () => import('./run.ts'),
};

import type { CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const init: CommandSpec<Flags> = {
  name: 'init',
  description: 'write a first config from your current login',
  details: 'It logs in to check the config, writes no secret, and never overwrites a file.',
  define: (command) => command.option('--timeout <duration>', 'give up on the cloud after this long', '5m'),
  connects: true,
  configHelp: { config: 'the file to write (default: cloudreap.yaml)', target: 'the name to give the target' },
  examples: [
    'cloudreap init --cloud ci',
    'cloudreap init --provider azure --target dev --config ~/.config/cloudreap/config.yaml',
  ],
  load: () => import('./run.ts'),
};

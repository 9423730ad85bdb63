import type { CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const init: CommandSpec<Flags> = {
  name: 'init',
  description: 'write a first config from your current login, to cloudreap.yaml or to the file that --config names',
  define: (command) => command.option('--timeout <duration>', 'give up on the cloud after this long', '5m'),
  connects: true,
  examples: [
    'cloudreap init --cloud ci',
    'cloudreap init --provider azure --target dev --config ~/.config/cloudreap/config.yaml',
  ],
  load: () => import('./run.ts'),
};

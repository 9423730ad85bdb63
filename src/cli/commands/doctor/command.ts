import type { CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const doctor: CommandSpec<Flags> = {
  name: 'doctor',
  description: 'check the config, the logins and the access to each cloud service',
  details: 'It changes nothing, so it tests the permission to read but not the permission to delete.',
  define: (command) => command.option('--timeout <duration>', 'give up on a target after this long', '5m'),
  connects: 'many',
  formats: ['text', 'json'],
  examples: ['cloudreap doctor --cloud ci', 'cloudreap doctor --config cloudreap.yaml'],
  load: () => import('./run.ts'),
};

import { Argument } from 'commander';
import type { CommandSpec } from '../../command.ts';

export const completion: CommandSpec<object> = {
  name: 'completion',
  description: 'print a tab completion script for bash, zsh or fish',
  define: (command) =>
    command.addArgument(new Argument('<shell>', 'the shell to print the script for').choices(['bash', 'zsh', 'fish'])),
  examples: [
    'source <(cloudreap completion bash)',
    'source <(cloudreap completion zsh)',
    'cloudreap completion fish | source',
  ],
  load: () => import('./run.ts'),
};

import { Argument } from 'commander';
import type { CommandSpec } from '../../command.ts';

export const completion: CommandSpec<object> = {
  name: 'completion',
  description: 'print a script that completes commands and flags in a shell',
  define: (command) => command.addArgument(new Argument('<shell>', 'the shell').choices(['bash', 'zsh', 'fish'])),
  examples: [
    'source <(cloudreap completion bash)',
    'source <(cloudreap completion zsh)',
    'cloudreap completion fish | source',
  ],
  load: () => import('./run.ts'),
};

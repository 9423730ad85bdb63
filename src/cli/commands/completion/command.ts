import { Argument } from 'commander';
import { addExamples, type CommandSpec } from '../../command.ts';

export const completion: CommandSpec<object> = {
  define(program) {
    const command = program
      .command('completion')
      .description('print a script that completes commands and flags in a shell')
      .addArgument(new Argument('<shell>', 'the shell').choices(['bash', 'zsh', 'fish']));
    return addExamples(command, [
      'source <(cloudreap completion bash)',
      'source <(cloudreap completion zsh)',
      'cloudreap completion fish | source',
    ]);
  },
  load: () => import('./run.ts'),
};

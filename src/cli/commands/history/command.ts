import { collect, type CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const history: CommandSpec<Flags> = {
  name: 'history',
  description: 'list past runs: what each one deleted or protected, when, and who or which rule started it',
  define: (command) =>
    command
      .argument('[resource]', 'show only the resource with this id, key or name, and why it was deleted')
      .option('--since <duration>', 'show only this period, such as 7d, or everything since a date')
      .option('--cluster-id <id>', 'show only this cluster')
      .option('--config <file>', 'also read the journal of this config')
      .option('--journal <file>', 'read this journal instead of the default one, or - for stdin; repeatable', collect),
  formats: ['text', 'json', 'csv'],
  examples: [
    'cloudreap history --since 7d',
    'cloudreap history --cluster-id ci-a-x7k2p --verbose',
    'cloudreap history pvc-3f1c9a2e --config config.yaml',
    'kubectl logs deploy/cloudreap | cloudreap history --journal - --format csv',
  ],
  load: () => import('./run.ts'),
};

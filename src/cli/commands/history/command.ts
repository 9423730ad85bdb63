import { collect, type CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const history: CommandSpec<Flags> = {
  name: 'history',
  description:
    'say what was removed, when, by which command or rule, and on what evidence; also who ran keep, unkeep or extend',
  define: (command) =>
    command
      .argument('[resource]', "a resource's id, key or name")
      .option('--since <duration>', 'only this far back, or since a date')
      .option('--cluster-id <id>', 'only this cluster')
      .option('--config <file>', "read this config's journal too")
      .option('--journal <file>', 'read this in place of the usual journal, or - for stdin; repeatable', collect),
  formats: ['text', 'json', 'csv'],
  examples: [
    'cloudreap history --since 7d',
    'cloudreap history pvc-3f1c9a2e --config config.yaml',
    'kubectl logs deploy/cloudreap | cloudreap history --journal - --format csv',
  ],
  load: () => import('./run.ts'),
};

import type { CommandSpec } from '../../command.ts';
import { defaultToOneLogFormat } from '../../unattended-log.ts';
import type { Flags } from './run.ts';

export const sweep: CommandSpec<Flags> = {
  name: 'sweep',
  description: 'send a deletion notice for each cluster that is due, and destroy those whose grace period is over',
  define: (command, io) =>
    defaultToOneLogFormat(command, io)
      .option('--dry-run', 'show what would happen to each cluster, without changing anything or sending notices')
      .option('--metrics-file <file>', "write Prometheus metrics to this file, for node_exporter's textfile collector"),
  connects: 'many',
  formats: ['text', 'json', 'html'],
  examples: [
    'cloudreap sweep --config config.yaml --dry-run',
    'cloudreap sweep --config config.yaml --target ci --metrics-file cloudreap.prom',
  ],
  load: () => import('./run.ts'),
};

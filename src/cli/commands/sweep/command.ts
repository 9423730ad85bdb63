import type { CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const sweep: CommandSpec<Flags> = {
  name: 'sweep',
  description: 'one scheduled pass: mark the clusters that are due, and destroy those whose grace period is over',
  define: (command) =>
    command
      .option('--dry-run', 'say what would happen to each cluster, and when; change nothing and tell nobody')
      .option('--metrics-file <file>', "write Prometheus metrics, as for node_exporter's textfile collector"),
  connects: 'many',
  formats: ['text', 'json', 'html'],
  examples: [
    'cloudreap sweep --config config.yaml --dry-run',
    'cloudreap sweep --config config.yaml --target ci --metrics-file cloudreap.prom',
  ],
  load: () => import('./run.ts'),
};

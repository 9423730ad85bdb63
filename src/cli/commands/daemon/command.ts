import type { CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const daemon: CommandSpec<Flags> = {
  name: 'daemon',
  description: "sweep on the config's schedule, and serve health, metrics and the latest report",
  define: (command) =>
    command
      .option('--dry-run', 'make every pass a dry run')
      .option('--listen <[host:]port>', 'where to serve; by default as the config says, or 127.0.0.1:9464'),
  connects: 'many',
  examples: ['cloudreap daemon --config config.yaml', 'cloudreap daemon --config config.yaml --dry-run --listen 8080'],
  load: () => import('./run.ts'),
};

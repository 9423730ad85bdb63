import type { CommandSpec } from '../../command.ts';
import { defaultToOneLogFormat } from '../../unattended-log.ts';
import type { Flags } from './run.ts';

export const daemon: CommandSpec<Flags> = {
  name: 'daemon',
  description: "sweep on the config's schedule, and serve health checks, metrics and the latest report",
  define: (command, io) =>
    defaultToOneLogFormat(command, io)
      .option('--dry-run', 'only report what each pass would do, without changing anything or sending notices')
      .option('--listen <[host:]port>', 'the address to serve on (default: from the config, or 127.0.0.1:9464)'),
  connects: 'many',
  examples: ['cloudreap daemon --config config.yaml', 'cloudreap daemon --config config.yaml --dry-run --listen 8080'],
  load: () => import('./run.ts'),
};

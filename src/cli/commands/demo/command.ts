import type { CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const demo: CommandSpec<Flags> = {
  name: 'demo',
  description: 'run an audit, a destroy and a prune against a simulated cloud; needs no credentials',
  define: (command, io) =>
    command
      .option('--provider <name>', `the cloud to simulate: ${Object.keys(io.demos).join(', ')}`, 'openstack')
      .option('--out <file>', 'also write the audit as an HTML report'),
  examples: ['cloudreap demo', 'cloudreap demo --provider azure --out report.html'],
  load: () => import('./run.ts'),
};

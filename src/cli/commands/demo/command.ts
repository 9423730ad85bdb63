import type { CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const demo: CommandSpec<Flags> = {
  name: 'demo',
  description: 'try cloudreap on a simulated cloud, without credentials',
  details: 'It runs the real commands against a simulator on 127.0.0.1.',
  define: (command, io) =>
    command
      .option('--provider <name>', `the cloud to simulate: ${Object.keys(io.demos).join(', ')}`, 'openstack')
      .option('--out <file>', 'also write the audit to this file, as an HTML report'),
  examples: ['cloudreap demo', 'cloudreap demo --provider azure --out report.html'],
  load: () => import('./run.ts'),
};

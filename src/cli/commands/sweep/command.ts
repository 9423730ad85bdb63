import { addExamples, addOutputFlags, addTargetFlags, type CommandSpec, type TargetFlags } from '../../command.ts';

export interface Flags extends TargetFlags {
  dryRun?: boolean;
  metricsFile?: string;
  format: string;
  out?: string;
}

export const sweep: CommandSpec<Flags> = {
  define(program, io) {
    const command = program
      .command('sweep')
      .description('one scheduled pass: mark the clusters that are due, and destroy those whose grace period is over')
      .option('--dry-run', 'say what would happen to each cluster, and when; change nothing and tell nobody')
      .option('--metrics-file <file>', "write Prometheus metrics, as for node_exporter's textfile collector");
    addOutputFlags(addTargetFlags(command, io.providers), ['text', 'json', 'html']);
    return addExamples(command, [
      'cloudreap sweep --config config.yaml --dry-run',
      'cloudreap sweep --config config.yaml --target ci --metrics-file cloudreap.prom',
    ]);
  },
  load: () => import('./run.ts'),
};

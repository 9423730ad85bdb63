import { addExamples, addOutputFlags, addTargetFlags, type CommandSpec, type TargetFlags } from '../../command.ts';

export interface Flags extends TargetFlags {
  timeout: string;
  format: 'text' | 'json';
  out?: string;
}

export const doctor: CommandSpec<Flags> = {
  define(program, io) {
    const command = program
      .command('doctor')
      .description('check the config, the logins, each service and the read permissions; changes nothing')
      .option('--timeout <duration>', 'give up on a target after this long', '5m');
    addOutputFlags(addTargetFlags(command, io.providers), ['text', 'json']);
    return addExamples(command, ['cloudreap doctor --cloud ci', 'cloudreap doctor --config cloudreap.yaml']);
  },
  load: () => import('./run.ts'),
};

import { type Format, FORMATS } from '../../../report/format-names.ts';
import { addExamples, addOutputFlags, addTargetFlags, type CommandSpec, type TargetFlags } from '../../command.ts';

export interface Flags extends TargetFlags {
  dryRun?: boolean;
  yes?: boolean;
  keepData?: boolean;
  metadata?: string;
  timeout: string;
  format: Format;
  out?: string;
}

export const apply: CommandSpec<Flags> = {
  define(program, io) {
    const command = program
      .command('apply')
      .description("remove what a saved plan lists and a fresh scan still shows to be the cluster's")
      .argument('<plan>', 'a file from destroy --dry-run --save-plan')
      .option('--dry-run', 'print what is left of the plan and change nothing')
      .option('-y, --yes', 'delete without asking')
      .option('--keep-data', 'keep volumes, snapshots, shares, containers and disks, but not root volumes')
      .option('--metadata <file>', 'where the metadata.json that the plan was made from is now')
      .option('--timeout <duration>', 'stop after this long', '30m');
    addOutputFlags(addTargetFlags(command, io.providers), FORMATS);
    return addExamples(command, [
      'cloudreap destroy --cluster-id ci-a-x7k2p --dry-run --save-plan plan.json',
      'cloudreap apply plan.json --yes',
    ]);
  },
  load: () => import('./run.ts'),
};

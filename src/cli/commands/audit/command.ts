import { type Format, FORMATS } from '../../../report/format-names.ts';
import {
  addExamples,
  addOutputFlags,
  addTargetFlags,
  collect,
  type CommandSpec,
  type TargetFlags,
} from '../../command.ts';

export interface Flags extends TargetFlags {
  clusterId?: string;
  alias?: string[];
  failOnLeaks?: boolean;
  minAge: string;
  compare?: string;
  timeout: string;
  format: Format;
  out?: string;
}

export const audit: CommandSpec<Flags> = {
  define(program, io) {
    const command = program
      .command('audit')
      .description('list clusters, what they have leaked and idle resources; changes nothing')
      .option('--cluster-id <id>', 'only this cluster')
      .option('--alias <name>', "another name that that cluster's ports or controllers use for it; repeatable", collect)
      .option('--fail-on-leaks', 'exit with 4 if there is a leak')
      .option('--min-age <duration>', 'label younger remains as a possible install under way', '1h')
      .option('--compare <file>', 'an earlier audit in JSON: show what is new and what has gone')
      .option('--timeout <duration>', 'give up on a target after this long', '30m');
    addOutputFlags(addTargetFlags(command, io.providers), FORMATS);
    return addExamples(command, [
      'cloudreap audit --cloud ci --fail-on-leaks',
      'cloudreap audit --config cloudreap.yaml --format html --out audit.html',
      'cloudreap audit --compare yesterday.json',
    ]);
  },
  load: () => import('./run.ts'),
};

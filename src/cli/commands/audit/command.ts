import type { Finding } from '../../../core/audit/report.ts';
import { FORMATS } from '../../../report/format-names.ts';
import { addOrphanFlags, collect, type CommandSpec, parseWordList } from '../../command.ts';
import type { Flags } from './flags.ts';

const FINDINGS: readonly Finding[] = ['leaks', 'orphans', 'unowned'];

export const audit: CommandSpec<Flags> = {
  name: 'audit',
  description: 'list clusters, their leaks and orphans, and idle resources; changes nothing',
  define: (command) =>
    addOrphanFlags(command.option('--cluster-id <id>', 'only this cluster'))
      .option('--alias <name>', "another name that that cluster's ports or controllers use for it; repeatable", collect)
      .option('--fail-on-leaks', 'exit with 4 if there is a leak')
      .option(
        '--fail-on <lists>',
        'exit with 4 if there are any of these: leaks,orphans,unowned',
        parseWordList(FINDINGS),
      )
      .option('--min-age <duration>', 'label younger remains as a possible install under way', '1h')
      .option('--compare <file>', 'an earlier audit in JSON: show what is new and what has gone')
      .option('--timeout <duration>', 'give up on a target after this long', '30m'),
  connects: 'many',
  formats: FORMATS,
  examples: [
    'cloudreap audit --cloud ci --fail-on-leaks',
    'cloudreap audit --config cloudreap.yaml --format html --out audit.html',
    'cloudreap audit --cloud admin --all-projects --all-regions',
    'cloudreap audit --compare yesterday.json',
  ],
  load: () => import('./run.ts'),
};

import type { Command } from 'commander';
import { FORMATS } from '../../../report/format-names.ts';
import {
  addKubeconfigFlags,
  addRunningFlags,
  collect,
  type CommandSpec,
  HEADINGS,
  parseWordList,
} from '../../command.ts';
import { STATES } from '../destroy/command.ts';
import type { Flags } from './run.ts';

export const purge: CommandSpec<Flags> = {
  name: 'purge',
  description: 'empty a project, resource group or VM folder, or clean it by age',
  details:
    'It deletes resources whoever created them, but keeps young and protected ones, running clusters and data. It shows the plan and asks for confirmation first.',
  define(command): Command {
    command
      .optionsGroup(HEADINGS.delete)
      .option('--older-than <duration>', 'only resources older than this. 0 also deletes those of unknown age', '1h')
      .option('--kind <kind>', 'only resources of this kind, such as floating-ip; repeatable', collect)
      .option('--only <id>', 'only the resource with this id; repeatable', collect)
      .option(
        '--state <states>',
        `only clusters in these states: ${STATES.join(', ')} (default: remains, the leftovers of a deleted cluster)`,
        parseWordList(STATES),
      )
      .option('--data', 'also delete volumes, disks, snapshots, Manila shares, containers and secrets')
      .optionsGroup(HEADINGS.keep)
      .option('--exclude-kind <kind>', 'keep the resources of this kind; repeatable', collect);
    addKubeconfigFlags(command, 'keep the data that this cluster uses or retains');
    return addRunningFlags(command, { savesPlan: true });
  },
  connects: true,
  purges: true,
  formats: FORMATS,
  examples: [
    'cloudreap purge --cloud ci --project ci --older-than 8h --dry-run',
    'cloudreap purge --cloud ci --project ci --older-than 0 --data --yes',
    "cloudreap purge --resource-group 'ci-*' --older-than 1d --dry-run",
    'cloudreap purge --vm-folder /dc/vm/ci --exclude-kind template --dry-run',
  ],
  load: () => import('./run.ts'),
};

import type { Command } from 'commander';
import { FORMATS } from '../../../report/format-names.ts';
import {
  addKubeconfigFlags,
  addRunningFlags,
  type CommandSpec,
  createKeepDataOption,
  HEADINGS,
} from '../../command.ts';
import type { Flags } from './run.ts';

export const apply: CommandSpec<Flags> = {
  name: 'apply',
  description: 'carry out a plan that destroy, prune or purge saved',
  details: 'It scans again, and deletes a resource only if the plan lists it and it is still safe to delete.',
  define(command): Command {
    command
      .argument('<plan>', 'the file that --save-plan wrote')
      .optionsGroup(HEADINGS.keep)
      .addOption(createKeepDataOption());
    addKubeconfigFlags(command, 'use this kubeconfig instead of those in the plan');
    return addRunningFlags(command, { savesPlan: false })
      .optionsGroup(HEADINGS.connection)
      .option('--metadata <file>', "the plan's metadata.json, if that file has moved");
  },
  connects: true,
  formats: FORMATS,
  examples: ['cloudreap destroy ci-a-x7k2p --dry-run --save-plan plan.json', 'cloudreap apply plan.json --yes'],
  load: () => import('./run.ts'),
};

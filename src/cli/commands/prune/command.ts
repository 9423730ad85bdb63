import type { Command } from 'commander';
import { FORMATS } from '../../../report/format-names.ts';
import {
  addOrphanFlags,
  addRunningFlags,
  collect,
  type CommandSpec,
  createAliasOption,
  HEADINGS,
} from '../../command.ts';
import type { Flags } from './run.ts';

export const prune: CommandSpec<Flags> = {
  name: 'prune',
  description: 'delete the orphans of running clusters, such as the port of a deleted machine',
  details: 'An orphan is a resource that its cluster no longer refers to. The cluster itself is left running.',
  define(command): Command {
    command
      .argument('[id]', 'the id of the cluster to prune (default: every running cluster)')
      .optionsGroup(HEADINGS.delete)
      .option('--cluster-id <id>', 'the cluster id, as an alternative to the argument')
      .addOption(createAliasOption())
      .option('--kind <kind>', 'only resources of this kind, such as floating-ip; repeatable', collect)
      .option(
        '--data',
        'also delete volumes, Manila shares, disks and unowned VMs. You must confirm at the prompt, or use --save-plan',
      )
      .option('--unowned', 'with --kind, delete idle resources that belong to no cluster, instead of orphans');
    addOrphanFlags(command);
    return addRunningFlags(command, { savesPlan: true });
  },
  connects: true,
  formats: FORMATS,
  examples: [
    'cloudreap prune --cloud prod --dry-run',
    'cloudreap prune prod-9fz4w --kubeconfig auth/kubeconfig --yes',
    'cloudreap prune team1-demo --context workload --context management --dry-run',
    'cloudreap prune --kubeconfig auth/kubeconfig --data --dry-run --save-plan plan.json',
    'cloudreap prune --unowned --kind floating-ip --older-than 30d',
  ],
  load: () => import('./run.ts'),
};

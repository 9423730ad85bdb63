import { FORMATS } from '../../../report/format-names.ts';
import { addOrphanFlags, collect, type CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

export const prune: CommandSpec<Flags> = {
  name: 'prune',
  description: 'remove what running clusters no longer refer to, and verify that it is gone',
  define: (command) =>
    addOrphanFlags(command.option('--cluster-id <id>', 'only this cluster'))
      .option('--alias <name>', "another name that that cluster's ports or controllers use for it; repeatable", collect)
      .option('--kind <kind>', 'only this kind, as a plan prints it; repeatable', collect)
      .option('--data', 'also volumes, shares, disks and unowned VMs: at the prompt, or through --save-plan')
      .option('--unowned', 'with --kind: what is idle and no cluster claims, in place of orphans')
      .option('--dry-run', 'print the plan and change nothing')
      .option('--save-plan <file>', 'with --dry-run: also store the plan, for apply')
      .option('-y, --yes', 'delete without asking')
      .option('--timeout <duration>', 'stop after this long', '30m'),
  connects: true,
  formats: FORMATS,
  examples: [
    'cloudreap prune --cloud prod --dry-run',
    'cloudreap prune --cluster-id prod-9fz4w --kubeconfig auth/kubeconfig --yes',
    'cloudreap prune --kubeconfig auth/kubeconfig --data --dry-run --save-plan plan.json',
    'cloudreap prune --unowned --kind floating-ip --older-than 30d',
  ],
  load: () => import('./run.ts'),
};

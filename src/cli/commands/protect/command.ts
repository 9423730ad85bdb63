// Declares `extend`, `keep` and `unkeep`, which differ only in the tag that they write or remove.
import type { Command } from 'commander';
import { collect, type CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

const common = {
  define: (command: Command): Command =>
    command
      .argument('<id>', "the cluster's id, as shown in a deletion notice or an audit")
      .option(
        '--mark <key>',
        "also find the cluster by this tag key, whose value is the cluster's id; repeatable",
        collect,
      )
      .option('--timeout <duration>', 'give up after this long', '10m'),
  connects: true,
  formats: ['text', 'json'],
  load: () => import('./run.ts'),
} satisfies Partial<CommandSpec<Flags>>;

export const extend: CommandSpec<Flags> = {
  ...common,
  name: 'extend',
  description: 'postpone the deletion of a cluster by a sweep, or shorten or cancel that extension',
  define: (command) =>
    common.define(
      command
        .option('--for <duration>', 'protect the cluster for this long from now, such as 12h or 2d')
        .option('--until <time>', 'protect the cluster until this time or date, such as 2030-01-31T18:00:00Z')
        .option('--shorten', 'with --for or --until: replace the current extension, even if it is longer')
        .option('--cancel', 'end the current extension now. A sweep still gives notice before it deletes the cluster'),
    ),
  examples: [
    'cloudreap extend ci-a-x7k2p --for 2d',
    'cloudreap extend ci-a-x7k2p --until 2030-01-31 --cloud ci',
    'cloudreap extend ci-a-x7k2p --for 1d --shorten',
    'cloudreap extend ci-a-x7k2p --cancel',
  ],
};

export const keep: CommandSpec<Flags> = {
  ...common,
  name: 'keep',
  description: 'protect a whole cluster from deletion until you run unkeep',
  examples: ['cloudreap keep ci-a-x7k2p --cloud ci'],
};

export const unkeep: CommandSpec<Flags> = {
  ...common,
  name: 'unkeep',
  description: "remove a cluster's keep tag, so that it can be deleted again",
  examples: ['cloudreap unkeep ci-a-x7k2p --cloud ci'],
};

// Declares `extend`, `keep` and `unkeep`, which differ only in the tag that they write or remove.
import type { Command } from 'commander';
import { collect, type CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

const common = {
  define: (command: Command): Command =>
    command
      .argument('<id>', "the cluster's id, as a notice or an audit gives it")
      .option('--mark <key>', "a tag key whose value is a cluster id, as the config's marks; repeatable", collect)
      .option('--timeout <duration>', 'stop after this long', '10m'),
  connects: true,
  formats: ['text', 'json'],
  load: () => import('./run.ts'),
} satisfies Partial<CommandSpec<Flags>>;

export const extend: CommandSpec<Flags> = {
  ...common,
  name: 'extend',
  description: 'put off the sweep of a cluster; it never brings one forward',
  define: (command) =>
    common.define(
      command
        .option('--for <duration>', 'counted from now')
        .option('--until <time>', 'such as 2030-01-31T18:00:00Z, or a date'),
    ),
  examples: ['cloudreap extend ci-a-x7k2p --for 2d', 'cloudreap extend ci-a-x7k2p --until 2030-01-31 --cloud ci'],
};

export const keep: CommandSpec<Flags> = {
  ...common,
  name: 'keep',
  description: 'keep a whole cluster from every deletion, until unkeep',
  examples: ['cloudreap keep ci-a-x7k2p --cloud ci'],
};

export const unkeep: CommandSpec<Flags> = {
  ...common,
  name: 'unkeep',
  description: "lift a cluster's keep mark",
  examples: ['cloudreap unkeep ci-a-x7k2p --cloud ci'],
};

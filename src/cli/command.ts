// How a command is declared, and the flags that several commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ProviderEntry } from '../plugin/index.ts';
import type { Format } from '../report/format-names.ts';
import { formatFlag } from '../report/phrases.ts';
import type { Context } from './context.ts';
import type { Io } from './io.ts';

/** Runs a command, and resolves to its exit code. */
export type Handler<Flags> = (context: Context, flags: Flags, args: string[], command: Command) => Promise<number>;

export interface CommandSpec<Flags> {
  name: string;
  description: string;
  /** Adds the command's own arguments and flags. */
  define(command: Command, io: Io): Command;
  /**
   * Whether the command takes `TargetFlags`. With `many`, they may cover several projects, subscriptions or vCenters.
   */
  connects?: boolean | 'many';
  /** The output formats. A command that has some takes `OutputFlags`. */
  formats?: readonly string[];
  /**
   * Whether a flag may have an empty value. By default that is refused, because it suggests an unset shell variable.
   */
  takesEmptyValues?: boolean;
  hidden?: boolean;
  examples: readonly string[];
  /** Imports the command's code. That happens only when the command runs, so that `--help` stays fast. */
  load(): Promise<{ run: Handler<Flags> }>;
}

/** Parses a repeatable flag into a list. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Returns a parser for a flag that takes some of these words, separated by commas or by repeating the flag. */
export function parseWordList<Word extends string>(words: readonly Word[]): (list: string, earlier?: Word[]) => Word[] {
  return (list, earlier = []) => {
    const named = list.split(',').map((given) => words.find((word) => word === given.trim()));
    if (!named.every((word) => word !== undefined)) throw new InvalidArgumentError(`Choose from ${words.join(', ')}.`);
    return [...earlier, ...named];
  };
}

/** The flags that `addTargetFlags` defines. At run time, the object also holds the providers' own settings. */
export interface TargetFlags {
  provider?: string;
  config?: string;
  target?: string[];
  skip?: string[];
  rate?: string[];
  concurrency?: string[];
}

/** Adds the flags that say where to connect. `resolveTargets` reads them. */
export function addTargetFlags(command: Command, providers: readonly ProviderEntry[], takesMany: boolean): Command {
  command
    .optionsGroup('Where:')
    .option(
      '--provider <name>',
      `${providers.map(({ name }) => name).join(', ')}; by default the one that the environment names`,
    )
    .option('--config <file>', 'a config file with targets and keep rules')
    .option('--target <name>', 'a target of the config file', collect)
    .option('--skip <service>', 'leave a service unread, and accept the gap; repeatable', collect)
    .option('--rate <[service=]n>', 'requests a second, for each service or for one; repeatable', collect)
    .option('--concurrency <[service=]n>', 'requests in flight, for each service or for one; repeatable', collect);
  const added = new Set<string>();
  for (const { name, settings } of providers) {
    command.optionsGroup(`Provider ${name}:`);
    for (const setting of settings.filter(({ key }) => !added.has(key))) {
      added.add(setting.key);
      const value = setting.type === 'boolean' ? '' : ` <${setting.placeholder ?? 'value'}>`;
      const option = new Option(`${formatFlag(setting.key)}${value}`, setting.description);
      option.hideHelp(setting.every !== undefined && !takesMany);
      command.addOption(setting.type === 'strings' || setting.picksPlace ? option.argParser(collect) : option);
    }
  }
  return command;
}

export interface OrphanFlags {
  kubeconfig?: string[];
  olderThan: string;
}

export function addOrphanFlags(command: Command): Command {
  return command
    .option(
      '--kubeconfig <file>',
      "a cluster's or its management cluster's, to learn what it refers to; repeatable",
      collect,
    )
    .option('--older-than <duration>', 'an orphan must have been unchanged for this long', '24h');
}

export interface OutputFlags<Name = Format> {
  format: Name;
  out?: string;
  verbose?: boolean;
}

export function addOutputFlags(command: Command, formats: readonly string[]): Command {
  return command
    .optionsGroup('Output:')
    .addOption(new Option('--format <format>', 'how to print the result').choices(formats).default('text'))
    .option('--out <file>', 'write the result to a file')
    .option('-v, --verbose', 'list everything in the text format, without grouping or shortening');
}

export function addExamples(command: Command, examples: readonly string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}

// How a command is declared, and the flags that several commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { MAX_LIST_LENGTH } from '../core/limits.ts';
import type { ProviderEntry, SettingSpec } from '../plugin/index.ts';
import type { Format } from '../report/format-names.ts';
import { formatFlag } from '../report/phrases.ts';
import type { Context } from './context.ts';
import type { Io } from './io.ts';

/** Runs a command, and resolves to its exit code. */
export type Handler<Flags> = (context: Context, flags: Flags, args: string[], command: Command) => Promise<number>;

export interface CommandSpec<Flags> {
  name: string;
  /** One line for the list of commands, without a full stop. */
  description: string;
  /** Whole sentences that follow the description in the command's own help. */
  details?: string;
  /** Adds the command's own arguments and flags. Use `optionsGroup` with `HEADINGS` to group many flags. */
  define(command: Command, io: Io): Command;
  /**
   * Whether the command takes `TargetFlags`. With `many`, they may cover several projects, subscriptions or vCenters.
   */
  connects?: boolean | 'many';
  /** The descriptions of `--config` and `--target`, for a command that gives them a meaning of its own. */
  configHelp?: { config: string; target: string };
  /** Whether the command plans the teardown of a cluster. Its help then lists the settings that only affect one. */
  plansTeardown?: boolean;
  /** Whether the command is `purge`, for which some of the providers' settings say what to empty. */
  purges?: boolean;
  /** The words that a shell offers for the command's argument, if the argument also accepts other values. */
  suggestedArguments?: readonly string[];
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

/** The headings under which `--help` groups flags. */
export const HEADINGS = {
  delete: 'What to delete:',
  keep: 'What to keep:',
  inspect: 'What to inspect:',
  kubernetes: 'Kubernetes:',
  running: 'Running:',
  connection: 'Connection:',
  output: 'Output:',
  requests: 'Request limits:',
  logs: 'Logs and help:',
} as const;

export function formatProviderHeading({ name }: ProviderEntry): string {
  return `Provider ${name}:`;
}

/** Each command's `suggestedArguments`, for the completion script, which sees only Commander's objects. */
export const suggestedArguments = new WeakMap<Command, readonly string[] | undefined>();

/** Parses a repeatable flag into a list. */
export function collect(value: string, earlier: string[] = []): string[] {
  if (earlier.length >= MAX_LIST_LENGTH)
    throw new InvalidArgumentError(`The flag may be given at most ${MAX_LIST_LENGTH} times.`);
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
  keepRules?: string;
  target?: string[];
  skip?: string[];
  rate?: string[];
  concurrency?: string[];
  /** Only the commands that show costs define it, with `createPricesOption`. */
  prices?: string;
}

/** Adds the flags that say where to connect. `resolveTargets` reads them. */
export function addTargetFlags(command: Command, providers: readonly ProviderEntry[], spec: CommandSpec<never>): void {
  const names = providers.map(({ name }) => name).join(', ');
  const targetHelp =
    spec.connects === 'many'
      ? 'use only this target of the config; repeatable'
      : 'the target to use, if the config has several';
  command
    .optionsGroup(HEADINGS.connection)
    .option('--provider <name>', `one of ${names} (default: from the environment)`)
    .option(
      '--config <file>',
      spec.configHelp?.config ?? 'the config file, or "none" (default: search the usual places)',
    )
    .option('--target <name>', spec.configHelp?.target ?? targetHelp, collect)
    .option('--keep-rules <file>', 'use only the keep rules of this config, not its targets')
    .option('--skip <service>', 'go on without reading this cloud service; repeatable', collect);
  const added = new Set<string>();
  for (const provider of providers) {
    command.optionsGroup(formatProviderHeading(provider));
    for (const setting of provider.settings.filter(({ key }) => !added.has(key))) {
      added.add(setting.key);
      const value = setting.type === 'boolean' ? '' : ` <${setting.placeholder ?? 'value'}>`;
      const purges = spec.purges ? setting.purges : undefined;
      const option = new Option(`${formatFlag(setting.key)}${value}`, (purges ?? setting).description);
      if (purges) option.helpGroup(HEADINGS.delete);
      else option.hideHelp(!isSettingRelevant(setting, command, spec));
      const isRepeatable = setting.type === 'strings' || setting.picksPlace || purges;
      command.addOption(isRepeatable ? option.argParser(collect) : option);
    }
  }
  command
    .optionsGroup(HEADINGS.requests)
    .option(
      '--rate <[service=]n>',
      'the maximum requests per second, for every service or for one; repeatable',
      collect,
    )
    .option(
      '--concurrency <[service=]n>',
      'the maximum requests at a time, for every service or for one; repeatable',
      collect,
    );
}

/** Every command accepts every setting, as earlier releases did, but its help lists only the relevant ones. */
function isSettingRelevant(setting: SettingSpec, command: Command, spec: CommandSpec<never>): boolean {
  if (setting.every !== undefined) return spec.connects === 'many';
  if (setting.onlyAffectsTeardown) return spec.plansTeardown === true;
  if (!setting.describesCluster) return true;
  return [...command.registeredArguments, ...command.options].some((input) => /^(cluster-)?id$/.test(input.name()));
}

export interface KubeconfigFlags {
  kubeconfig?: string[];
  context?: string[];
  /** For each `--context`, how many `--kubeconfig` flags came before it. */
  kubeconfigsBeforeContext?: number[];
}

/** Adds `--kubeconfig` and `--context`. `chooseKubeconfigs` reads them. */
export function addKubeconfigFlags(command: Command, description: string): Command {
  return command
    .optionsGroup(HEADINGS.kubernetes)
    .option('--kubeconfig <file>', `${description}; repeatable`, collect)
    .option(
      '--context <name>',
      "use this context of the --kubeconfig before it, or of kubectl's default kubeconfig if none is given; repeatable",
      collect,
    )
    .on('option:context', () => {
      const { kubeconfig = [], kubeconfigsBeforeContext = [] } = command.opts<KubeconfigFlags>();
      command.setOptionValue('kubeconfigsBeforeContext', [...kubeconfigsBeforeContext, kubeconfig.length]);
    });
}

export interface OrphanFlags extends KubeconfigFlags {
  olderThan: string;
}

/** Adds `--older-than` under the current heading, and then the flags for Kubernetes. */
export function addOrphanFlags(command: Command): Command {
  command.option('--older-than <duration>', 'how long an orphan must have been unchanged', '24h');
  return addKubeconfigFlags(command, 'ask this cluster, or its management cluster, which resources are still in use');
}

export function createAliasOption(): Option {
  const description = "another name that the cluster's resources use for it; repeatable";
  return new Option('--alias <name>', description).argParser(collect);
}

export function createOwnerTagOption(): Option {
  const description = "read each owner from this tag; repeatable (default: the config's owners.tags, or owner)";
  return new Option('--owner-tag <key>', description).argParser(collect);
}

export function createPricesOption(): Option {
  return new Option('--prices <file>', "show monthly costs, from this price list (default: the config's prices)");
}

export function createKeepDataOption(): Option {
  return new Option(
    '--keep-data',
    'keep data volumes and disks, snapshots, Manila shares and containers, but not root volumes',
  );
}

/** Adds the flags that every command which deletes has. */
export function addRunningFlags(command: Command, { savesPlan }: { savesPlan: boolean }): Command {
  command.optionsGroup(HEADINGS.running).option('--dry-run', 'print the plan and change nothing');
  if (savesPlan) command.option('--save-plan <file>', 'with --dry-run, save the plan for "cloudreap apply"');
  return command
    .addOption(createPricesOption())
    .option('-y, --yes', 'delete without asking for confirmation')
    .option('--timeout <duration>', 'stop after this long', '30m');
}

export interface OutputFlags<Name = Format> {
  format: Name;
  out?: string;
  verbose?: boolean;
}

export function addOutputFlags(command: Command, formats: readonly string[]): Command {
  return command
    .optionsGroup(HEADINGS.output)
    .addOption(new Option('--format <format>', "the result's format").choices(formats).default('text'))
    .option('--out <file>', 'write the result to this file instead of stdout')
    .option('-v, --verbose', 'show every detail in the text format, instead of a summary');
}

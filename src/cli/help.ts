// Decides how `--help` is worded, and which of a command's flags it lists.
import type { Argument, Command, HelpConfiguration, Option } from 'commander';
import { toSentence } from '../core/words.ts';
import type { ProviderEntry } from '../plugin/index.ts';
import { type CommandSpec, formatProviderHeading, HEADINGS } from './command.ts';
import type { Io } from './io.ts';

/** Help is wrapped at this width, or at the terminal's if that is smaller. */
const MAX_HELP_WIDTH = 100;
/** Most runs need none of the flags under these headings, so only `--help-all` lists them. */
const ADVANCED_HEADINGS: readonly string[] = [HEADINGS.requests, HEADINGS.logs];

export const EXIT_CODES: Readonly<Record<number, string>> = {
  0: 'The run finished and its result was verified, or nothing was found.',
  1: 'The run is incomplete. The result says whether running again may help.',
  2: 'The command line, the config, a file or the login is wrong. Nothing was changed.',
  3: 'Something is blocked, or a safety check refused the run. A person has to decide.',
  4: 'An audit found what --fail-on or --fail-on-leaks names.',
};

export function createHelpConfiguration({ stdout }: Io): HelpConfiguration {
  return {
    helpWidth: Math.min(stdout.columns || MAX_HELP_WIDTH, MAX_HELP_WIDTH),
    subcommandTerm: (command) => command.name(),
    subcommandDescription: (command) => capitalize(command.summary() || command.description()),
    argumentDescription: describeInput,
    optionDescription: describeInput,
  };
}

function capitalize(description: string): string {
  return toSentence(description).replace(/\.$/, '');
}

/** Describes a flag or an argument, with its choices and its default. */
export function describeInput({ description, argChoices, defaultValue }: Option | Argument): string {
  const choices = argChoices ? `: ${argChoices.join(', ')}` : '';
  const preset = defaultValue === undefined ? '' : ` (default: ${String(defaultValue)})`;
  return `${capitalize(description)}${choices}${preset}`;
}

/** Returns the paragraph that opens a command's help. */
export function describeCommand({ description, details }: CommandSpec<never>): string {
  return details === undefined ? toSentence(description) : `${toSentence(description)} ${details}`;
}

export function addExamples(command: Command, examples: readonly string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}

/**
 * Adds `--help`, which leaves out the advanced flags and those of other providers, and `--help-all`, which does not.
 * The flags are hidden only when the help is about to be printed, so completion and "Did you mean" still know them.
 */
export function addHelpFlags(command: Command, io: Io): void {
  let showsAll = false;
  let shortened: Option[] = [];
  command
    .optionsGroup(HEADINGS.logs)
    .helpOption('-h, --help', 'show the usual flags of this command')
    .option('--help-all', 'show all the flags of this command, for every provider')
    .on('option:help-all', () => {
      showsAll = true;
      command.help();
    })
    .on('beforeHelp', () => {
      shortened = showsAll ? [] : listFlagsToLeaveOut(command, io);
      for (const option of shortened) option.hideHelp();
    })
    .addHelpText('after', () => describeMoreHelp(command, io, shortened));
}

function listFlagsToLeaveOut(command: Command, io: Io): Option[] {
  const shown = findProviderInUse(command, io);
  const otherProviders = io.providers.filter((provider) => provider !== shown).map(formatProviderHeading);
  const headings = [...ADVANCED_HEADINGS, ...otherProviders];
  const visible = command.createHelp().visibleOptions(command);
  return visible.filter(({ helpGroupHeading = '' }) => headings.includes(helpGroupHeading));
}

/** Finds the provider that `--provider` names, or else the only one that the other flags or the environment point to. */
function findProviderInUse(command: Command, { providers, env }: Io): ProviderEntry | undefined {
  const flags = command.opts<Record<string, unknown>>();
  if (flags.provider !== undefined) return providers.find(({ name }) => name === flags.provider);
  const byFlags = providers.filter(({ settings }) => settings.some(({ key }) => flags[key] !== undefined));
  const candidates = byFlags.length ? byFlags : providers.filter((provider) => provider.detect(env));
  return candidates.length === 1 ? candidates[0] : undefined;
}

function describeMoreHelp(command: Command, { providers }: Io, leftOut: readonly Option[]): string {
  if (!leftOut.length) return '';
  const others = providers
    .filter((provider) => leftOut.some(({ helpGroupHeading }) => helpGroupHeading === formatProviderHeading(provider)))
    .map(({ name }) => name);
  const lines = others.length
    ? [
        `To see the flags for another provider (${others.join(', ')}), add --provider NAME.`,
        'To see every flag, including those for request limits and logs, use --help-all.',
      ]
    : ['To see the flags for logs too, use --help-all.'];
  const help = command.createHelp();
  return `\n${help.boxWrap(lines.join('\n'), help.helpWidth ?? MAX_HELP_WIDTH)}`;
}

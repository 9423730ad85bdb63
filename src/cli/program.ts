// Parses the command line, runs the chosen command, and turns any error into a message and an exit code.
import { createRequire } from 'node:module';
import { Command, CommanderError, Option } from 'commander';
import { listErrorLines } from '../config/config-error.ts';
import { resolvePath } from '../files/paths.ts';
import { messageOf, UsageError } from '../plugin/errors.ts';
import { isFileContent } from '../plugin/kit/paths.ts';
import { sanitizeLine, toJson } from '../report/plain.ts';
import { addOutputFlags, addTargetFlags, collect, type CommandSpec, HEADINGS, suggestedArguments } from './command.ts';
import { COMMAND_GROUPS } from './commands/index.ts';
import type { LogFlags } from './context.ts';
import { addExamples, addHelpFlags, createHelpConfiguration, describeCommand, EXIT_CODES } from './help.ts';
import type { Io } from './io.ts';
import { toLogLine, formatErrorJson, LOG_FORMATS } from './log-format.ts';

const LOG_LEVELS = ['silent', 'error', 'warn', 'info', 'debug'];
/** These flags name the cluster to delete, so two different values are refused instead of the last one being used. */
const CLUSTER_FLAGS = ['cluster-id', 'dir', 'metadata'];
/**
 * An empty value of these flags is refused later, with a more specific message, when the cluster's names are checked.
 */
const FLAGS_VALIDATED_LATER = ['cluster-id', 'alias'];
const EXAMPLES = [
  'cloudreap demo                                       # try it on a simulated cloud',
  'cloudreap audit --cloud ci                           # find what clusters have left behind',
  'cloudreap destroy ci-a-x7k2p --cloud ci --dry-run    # see what would be deleted, and why',
  "cloudreap destroy cluster --dir ./install --yes      # destroy from openshift-install's folder",
];

export type FailureReporter = (error: unknown) => void;

/**
 * Runs one command line and resolves to its exit code. It never rejects. `onReporter` receives the function with which
 * this run prints a failure and redacts its secrets, so that the process can use it for uncaught errors.
 */
export async function runCli(
  argv: readonly string[],
  io: Io,
  onReporter?: (report: FailureReporter) => void,
): Promise<number> {
  let exitCode = 0;
  try {
    const program = defineProgram(io, argv, async (spec, command) => {
      exitCode = await runCommand(spec, command, io, onReporter);
    });
    await program.parseAsync(argv, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) {
      io.stderr.write(`cloudreap: ${messageOf(error)}\n`);
      return 1;
    }
    if (error.exitCode === 0) return 0;
    if (findFlagValue(argv, '--format') === 'json')
      io.stdout.write(toJson(formatErrorJson(2, hideFileContent(error.message, argv).replace(/^error: /, ''))));
    return 2;
  }
}

/** Reads a flag without Commander, so that a parse error can still be printed in the requested format. */
function findFlagValue(argv: readonly string[], flag: string): string | undefined {
  const words = argv.flatMap((word) => (word.startsWith(`${flag}=`) ? [flag, word.slice(flag.length + 1)] : word));
  return words.includes(flag) ? words[words.lastIndexOf(flag) + 1] : undefined;
}

/**
 * Hides a file's content that was passed in place of its path. Commander's errors quote any unknown argument, such as
 * `--kubeconfig=TEXT` for a command without that flag.
 */
function hideFileContent(message: string, argv: readonly string[]): string {
  const values = argv.map((word) => word.replace(/^--[a-z-]+=/, ''));
  return values.filter(isFileContent).reduce((text, value) => text.replaceAll(value, '[hidden]'), message);
}

/** Defines the program and all its commands. `act` is called with the command that a command line chooses. */
export function defineProgram(
  io: Io,
  argv: readonly string[] = [],
  act?: (spec: CommandSpec<never>, command: Command) => Promise<void>,
): Command {
  const program = createRootCommand(io, argv);
  for (const [heading, specs] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(`${heading}:`);
    for (const spec of specs) {
      const command = addCommand(program, spec, io);
      command.action(async () => {
        inheritFlags(program, command);
        await act?.(spec, command);
      });
    }
  }
  return program.helpCommand('help [command]', 'show the flags and examples of a command');
}

function addCommand(program: Command, spec: CommandSpec<never>, io: Io): Command {
  const bare = program.command(spec.name, { hidden: spec.hidden });
  const command = spec.define(bare.summary(spec.description).description(describeCommand(spec)), io);
  if (spec.connects) addTargetFlags(command, io.providers, spec);
  if (spec.formats) addOutputFlags(command, spec.formats);
  addLogFlags(command.optionsGroup(HEADINGS.logs));
  suggestedArguments.set(command, spec.suggestedArguments);
  addExamples(command, spec.examples);
  addHelpFlags(command, io);
  refuseSecondCluster(command);
  return command.showHelpAfterError(`(see cloudreap ${command.name()} --help)`);
}

function createRootCommand(io: Io, argv: readonly string[]): Command {
  const logsJson = findFlagValue(argv, '--log-format') === 'json';
  const writeErr = (text: string): void =>
    void io.stderr.write(logsJson ? `${sanitizeLine(toLogLine('error', text.trim()))}\n` : text);
  const program = new Command('cloudreap')
    .description(
      'Deletes everything that an OpenShift or Cluster API cluster left in OpenStack, Azure or vSphere, and nothing else.',
    )
    .exitOverride()
    .configureHelp(createHelpConfiguration(io))
    .helpOption('-h, --help', 'show this help')
    .enablePositionalOptions()
    .showHelpAfterError('(see cloudreap --help)')
    .configureOutput({
      writeOut: (text) => io.stdout.write(text),
      writeErr,
      outputError: (text, write) => write(hideFileContent(text, argv)),
    })
    .option('-V, --version', 'print the version')
    // openshift-install also accepts `--dir` before the command's name.
    .addOption(new Option('--dir <dir>').hideHelp())
    .on('option:version', () => {
      const { version } = createRequire(import.meta.url)('cloudreap/package.json') as { version: string };
      io.stdout.write(`${version}\n`);
      throw new CommanderError(0, 'commander.version', version);
    });
  addLogFlags(program);
  refuseSecondCluster(program);
  const exitCodes = Object.entries(EXIT_CODES).map(([code, meaning]) => `  ${code}  ${meaning}`);
  return addExamples(program, EXAMPLES).addHelpText('after', `\nExit codes:\n${exitCodes.join('\n')}`);
}

function addLogFlags(command: Command): void {
  command
    .addOption(new Option('--log-level <level>', 'how much to log to stderr').choices(LOG_LEVELS).default('info'))
    .addOption(
      new Option('--log-format <format>', 'write logs, progress and errors in one format').choices(LOG_FORMATS),
    );
}

function refuseSecondCluster(command: Command): void {
  for (const name of CLUSTER_FLAGS) {
    if (command.options.some((option) => option.name() === name && option.parseArg === collect)) continue;
    let first: unknown;
    command.on(`option:${name}`, (value: unknown) => {
      first ??= value;
      if (value !== first) command.error(`error: --${name} is given twice, with different values. Give it once`);
    });
  }
}

/** Passes on to the command the flags that were written before its name. */
function inheritFlags(program: Command, command: Command): void {
  const { dir } = program.opts<{ dir?: string }>();
  for (const name of ['logLevel', 'logFormat'])
    if (command.getOptionValueSource(name) !== 'cli') command.setOptionValue(name, program.getOptionValue(name));
  if (dir === undefined) return;
  if (!command.options.some(({ long }) => long === '--dir')) command.error("error: unknown option '--dir'");
  command.parseOptions([`--dir=${dir}`]);
}

async function runCommand(
  spec: CommandSpec<never>,
  command: Command,
  io: Io,
  onReporter?: (report: FailureReporter) => void,
): Promise<number> {
  const flags = command.opts<LogFlags & { format?: string }>();
  const [{ createContext }, { run }] = await Promise.all([import('./context.ts'), spec.load()]);
  const context = createContext(io, flags, runCli);
  const report: FailureReporter = (error) => {
    for (const line of listErrorLines(error)) context.say(`cloudreap: ${line}`, 'error');
    if (error instanceof Error) context.log.debug({ stack: error.stack }, 'the command failed');
  };
  onReporter?.(report);
  try {
    refuseFileContent(command, io);
    refuseMissingValues(command, spec);
    return await run(context, flags as never, command.args, command);
  } catch (error) {
    report(error);
    const exitCode = error instanceof UsageError ? 2 : 1;
    if (flags.format === 'json' && !context.hasPrinted())
      io.stdout.write(toJson(formatErrorJson(exitCode, context.secrets.redact(messageOf(error)))));
    return exitCode;
  } finally {
    context.status.close();
  }
}

/**
 * Refuses a file's content that was passed in place of its path. This runs before any message can quote the value, and
 * while the error can still name the flag.
 */
function refuseFileContent(command: Command, io: Io): void {
  for (const option of command.options.filter(({ flags }) => /<(file|dir)>$/.test(flags))) {
    const values: unknown[] = [command.getOptionValue(option.attributeName())].flat();
    for (const value of values) {
      if (typeof value === 'string') resolvePath(value, io, `the value of ${option.long}`);
    }
  }
}

/**
 * Catches the two effects of an unset shell variable. Without quotes, the flag takes the next one as its value, so
 * `--include --dry-run` would turn a dry run into a real one. With quotes, the value is empty, and `--dir ""` would
 * select whichever cluster the current folder holds.
 */
function refuseMissingValues(command: Command, { takesEmptyValues }: CommandSpec<never>): void {
  for (const option of command.options) {
    const values: unknown[] = [command.getOptionValue(option.attributeName())].flat();
    const swallowed = values.find((value) => typeof value === 'string' && /^-./.test(value));
    if (typeof swallowed === 'string') {
      // A password that was given in place of its file can start with a dash too.
      const mayBeSecret = option.name().includes('password') && !/^--[a-z-]+$/.test(swallowed);
      throw new UsageError(
        `the value "${mayBeSecret ? '[hidden]' : swallowed}" of ${option.long} starts with "-". Is its value missing?`,
      );
    }
    if (values.includes('') && !takesEmptyValues && !FLAGS_VALIDATED_LATER.includes(option.name())) {
      throw new UsageError(`the value of ${option.long} is empty. Is a shell variable unset?`);
    }
  }
}

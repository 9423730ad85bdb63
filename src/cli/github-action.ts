// Turns the inputs of action.yml into a command line. No shell is involved, and each input becomes exactly one argument,
// so text from a pull request or a branch name can be neither code nor another flag.
import { UsageError } from '../plugin/errors.ts';
import type { Io } from './io.ts';

const TEXT_INPUTS = ['cluster-id', 'dir', 'provider', 'cloud', 'config', 'target', 'timeout', 'format', 'out'];
const SWITCH_INPUTS = ['dry-run', 'keep-data', 'fail-if-not-found', 'fail-on-leaks'];
export const ACTION_INPUTS = ['command', ...TEXT_INPUTS, 'summary', ...SWITCH_INPUTS, 'args'];

const PREFIX = 'INPUT_';
const MAX_INPUT_LENGTH = 20_000;

type Inputs = ReadonlyMap<string, string>;

export function buildActionArguments(env: Io['env']): string[] {
  const inputs = readInputs(env);
  const command = inputs.get('command');
  if (command !== 'audit' && command !== 'destroy') throw new UsageError('the input command must be audit or destroy');
  return [
    command,
    ...(command === 'destroy' ? ['--yes'] : []),
    ...TEXT_INPUTS.flatMap((name) => toTextFlag(inputs, name)),
    ...SWITCH_INPUTS.filter((name) => isOn(inputs, name)).map((name) => `--${name}`),
    ...(isOn(inputs, 'summary') ? toSummaryFlags(inputs, env) : []),
    ...parseExtraFlags(inputs.get('args') ?? ''),
  ];
}

/** GitHub only warns of an input that the action does not have, so a misspelt `dry-run` would delete the cluster. */
function readInputs(env: Io['env']): Inputs {
  const inputs = new Map<string, string>();
  for (const [variable, value = ''] of Object.entries(env)) {
    if (!variable.startsWith(PREFIX)) continue;
    const name = variable.slice(PREFIX.length).toLowerCase();
    if (!ACTION_INPUTS.includes(name))
      throw new UsageError(
        `the action has no input ${name}. Correct it, or unset the variable ${variable}. The inputs are ${ACTION_INPUTS.join(', ')}`,
      );
    if (value.length > MAX_INPUT_LENGTH)
      throw new UsageError(`the input ${name} is longer than ${MAX_INPUT_LENGTH} characters`);
    inputs.set(name, value.trim());
  }
  return inputs;
}

/** GitHub passes an input that was left out as empty text. */
function toTextFlag(inputs: Inputs, name: string): string[] {
  const value = inputs.get(name);
  if (!value) return [];
  if (/[\r\n]/.test(value)) throw new UsageError(`the input ${name} has several lines, but takes one value`);
  return [`--${name}=${value}`];
}

/** A switch has a default, so empty text means that an expression found nothing. That must not count as false. */
function isOn(inputs: Inputs, name: string): boolean {
  const value = inputs.get(name)?.toLowerCase() ?? 'false';
  if (value !== 'true' && value !== 'false')
    throw new UsageError(`the input ${name} must be true or false${value ? '' : ', but it is empty'}`);
  return value === 'true';
}

function toSummaryFlags(inputs: Inputs, { GITHUB_STEP_SUMMARY: file }: Io['env']): string[] {
  if (inputs.get('format') || inputs.get('out'))
    throw new UsageError('the input summary cannot be used together with format or out. Remove one of them');
  if (!file) throw new UsageError('this runner has no job summaries. Remove the input summary');
  return ['--format=markdown', `--out=${file}`];
}

/** A line is not quoted in a message, because it may have a secret in it. */
function parseExtraFlags(text: string): string[] {
  return text.split(/\r\n?|\n/).flatMap((raw, index) => {
    const line = raw.trim();
    if (!line) return [];
    const where = `line ${index + 1} of the input args`;
    // Two flags on one line, or a shell's quotes, would become part of a value. A pattern would then match nothing, and
    // the step would succeed.
    if (!/^--[a-z][a-z-]*(=|$)/.test(line) || /\s--[a-z]/.test(line))
      throw new UsageError(`${where} must be one flag, written as --flag or --flag=value`);
    if (/^[^=]*=["']/.test(line)) throw new UsageError(`${where} has quotes, which no shell removes. Leave them out`);
    return [line];
  });
}

import type { Command, Option } from 'commander';
import { suggestedArguments } from '../../command.ts';
import type { Context } from '../../context.ts';

/** What the shell offers for a value: one of some words, or a path. An empty list offers nothing. */
type Values = readonly string[] | 'file' | 'dir';

interface Flag {
  long: string;
  description: string;
  /** This is absent for a flag that takes no value. */
  values?: Values;
}

/** A command. The entry with the empty name stands for the program itself. */
interface Entry {
  name: string;
  description: string;
  flags: Flag[];
  operands: Values;
}

const SHELLS: Readonly<Record<string, (entries: Entry[]) => string[]>> = {
  bash: renderBash,
  zsh: renderZsh,
  fish: renderFish,
};

/** The script is generated from the commands' definitions, so it is always up to date. */
export async function run(context: Context, _flags: object, [shell = '']: string[], command: Command): Promise<number> {
  const program = command.parent ?? command;
  const providers = context.providers.map(({ name }) => name);
  const listValues = (option: Option): Values | undefined => {
    if (!option.required) return undefined;
    if (option.long === '--provider') return providers;
    if (option.argChoices) return option.argChoices;
    if (option.flags.endsWith('<dir>')) return 'dir';
    return option.flags.endsWith('<file>') ? 'file' : [];
  };
  const commands = program
    .createHelp()
    .visibleCommands(program)
    .filter((one) => program.commands.includes(one));
  const entries = [program, ...commands].map((one): Entry => {
    const [operand] = one.registeredArguments;
    const isFile = /^(plan|file)$/i.test(operand?.name() ?? '');
    const suggested = suggestedArguments.get(one);
    const operands = suggested ?? operand?.argChoices ?? (isFile ? 'file' : []);
    const options = one.createHelp().visibleOptions(one);
    return {
      name: one === program ? '' : one.name(),
      description: one.summary(),
      flags: options.map((option) => ({
        long: option.long ?? '',
        description: option.description,
        values: listValues(option),
      })),
      operands: one === program ? commands.map((sub) => sub.name()) : operands,
    };
  });
  await context.emit(`${SHELLS[shell]?.(entries).join('\n')}\n`);
  return 0;
}

/** Renders the `case` statement that bash and zsh share. It reads `$command`, `$previous` and `$current`. */
function renderCases(entries: Entry[], offer: (values: Values) => string): string[] {
  const afterFlags = entries.flatMap(({ name, flags }) =>
    flags.flatMap(({ long, values }) => (values ? [`    ${name}:${long}:*) ${offer(values)} ;;`] : [])),
  );
  const otherwise = entries.flatMap(({ name, flags, operands }) => [
    `    ${name}:*:-*) ${offer(flags.map(({ long }) => long))} ;;`,
    `    ${name}:*) ${offer(operands)} ;;`,
  ]);
  return ['  case "$command:$previous:$current" in', ...afterFlags, ...otherwise, '  esac'];
}

function listCommandNames(entries: Entry[]): string[] {
  return entries.map(({ name }) => name).filter(Boolean);
}

function renderCommandSearch(entries: Entry[], words: string): string[] {
  return [
    `  for word in ${words}; do`,
    `    case "$word" in ${listCommandNames(entries).join('|')}) command=$word; break ;; esac`,
    '  done',
  ];
}

function renderBash(entries: Entry[]): string[] {
  const offer = (values: Values): string => {
    if (typeof values !== 'string') return `offer=(-W '${values.join(' ')}')`;
    return `offer=(-${values === 'dir' ? 'd' : 'f'}); compopt -o filenames 2>/dev/null`;
  };
  return [
    '_cloudreap() {',
    '  local word command= offer current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}',
    '  if [[ $current == = ]]; then current=; elif [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD-2]}; fi',
    ...renderCommandSearch(entries, '"${COMP_WORDS[@]:1:COMP_CWORD-1}"'),
    ...renderCases(entries, offer),
    '  COMPREPLY=()',
    '  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen "${offer[@]}" -- "$current")',
    '}',
    'complete -F _cloudreap cloudreap',
  ];
}

function renderZsh(entries: Entry[]): string[] {
  const offer = (values: Values): string =>
    typeof values === 'string' ? `_files${values === 'dir' ? ' -/' : ''}` : `compadd -- ${values.join(' ')}`;
  return [
    '#compdef cloudreap',
    '_cloudreap() {',
    '  local word command= current=${words[CURRENT]} previous=${words[CURRENT-1]}',
    ...renderCommandSearch(entries, '${words[2,CURRENT-1]}'),
    ...renderCases(entries, offer),
    '}',
    // The first branch is for a copy in $fpath, which zsh runs as the function itself.
    'if [[ $funcstack[1] == _cloudreap ]]; then _cloudreap "$@"; else compdef _cloudreap cloudreap; fi',
  ];
}

function renderFish(entries: Entry[]): string[] {
  const quote = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const offer = (values: Values): string => {
    if (values === 'file') return '-F';
    return `-f -a ${quote(values === 'dir' ? '(__fish_complete_directories)' : values.join(' '))}`;
  };
  const renderCondition = (name: string): string => {
    const seen = `__fish_seen_subcommand_from ${name || listCommandNames(entries).join(' ')}`;
    return `complete -c cloudreap -n ${quote(name ? seen : `not ${seen}`)}`;
  };
  return entries.flatMap(({ name, description, flags, operands }) => [
    ...(name
      ? [`${renderCondition('')} -f -a ${name} -d ${quote(description)}`, `${renderCondition(name)} ${offer(operands)}`]
      : []),
    ...flags.map(
      (flag) =>
        `${renderCondition(name)} -l ${flag.long.slice(2)}${flag.values ? ` -r ${offer(flag.values)}` : ''} -d ${quote(flag.description)}`,
    ),
  ]);
}

// The core says what a person can do, and does not know how that person gives options. A command line has flags, Hive's
// Job has settings, and the library has properties. So a remedy is data, and report/phrases.ts turns it into words.

/** One of a command's options, by its name in the library, such as `keepData`. */
export interface OptionUse {
  option: string;
  /** With a list, the option is given once for each value. */
  value?: string | readonly string[];
  /** It reads as an instruction, such as "pass --keep-data". */
  isInstruction?: boolean;
}

/** A cloudreap command with its arguments. */
export interface CommandUse {
  command: string;
  args: readonly (string | OptionUse)[];
}

/** Text that may mention options and commands. */
export type Phrase = string | OptionUse | CommandUse | { parts: readonly Phrase[] };

/** How one kind of reader is told about options and commands. */
export interface Wording {
  say(phrase: Phrase): string;
  /** A line for a POSIX shell, or undefined if one of its words cannot be quoted safely. */
  formatCommandLine(use: CommandUse): string | undefined;
}

/** A template tag, as in phrase`wait, or lower ${option('olderThanMs')}`. */
export function phrase(texts: TemplateStringsArray, ...values: readonly Phrase[]): Phrase {
  return { parts: texts.flatMap((text, index) => [text, values[index] ?? '']) };
}

export function joinPhrases(phrases: readonly Phrase[], separator: string): Phrase {
  return { parts: phrases.flatMap((part, index) => (index ? [separator, part] : [part])) };
}

export function option(name: string, value?: OptionUse['value']): OptionUse {
  return { option: name, value };
}

export function passOption(name: string, value?: OptionUse['value']): OptionUse {
  return { option: name, value, isInstruction: true };
}

export function command(name: string, ...args: readonly (string | OptionUse)[]): CommandUse {
  return { command: name, args };
}

/** As in "pass --alias demo or --include 42". */
export function passAnyOf(options: readonly OptionUse[]): Phrase {
  return joinPhrases(
    options.map((use, index) => ({ ...use, isInstruction: index === 0 })),
    ' or ',
  );
}

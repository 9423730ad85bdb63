// The core suggests remedies without knowing how the user passes options: the command line has flags, Hive's Job has
// settings, and the library has properties. A remedy is therefore data, which report/phrases.ts turns into words.

/** One of a command's options, by its name in the library, such as `keepData`. */
export interface OptionUse {
  option: string;
  /** With a list, the option is given once for each value. */
  value?: string | readonly string[];
  /** Set this to word the option as an instruction, such as "use --keep-data". */
  isInstruction?: boolean;
}

/** A cloudreap command with its arguments. */
export interface CommandUse {
  command: string;
  args: readonly (string | OptionUse)[];
}

/** Text that may mention options and commands. */
export type Phrase = string | OptionUse | CommandUse | { parts: readonly Phrase[] } | { capitalized: Phrase };

/** Turns phrases into words for one interface, such as the command line or the library. */
export interface Wording {
  say(phrase: Phrase): string;
  /** Returns a command line for a POSIX shell, or undefined if one of its words cannot be quoted safely. */
  formatCommandLine(use: CommandUse): string | undefined;
}

/** A template tag, as in phrase`wait, or lower ${option('olderThanMs')}`. */
export function phrase(texts: TemplateStringsArray, ...values: readonly Phrase[]): Phrase {
  return { parts: texts.flatMap((text, index) => [text, values[index] ?? '']) };
}

export function joinPhrases(phrases: readonly Phrase[], separator: string): Phrase {
  return { parts: phrases.flatMap((part, index) => (index ? [separator, part] : [part])) };
}

/** Turns a remedy into a sentence that can follow another. Its first word is known only once it has been worded. */
export function capitalize(remedy: Phrase): Phrase {
  return { capitalized: remedy };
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

/** Offers a choice of options, as in "use --alias demo or --include 42". */
export function passAnyOf(options: readonly OptionUse[]): Phrase {
  return joinPhrases(
    options.map((use, index) => ({ ...use, isInstruction: index === 0 })),
    ' or ',
  );
}

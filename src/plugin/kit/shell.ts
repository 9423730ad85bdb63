// People paste suggested commands into a shell, and the names in them come from a cloud that others can write to.

const BARE_WORD = /^[\w@%+:,./-][\w@%+=:,./-]*$/;
/**
 * These characters cannot be quoted safely. A report would escape or hide some of them, so the pasted word would
 * differ. The others end or escape a quoted word in some shell: fish interprets a backslash, and PowerShell treats
 * curly quotes as straight ones.
 */
const UNQUOTABLE = /[\p{Cc}\p{Cf}\p{Cs}\u2018-\u201b\u2028\u2029\\]/u;
/** A POSIX shell rejects the parentheses, so a command that holds this does not run. */
const LEFT_OUT = '(value left out: it cannot be quoted safely)';

function quoteWord(word: string): string {
  return BARE_WORD.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}

/** One line for a POSIX shell, or undefined if a word cannot be shown as it is. */
export function shellLine(words: readonly string[]): string | undefined {
  return words.some((word) => UNQUOTABLE.test(word)) ? undefined : words.map(quoteWord).join(' ');
}

/**
 * One value of a command or flag that a message suggests, as in `pass --include ${quoteArgument(id)}`. A value that
 * cannot be quoted, or that the command would read as a flag, is replaced by a note.
 */
export function quoteArgument(value: string): string {
  return UNQUOTABLE.test(value) || value.startsWith('-') ? LEFT_OUT : quoteWord(value);
}

// The small pieces of English that messages share. `--help` loads this file, so it must not import any package.

/** The words of a kind's name that are not written in lower case. */
const ACRONYMS = /\b(dns|ip|nat|vm|vpn)\b/g;

export function toPlural(noun: string): string {
  if (/[^aeiou]y$/.test(noun)) return `${noun.slice(0, -1)}ies`;
  return /(s|x|ch|sh)$/.test(noun) ? `${noun}es` : `${noun}s`;
}

/** Gives "1 port" or "8 ports". */
export function pluralize(count: number, noun: string): string {
  return `${count} ${count === 1 ? noun : toPlural(noun)}`;
}

/** Turns the name of a kind into a noun for a sentence: `floating-ip` becomes "floating IP". */
export function formatKind(kind: string): string {
  return kind.replaceAll('-', ' ').replace(ACRONYMS, (acronym) => acronym.toUpperCase());
}

/**
 * Turns a reason or a remedy into a sentence. It capitalises only a plain first word, so a message must not begin with a
 * name that a user chose.
 */
export function toSentence(clause: string): string {
  const text = /^(?!cloudreap|vcenter)[a-z]+[ ,:]/.test(clause)
    ? clause.charAt(0).toUpperCase() + clause.slice(1)
    : clause;
  return /[.?!]$/.test(text) ? text : `${text}.`;
}

/** Gives "a", "a and b" or "a, b and c". Empty items are left out. */
export function joinWithAnd(items: readonly (string | false | 0 | undefined)[]): string {
  const present = items.filter(Boolean);
  return [present.slice(0, -1).join(', '), present.at(-1)].filter(Boolean).join(' and ');
}

// Finds the examples in a page of the manual. docs/testing.md describes the markup.

export type Example =
  | { type: 'file'; name: string; text: string }
  | { type: 'wait'; duration: string }
  /** A `console` block gives the output that the command prints. A command in any other block only has to succeed. */
  | { type: 'command'; line: string; output?: { text: string; start: number } };

const MARKUP = /<!-- (?:file: (?<file>\S+)|(?<duration>\w+) later) -->|^```(?<language>\w*)\n(?<body>.*?)^```$/gms;
/** A command may be a step of a CI job or a line of a crontab or a systemd unit. */
const COMMAND =
  /^[ \t]*(?:- |run: |- run: |ExecStart=|(?:[\d*/,]+ ){5})?(?:\S*\/)?((?:cloudreap (?!\S*[A-Z]{2})|export \w+=).*)$/gm;

export function findExamples(page: string): Example[] {
  const examples: Example[] = [];
  let nextFile: string | undefined;
  for (const { groups, index } of page.matchAll(MARKUP)) {
    const { file, duration, language, body } = groups;
    if (duration) examples.push({ type: 'wait', duration });
    if (body === undefined) {
      nextFile = file;
      continue;
    }
    if (nextFile) examples.push({ type: 'file', name: nextFile, text: body });
    else if (language === 'console') examples.push(...readSession(body, index + '```console\n'.length));
    else examples.push(...Array.from(body.matchAll(COMMAND), ([, line]): Example => ({ type: 'command', line })));
    nextFile = undefined;
  }
  return examples;
}

function readSession(body: string, offset: number): Example[] {
  return Array.from(body.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm), ({ 1: line, 2: text, index }) => ({
    type: 'command',
    line,
    output: { text, start: offset + index + `$ ${line}\n`.length },
  }));
}

/** Splits a command into words, as far as the examples need a shell: quotes, variables and a comment. */
export function splitWords(line: string, env: Record<string, string>): string[] {
  const words = line.replace(/\s+#.*/, '').match(/(?:'[^']*'|"[^"]*"|\S)+/g);
  return words.map((word) =>
    word.replace(/'([^']*)'|"|\$(\w+)/g, (match, quoted, variable) => {
      if (variable && env[variable] === undefined) throw new Error(`${match} is not set in: ${line}`);
      return quoted ?? env[variable] ?? '';
    }),
  );
}

/** Whether the shown output is the real one. A line that has only `...` stands for any lines that were left out. */
export function isExcerpt(shown: string, real: string): boolean {
  const escapeText = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const pieces = shown.split(/^ *\.\.\.\n/m).map(escapeText);
  return new RegExp(`^${pieces.join('(?:.*\\n)*?')}$`).test(real);
}

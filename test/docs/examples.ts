// Finds the examples in a page of the manual. docs/testing.md describes the markup.

/** What a page shows as real output, and where that starts in the page. */
export interface Shown {
  text: string;
  start: number;
}

export type Example =
  | { type: 'file'; name: string; text: string }
  | { type: 'wait'; duration: string }
  /** The block after `<!-- notice -->` gives the text of the last notice that a sweep sent. */
  | { type: 'notice'; output: Shown }
  /** A `console` block gives the output that the command prints. A command in any other block only has to succeed. */
  | { type: 'command'; line: string; output?: Shown };

const MARKUP =
  /<!-- (?:file: (?<file>\S+)|(?<duration>\w+) later|run: (?<hidden>[^\n]+?)|(?<notice>notice)) -->|^```(?<language>\w*)\n(?<body>.*?)^```$/gms;
/** A command may be a step of a CI job or a line of a crontab or a systemd unit, or run in the container. */
const COMMAND =
  /^[ \t]*(?:- |run: |- run: |ExecStart=|(?:[\d*/,]+ ){5})?(?:\S*\/)?((?:cloudreap (?!\S*[A-Z]{2})|export \w+=|cp |env -i |docker run ).*)$/gm;

export function findExamples(page: string): Example[] {
  const examples: Example[] = [];
  let nextFile: string | undefined;
  let isNotice = false;
  for (const { groups, index } of page.matchAll(MARKUP)) {
    const { file, duration, hidden, notice, language, body } = groups;
    if (duration) examples.push({ type: 'wait', duration });
    if (hidden) examples.push({ type: 'command', line: hidden });
    if (body === undefined) {
      nextFile = file;
      isNotice = notice !== undefined;
      continue;
    }
    const start = index + `\`\`\`${language}\n`.length;
    if (nextFile) examples.push({ type: 'file', name: nextFile, text: body });
    else if (isNotice) examples.push({ type: 'notice', output: { text: body, start } });
    else if (language === 'console') examples.push(...readSession(body, start));
    else examples.push(...readScript(body));
    nextFile = undefined;
    isNotice = false;
  }
  return examples;
}

function readScript(body: string): Example[] {
  const joined = body.replaceAll('\\\n', ' ');
  return Array.from(joined.matchAll(COMMAND), ([, line]) => ({ type: 'command', line }));
}

function readSession(body: string, offset: number): Example[] {
  return Array.from(body.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm), ({ 1: line, 2: text, index }) => ({
    type: 'command',
    line,
    output: { text, start: offset + index + `$ ${line}\n`.length },
  }));
}

/** Splits a command into words, as far as the examples need a shell: quotes, variables, a redirection and a comment. */
export function splitWords(line: string, env: Record<string, string>): string[] {
  const words = line.replace(/\s+(#|>>).*/, '').match(/(?:'[^']*'|"[^"]*"|\S)+/g);
  return words.map((word) =>
    word.replace(/'([^']*)'|"|\$(\w+)/g, (match, quoted, variable) => {
      if (variable && env[variable] === undefined) throw new Error(`${match} is not set in: ${line}`);
      return quoted ?? env[variable] ?? '';
    }),
  );
}

/**
 * Returns the command that `env -i` or `docker run` would start, with the only variables that it would have. For the
 * container, each path below a mount is replaced with the path on the host.
 */
export function unwrapCommand(
  words: string[],
  env: Record<string, string>,
): { words: string[]; env: Record<string, string> } {
  if (words[0] !== 'env' && words[0] !== 'docker') return { words, env };
  const start = words.lastIndexOf('cloudreap');
  const options = words.slice(0, start);
  const listValues = (flag: string): string[] => options.filter((_, index) => options[index - 1] === flag);
  const mounts = listValues('--volume').map((mount) => mount.split(':'));
  const toHostPath = (text: string): string =>
    mounts.reduce((path, [host, inside]) => path.replace(inside, host), text);
  const variables = words[0] === 'env' ? options.slice(2) : [`HOME=${env.HOME}`, ...listValues('--env')];
  return {
    words: words.slice(start).map(toHostPath),
    env: Object.fromEntries(variables.map((variable) => toHostPath(variable).split('='))),
  };
}

/** Whether the shown output is the real one. A line that has only `...` stands for any lines that were left out. */
export function isExcerpt(shown: string, real: string): boolean {
  const escapeText = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const pieces = shown.split(/^ *\.\.\.\n/m).map(escapeText);
  return new RegExp(`^${pieces.join('(?:.*\\n)*?')}$`).test(real);
}

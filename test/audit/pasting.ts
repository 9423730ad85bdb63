// Does with a printed command what a shell and a person at a terminal would.

/** Returns the arguments after `cloudreap`. A printed command quotes only with apostrophes. */
export function splitCommand(command: string): string[] {
  const words = command.match(/(?:'[^']*'|"'"|[^\s'])+/g).slice(1);
  return words.map((word) => word.replace(/'([^']*)'|"(')"/g, '$1$2'));
}

/** Returns what the command's prompt asks for. */
export function chooseAnswer(argv: string[]): string {
  if (argv[0] === 'repair') return 'yes';
  return argv.includes('--cluster-id') ? argv[argv.indexOf('--cluster-id') + 1] : argv[0];
}

// Lists each command's arguments and flags, as its help shows them.
import { providers } from '../../../../providers/index.ts';
import { runCommand } from '../../../support/in-process.ts';

const readHelp = async (...words: string[]) => (await runCommand([...words, '--help'], { providers })).stdout;

function listFlags(help: string) {
  return help.split(/\n(?= {2}\S)/).flatMap((entry) => {
    const [, short, long, value] = /^ {2}(?:(-\w), )?(--[\w-]+)( <)?/.exec(entry) ?? [];
    if (!long) return [];
    const text = entry.replace(/\s+/g, ' ');
    const choices = /choices: ((?:"\w+",? ?)+)/.exec(text)?.[1].match(/\w+/g) ?? [];
    const preset = /default: "(\w+)"/.exec(text)?.[1];
    return [
      `${long} ${value ? 'takes a value' : 'takes no value'}`,
      ...choices.map((choice) => `${long} = ${choice}`),
      ...(preset ? [`${long} defaults to ${preset}`] : []),
      ...(short ? [`${long} is also ${short}`] : []),
    ];
  });
}

function listArguments(help: string) {
  const words = /\[options\](.*)/.exec(help)[1].match(/[<[]/g) ?? [];
  return words.map((bracket, index) => `argument ${index + 1} is ${bracket === '<' ? 'required' : 'optional'}`);
}

export async function listCommands() {
  const overview = await readHelp();
  const facts = listFlags(overview).map((flag) => `cloudreap ${flag}`);
  for (const name of overview.match(/(?<=^ {2})\w+(?= \[options\])/gm)) {
    const help = await readHelp(name);
    facts.push(name, ...[...listArguments(help), ...listFlags(help)].map((fact) => `${name} ${fact}`));
  }
  return facts;
}

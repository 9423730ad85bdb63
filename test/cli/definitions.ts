// Reads the commands' definitions, which also hold the flags that a command accepts and its help leaves out.
import type { Command, Option } from 'commander';
import { providers } from '../../providers/index.ts';
import { demos } from '../../simulators/index.ts';
import type { Io } from '../../src/cli/io.ts';
import { defineProgram } from '../../src/cli/program.ts';

export function loadProgram(): Command {
  return defineProgram({ env: {}, stdout: {}, providers, demos } as Io);
}

function listFlagFacts({ long, short, required, argChoices = [], defaultValue }: Option): string[] {
  return [
    `${long} ${required ? 'takes a value' : 'takes no value'}`,
    ...argChoices.map((choice) => `${long} = ${choice}`),
    ...(defaultValue === undefined ? [] : [`${long} defaults to ${defaultValue}`]),
    ...(short ? [`${long} is also ${short}`] : []),
  ];
}

/** Lists what each command accepts, in the words of test/fixtures/0.2.0/surface/commands.txt. */
export function listCommands(): string[] {
  const program = loadProgram();
  return [program, ...program.commands].flatMap((command) => {
    const options = new Set([...command.options, ...command.createHelp().visibleOptions(command)]);
    const operands = command.registeredArguments.map(
      ({ required }, index) => `argument ${index + 1} is ${required ? 'required' : 'optional'}`,
    );
    const facts = [...operands, ...[...options].flatMap(listFlagFacts)];
    return [command.name(), ...facts.map((fact) => `${command.name()} ${fact}`)];
  });
}

// Generates docs/reference/commands.md from the commands' definitions. Run it with `-u` to update the page.
import type { Argument, Command, Option } from 'commander';
import { expect, it } from 'vitest';
import { providers } from '../../providers/index.ts';
import { type CommandSpec, formatProviderHeading, HEADINGS } from '../../src/cli/command.ts';
import { COMMAND_GROUPS } from '../../src/cli/commands/index.ts';
import { describeInput, EXIT_CODES } from '../../src/cli/help.ts';
import { toSentence } from '../../src/core/words.ts';
import { loadProgram } from '../cli/definitions.ts';

const INTRODUCTION = `<!-- Generated from the code. To update it, run: npx vitest run --project unit test/docs/commands.test.ts -u -->

# Command reference

Use this page to look up a command, an argument, a flag or an exit code. You can get the same text in a terminal:

\`\`\`sh
cloudreap --help                            # the commands
cloudreap destroy --help                    # the usual flags, with those of the provider that you use
cloudreap destroy --help --provider azure   # the same for another provider
cloudreap destroy --help-all                # all the flags of a command
cloudreap --version
\`\`\`

Write a duration as \`90s\`, \`30m\`, \`1h30m\`, \`7d\` or \`2w\`. Results go to stdout. Progress, questions and logs go to stderr.`;

const CLUSTER_IDS = `## Cluster ids as arguments

\`destroy\`, \`prune\` and \`repair\` accept a cluster id as an argument. These two commands do the same:

\`\`\`sh
cloudreap destroy ci-a-x7k2p --dry-run
cloudreap destroy --cluster-id ci-a-x7k2p --dry-run
\`\`\`

A stray word on the command line would also become an argument. So these commands change nothing and exit with 2 if an argument:

- is a path, or the name of a file or folder in the current folder, as when the shell has expanded \`ci-*\`;
- is combined with \`--cluster-id\`, \`--select\` or \`--tag\`;
- differs from the id in the metadata.json that \`--dir\` or \`--metadata\` names;
- looks like the value of a flag, such as \`false\` or \`no\`;
- is \`bootstrap\` or \`cluster\`, which are subcommands of openshift-install. Only \`destroy cluster\` with no other argument is accepted, and
  it reads metadata.json as openshift-install does.

If a cluster really has such an id, give it with \`--cluster-id\`. Use that flag in scripts for \`prune\` and \`repair\` too: with an unset
variable, \`prune $ID\` prunes every cluster, while \`prune --cluster-id $ID\` is refused.`;

const CONTEXTS = `## Kubeconfigs and contexts

This command asks a workload cluster and its management cluster, which are both in \`~/.kube/config\`:

\`\`\`sh
cloudreap prune team1-demo --context workload --context management --dry-run
\`\`\`

| Flags | What cloudreap asks |
| --- | --- |
| Neither flag | It does not read \`KUBECONFIG\` or \`~/.kube/config\`. |
| \`--kubeconfig A\` | The current context of A. |
| \`--context X\` | The context X in the files that \`KUBECONFIG\` lists, or else in \`~/.kube/config\`. |
| \`--kubeconfig A --context X --context Y\` | The contexts X and Y of A. With one \`--kubeconfig\`, the order of the flags does not matter. |
| \`--kubeconfig A --context X --kubeconfig B\` | The context X of A, and the current context of B. With several files, each \`--context\` belongs to the \`--kubeconfig\` before it. |

A saved plan records the files and the contexts, including a file's current context. \`apply\` uses those, even after
\`kubectl config use-context\`. If you give \`apply\` either flag, it replaces all of them. For a plan that was made with \`--context\`,
\`apply\` refuses \`--kubeconfig\` without \`--context\`.`;

const program = loadProgram();
const findCommand = ({ name }: CommandSpec<never>) => program.commands.find((command) => command.name() === name);
const groups = Object.entries(COMMAND_GROUPS).map(([heading, all]) => ({
  heading,
  specs: all.filter(({ hidden }) => !hidden),
}));
const specs = groups.flatMap((group) => group.specs);
const listOptions = (command: Command): Option[] => command.createHelp().visibleOptions(command);

/** The flags under these headings are the same for every command, so the page lists them once. */
const SHARED_HEADINGS: string[] = [HEADINGS.requests, HEADINGS.logs, ...providers.map(formatProviderHeading)];

function renderTable(head: string[], rows: string[][]): string {
  const renderRow = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(renderRow).join('\n');
}

/** Writes flags as code, and escapes what Markdown would take for emphasis or HTML. */
function toMarkdown(text: string): string {
  return text.replace(/[*<]/g, '\\$&').replace(/--[a-z][a-z-]*/g, '`$&`');
}

const describe = (input: Option | Argument) => toMarkdown(toSentence(describeInput(input)));
const toFlagRow = (option: Option) => [`\`${option.flags}\``, describe(option)];
const toLink = ({ name }: CommandSpec<never>) => `[\`${name}\`](#${name})`;

function renderCommand(spec: CommandSpec<never>): string[] {
  const command = findCommand(spec);
  const own = listOptions(command).filter(({ helpGroupHeading }) => !SHARED_HEADINGS.includes(helpGroupHeading));
  const headings = [...new Set(own.map(({ helpGroupHeading }) => helpGroupHeading))];
  const operands = command.registeredArguments.map((argument) => [`\`${argument.name()}\``, describe(argument)]);
  const shared = spec.connects
    ? "the [provider's flags](#provider-flags), the [request limits](#request-limits) and "
    : '';
  return [
    `## ${spec.name}`,
    toMarkdown(command.description()),
    ['```sh', ...spec.examples, '```'].join('\n'),
    `Usage: \`cloudreap ${spec.name} ${command.usage()}\``,
    ...(operands.length ? [renderTable(['Argument', 'Description'], operands)] : []),
    ...headings.map((heading) =>
      renderTable(
        [(heading ?? 'Flag').replace(/:$/, ''), 'Description'],
        own.filter(({ helpGroupHeading }) => helpGroupHeading === heading).map(toFlagRow),
      ),
    ),
    `It also accepts ${shared}the flags for [logs and help](#logs-and-help).`,
  ];
}

/** Returns each flag under the heading once, with the commands whose help shows it. */
function listSharedFlags(heading: string): { option: Option; users: CommandSpec<never>[] }[] {
  const found = new Map<string, { option: Option; users: CommandSpec<never>[] }>();
  for (const spec of specs) {
    for (const option of listOptions(findCommand(spec)).filter((one) => one.helpGroupHeading === heading))
      found.set(option.flags, { option, users: [...(found.get(option.flags)?.users ?? []), spec] });
  }
  return [...found.values()];
}

function renderProviderFlags(heading: string): string {
  const connecting = specs.filter(({ connects }) => connects);
  const rows = listSharedFlags(heading).map(({ option, users }) => [
    ...toFlagRow(option),
    users.length === connecting.length ? 'All' : users.map(({ name }) => `\`${name}\``).join(', '),
  ]);
  return renderTable(['Flag', 'Description', 'Commands'], rows);
}

function renderSharedFlags(heading: string): string {
  return renderTable(
    ['Flag', 'Description'],
    listSharedFlags(heading).map(({ option }) => toFlagRow(option)),
  );
}

function renderPage(): string {
  const overview = groups.flatMap((group) =>
    group.specs.map((spec, index) => [
      index ? '' : group.heading,
      toLink(spec),
      toMarkdown(toSentence(spec.description)),
    ]),
  );
  const exitCodes = Object.entries(EXIT_CODES).map(([code, meaning]) => [code, toMarkdown(meaning)]);
  const blocks = [
    INTRODUCTION,
    renderTable(['Purpose', 'Command', 'Description'], overview),
    '## Exit codes',
    renderTable(['Code', 'Meaning'], exitCodes),
    'If both apply, 1 is returned instead of 3 or 4. A dry run exits with the code that the real run is expected to have.',
    ...specs.flatMap(renderCommand),
    CLUSTER_IDS,
    CONTEXTS,
    '## Provider flags',
    'These flags say how to reach one provider. The last column lists the commands whose help shows the flag, and "All" means every command that connects to a cloud.',
    ...providers.flatMap((provider) => [`### ${provider.name}`, renderProviderFlags(formatProviderHeading(provider))]),
    '## Request limits',
    renderSharedFlags(HEADINGS.requests),
    '## Logs and help',
    renderSharedFlags(HEADINGS.logs),
  ];
  return `${blocks.join('\n\n')}\n`;
}

it('the command reference follows the definitions', async () => {
  await expect(renderPage()).toMatchFileSnapshot('../../docs/reference/commands.md');
});

// The entry point of action.yml. GitHub only downloads an action's repository, so this builds cloudreap on first use.
// It then runs it in this process, which is the one that gets the signal when a job is cancelled.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync } from 'node:fs';

// The runner obeys commands such as ##[error] anywhere in a step's log, and the names of cloud resources are printed
// there. This turns them off until the step ends.
process.stdout.write(`::stop-commands::${randomUUID()}\n`);

const { GITHUB_OUTPUT: outputs } = process.env;
if (outputs) process.on('exit', (code) => appendFileSync(outputs, `exit-code=${code}\n`));

const main = new URL('../dist/src/main.js', import.meta.url);
if (!existsSync(main)) await import('./build.mjs');
const { buildActionArguments } = await import('../dist/src/cli/github-action.js');

try {
  process.argv.splice(2, Infinity, ...buildActionArguments(process.env));
} catch (error) {
  process.stderr.write(`cloudreap: ${error.message}\n`);
  process.exitCode = 2;
}
if (!process.exitCode) await import(main.href);

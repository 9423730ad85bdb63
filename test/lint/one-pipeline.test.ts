// Every change to a cloud goes through runOperation, and the layers below the reports know no flag.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';

const SOURCE = fileURLToPath(new URL('../../src', import.meta.url));
const files = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));

function listFilesWith(pattern: RegExp) {
  const readCode = (file: string) =>
    readFileSync(join(SOURCE, file), 'utf8').replace(/\/\*.*?\*\/|^\s*\/\/[^\n]*/gms, '');
  return files.filter((file) => pattern.test(readCode(file))).sort();
}

const listImporters = (name: string) =>
  listFilesWith(new RegExp(`import \\{[^}]*(?<!type )\\b${name}\\b[^}]*\\} from`));

it.each([
  ['Rounds', 'engine/run.ts'],
  ['execute', 'engine/execute/rounds.ts'],
  ['runStep', 'engine/execute/execute.ts'],
  ['sendDelete', 'engine/execute/step-runner.ts'],
])('%s is called only by %s', (name, importer) => {
  expect(listImporters(name)).toEqual([importer]);
});

it("only the executor calls a provider's writes, apart from the checks for provider authors", () => {
  const writes = /\.(remove|stamp|erase|createTagHolder|noteTeardown)(\?\.)?\(|(labeller|mark)\??\.write\(/;
  expect(listFilesWith(writes)).toEqual([
    'conformance/removal.ts',
    'engine/execute/send-delete.ts',
    'engine/execute/step-runner.ts',
  ]);
});

// A caller that chooses clusters by itself has to use destroyDue or a selector, and must not be added here.
it('only the callers in which a person names the cluster may destroy it without a verdict of the guards', () => {
  expect(listFilesWith(/import \{[^}]*\bdestroy\b[^}]*\} from '[^']*destroy\/operation/)).toEqual([
    'cli/commands/deprovision/run.ts',
    'cli/commands/destroy/run.ts',
    'conformance/rig.ts',
    'library/connection.ts',
    'operations/savable.ts',
  ]);
});

it('the core, the engine and the operations spell no flag', () => {
  const withFlags = listFilesWith(/['"` (]--(?!this\.)[a-z]+/);
  expect(withFlags).toContain('report/phrases.ts');
  // The descriptions in a schema are for the readers of the files in schemas/.
  const schemas = ['core/reports/fields.ts', 'core/reports/model.ts', 'operations/saved-fields.ts'];
  expect(withFlags.filter((file) => /^(core|engine|operations)\//.test(file))).toEqual(schemas);
});

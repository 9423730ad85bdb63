// A teardown without the guards' verdict is only for a cluster that a person has named.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';

const SOURCE = fileURLToPath(new URL('../../src', import.meta.url));
const files = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));

function listImporters(name: string) {
  const imports = new RegExp(`import \\{[^}]*(?<!type )\\b${name}\\b[^}]*\\} from`);
  return files.filter((file) => imports.test(readFileSync(join(SOURCE, file), 'utf8'))).sort();
}

// A command that chooses clusters by itself must call destroyChosenCluster, and not be added here.
it.each([
  [
    'destroyCluster',
    ['cli/commands/destroy/teardown.ts', 'conformance/rig.ts', 'connection.ts', 'engine/batch/destroy.ts'],
  ],
  ['destroyOrPlan', ['cli/commands/deprovision/run.ts', 'cli/commands/destroy/run.ts']],
  ['Rounds', ['engine/destroy.ts', 'engine/prune/prune.ts']],
  ['execute', ['engine/execute/rounds.ts', 'engine/repair.ts']],
])('%s is used only by the callers that may do without the guards', (name, importers) => {
  expect(listImporters(name)).toEqual(importers);
});

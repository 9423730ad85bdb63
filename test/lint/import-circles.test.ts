// The linter's `import/no-cycle` does not follow `import()`, which is how commands and providers are loaded.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const PUBLIC_ENTRIES = { cloudreap: 'src/index.ts', 'cloudreap/plugin': 'src/plugin/index.ts' };

/** Each file's text, by its path from the repository's root. */
type Sources = Record<string, string>;

function readSources(...folders: string[]): Sources {
  const files = folders.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('.ts'))
      .map((file) => posix.join(folder, file)),
  );
  return Object.fromEntries(files.map((file) => [file, readFileSync(join(ROOT, file), 'utf8')]));
}

function listImports(file: string, text: string): string[] {
  const code = text.replace(/^\s*(\/\*[\s\S]*?\*\/|\/\/.*)/gm, '');
  return [...code.matchAll(/\b(?:from |import |import\(\s*)'([^']+)'/g)].flatMap(([, specifier]) =>
    specifier.startsWith('.') ? posix.join(posix.dirname(file), specifier) : (PUBLIC_ENTRIES[specifier] ?? []),
  );
}

/** Gives one circle for each import that leads back to a file which is still being followed. */
function findCircles(sources: Sources): string[] {
  const circles = new Set<string>();
  const finished = new Set<string>();

  function follow(file: string, trail: string[]) {
    if (finished.has(file) || !(file in sources)) return;
    if (trail.includes(file)) {
      circles.add([...trail.slice(trail.indexOf(file)), file].join(' -> '));
      return;
    }
    for (const imported of listImports(file, sources[file])) follow(imported, [...trail, file]);
    finished.add(file);
  }

  for (const file of Object.keys(sources)) follow(file, []);
  return [...circles];
}

it('no file in src/, providers/ or simulators/ imports itself through others', () => {
  expect(findCircles(readSources('src', 'providers', 'simulators'))).toEqual([]);
});

// A check that finds nothing passes too, so each form of import is planted once.
it.each([
  "import { b } from './b.ts';",
  "import type {\n  B,\n} from '../src/b.ts';",
  "export type * from './b.ts';",
  "import './b.ts';",
  "const load = () => import('./b.ts');",
  "type B = import('./b.ts').B;",
])('a circle through %j is found', (line) => {
  const sources = { 'src/index.ts': line, 'src/b.ts': "import type { A } from 'cloudreap';" };
  expect(findCircles(sources)).toEqual(['src/index.ts -> src/b.ts -> src/index.ts']);
});

it('two ways to the same file are no circle, and neither is an import in a comment', () => {
  const sources = {
    'src/a.ts': "import './b.ts';\nimport './c.ts';",
    'src/b.ts': "import './c.ts';",
    'src/c.ts': "// import './a.ts';\n/**\n * import './b.ts';\n */",
  };
  expect(findCircles(sources)).toEqual([]);
});

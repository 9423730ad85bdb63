// Writes test/fixtures/0.2.0/surface. It has to run on that release's build, as the README there shows.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listCommands } from '../../../cli/definitions.ts';
import { listDocumentedTypes, listValues } from './exports.ts';
import { listMetrics, listRoutes } from './monitoring.ts';
import { listSchemas } from './schemas.ts';

const OUT = join(process.argv[2], 'surface');
const PARTS = {
  commands: listCommands,
  schemas: listSchemas,
  values: listValues,
  types: listDocumentedTypes,
  routes: listRoutes,
  metrics: listMetrics,
};

mkdirSync(OUT, { recursive: true });
for (const [name, list] of Object.entries(PARTS)) {
  const facts = [...new Set(await list())].sort();
  writeFileSync(join(OUT, `${name}.txt`), `${facts.join('\n')}\n`);
}

// Prints each figure beside its limit, and exits 1 if one does not hold. `npm run bench -- NAME...` runs some parts.
import { availableParallelism, cpus, loadavg } from 'node:os';
import { controller } from './controller.ts';
import { history } from './history.ts';
import { labParts } from './lab.ts';
import { amount, type Figure, holds, type Part } from './part.ts';
import { projects } from './projects.ts';
import { pruning } from './prune.ts';
import { labPurge } from './purge.ts';
import { sharing } from './sharing.ts';
import { size } from './size.ts';
import { start } from './start.ts';
import { table } from './table/table.ts';
import { teardown } from './teardown.ts';
import { throttling } from './throttling.ts';
import { vsphere } from './vsphere.ts';

const PARTS: Part[] = [
  start,
  teardown,
  throttling,
  sharing,
  projects,
  table,
  size,
  pruning,
  history,
  controller,
  vsphere,
  ...labParts,
  labPurge,
];

function line(figure: Figure): string {
  const { name, value, unit, must, limit, basis } = figure;
  const bound = `${must} ${amount(limit, unit)}${basis ? ` (${basis})` : ''}`;
  return `  ${holds(figure) ? 'holds' : 'FAILS'}  ${name.padEnd(58)} ${amount(value, unit).padStart(10)}  ${bound}`;
}

async function run(parts: readonly Part[], maySkip: boolean): Promise<number> {
  const tally = { held: 0, failed: 0, skipped: [] as string[] };
  console.log(`Node ${process.version}, ${availableParallelism()} x ${cpus()[0]?.model}, load ${amount(loadavg()[0])}`);
  for (const part of parts) {
    console.log(`\n${part.name}: ${part.about}`);
    try {
      const lack = await part.lacks?.();
      if (lack && !maySkip) throw new Error(lack);
      if (lack) {
        console.log(`  skipped: ${lack}`);
        tally.skipped.push(part.name);
        continue;
      }
      for await (const figure of part.measure()) {
        console.log(line(figure));
        tally[holds(figure) ? 'held' : 'failed']++;
      }
    } catch (error) {
      console.log(`  FAILS  ${error instanceof Error ? error.message : String(error)}`);
      tally.failed++;
    }
  }
  const skipped = tally.skipped.length ? `; skipped ${tally.skipped.join(', ')}` : '';
  console.log(`\n${tally.held} hold, ${tally.failed} fail${skipped}`);
  return tally.failed ? 1 : 0;
}

const names = process.argv.slice(2);
const unknown = names.filter((name) => !PARTS.some((part) => part.name === name));
if (unknown.length) {
  console.error(`there is no part ${unknown.join(' or ')}; choose from ${PARTS.map(({ name }) => name).join(', ')}`);
  process.exitCode = 2;
} else {
  process.exitCode = await run(names.length ? PARTS.filter(({ name }) => names.includes(name)) : PARTS, !names.length);
}

import { messageOf } from '../../src/plugin/index.ts';
import { amount, compareSizes, type Figure, type Part } from '../part.ts';
import { CLOUDS } from './clouds.ts';
import { type Row, ROWS } from './rows.ts';
import { type Shape, SHAPES } from './shapes.ts';
import { onStage } from './stage.ts';

const SIZE = Number(process.env.BENCH_SIZE ?? 1000);
/** Only the rows whose full names match are run. */
const FILTER = new RegExp(process.env.BENCH_ROWS ?? '');

/** Measures the rows on one cloud of each size. */
async function measureRows(cloud: string, shape: Shape, rows: Row[]): Promise<Figure[]> {
  const measureAt = (size: number) =>
    onStage(cloud, shape, size, async (stage) => {
      const costs = [];
      for (const row of rows) {
        const { stdout, ...cost } = await row.measure(stage);
        costs.push({ ...cost, stdoutLength: stdout.length });
      }
      return costs;
    });
  const names = rows.map((row) => formatName(cloud, shape, row));
  try {
    const [small, large] = [await measureAt(SIZE), await measureAt(10 * SIZE)];
    return names.map((name, index) => compareSizes(name, small[index], large[index]));
  } catch (error) {
    // One broken row must not hide the rest of the table.
    return [{ name: `${names.join('; ')}: failed runs`, value: 1, must: 'at most', limit: 0, basis: messageOf(error) }];
  }
}

function formatName(cloud: string, shape: Shape, row: Row): string {
  return `${cloud}, ${shape}: ${row.name}`;
}

export const table: Part = {
  name: 'table',
  about: `the built program on simulated clouds of about ${amount(SIZE)} and ${amount(10 * SIZE)} resources`,
  async *measure() {
    for (const cloud of Object.keys(CLOUDS)) {
      for (const shape of Object.keys(SHAPES) as Shape[]) {
        const rows = ROWS.filter((row) => (row.shape ?? shape) === shape && FILTER.test(formatName(cloud, shape, row)));
        const reads = rows.filter(({ onlyReads }) => onlyReads);
        const groups = [reads, ...rows.filter(({ onlyReads }) => !onlyReads).map((row) => [row])];
        for (const group of groups) if (group.length) yield* await measureRows(cloud, shape, group);
      }
    }
  },
};

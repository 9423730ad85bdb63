import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { formatJournalLine } from '../src/journal/append.ts';
import { amount, compareSizes, type Part } from './part.ts';
import { inScratchDir, runProgram, type Usage } from './program.ts';

const LINES = 1_000_000;
const RUN = 50;
/** The larger journal is five times this size, so a run that kept it in memory would fail. */
const SMALL_HEAP = { nodeFlags: ['--max-old-space-size=64'] };
const target = { provider: 'openstack', name: 'ci', id: 'project/RegionOne', label: 'OpenStack project ci' };

/** One run in ten was killed with a delete in flight, and so never ends. */
function* lines(count: number): Iterable<string> {
  for (let run = 0; run < count / RUN; run++) {
    const origin = { target, cluster: `ci-${run}-x7k2p`, command: 'sweep', rule: 'ttl', run: `${run}` };
    const ids = Array.from({ length: (RUN - 2) / 2 }, (_, index) => `${run}-${index}`);
    const facts = { kind: 'port', verdict: 'marked', evidence: [`tag openshiftClusterID=${origin.cluster}`] };
    const lineFor = (event: 'deleting' | 'deleted', id: string): string =>
      formatJournalLine({ event, ...origin, key: `port/${id}`, id, name: id, ...facts });
    yield [
      formatJournalLine({ event: 'teardown-started', ...origin, planned: ids.map((id) => `port/${id}`) }),
      ...ids.flatMap((id) => [lineFor('deleting', id), lineFor('deleted', id)]),
      run % 10 ? formatJournalLine({ event: 'teardown-ended', ...origin }) : lineFor('deleting', `${run}-last`),
    ].join('');
  }
}

export const history: Part = {
  name: 'history',
  about: 'every removal of a long journal, written to a file, with a heap of 64 MB',
  async *measure() {
    const usages = await inScratchDir(async (dir) => {
      const found: Record<string, Usage[]> = { text: [], json: [], csv: [] };
      for (const count of [LINES / 10, LINES]) {
        const journal = join(dir, 'journal.jsonl');
        await pipeline(lines(count), createWriteStream(journal));
        for (const format of Object.keys(found))
          found[format].push(
            await runProgram(
              ['history', '--journal', journal, '--format', format, '--out', join(dir, 'out')],
              {},
              SMALL_HEAP,
            ),
          );
      }
      return found;
    });
    for (const [format, [small, large]] of Object.entries(usages))
      yield compareSizes(`${amount(LINES / 10)} and ${amount(LINES)} lines: history --format ${format}`, small, large);
  },
};

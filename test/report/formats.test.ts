import { describe, expect, it } from 'vitest';
import { buildGraph } from '../../src/report/html/graph-model.ts';
import { formatScanned } from '../../src/report/wording.ts';
import { DEAD, json, put, tenant, text } from '../cli/commands/scenes.ts';
import { MemoryCloud, thing, uses } from '../support/memory-cloud.ts';
import { CLUSTER, hostileCloud, NAMES } from './hostile.ts';

const FORMATS = ['text', 'json', 'csv', 'markdown', 'html'];
const COMMANDS = [[['audit']], [['destroy', '--cluster-id', CLUSTER, '--dry-run']]];
/** Every control character but the line feed, and the mark that reverses text. */
const RAW_CONTROL = /(?!\n)[\p{Cc}\u202e]/u;

const print = async (argv: string[], format: string) =>
  (await text(hostileCloud(), [...argv, '--format', format])).stdout;

function cellsOf(line: string) {
  return [...`${line},`.matchAll(/("(?:[^"]|"")*"|[^,]*),/g)].map(([, cell]) =>
    cell.startsWith('"') ? cell.slice(1, -1).replaceAll('""', '"') : cell,
  );
}

describe.each(COMMANDS)('hostile names in %j', (argv) => {
  it.each(FORMATS)('cannot drive a terminal in %s, and other scripts survive', async (format) => {
    const output = await print(argv, format);
    expect(output).not.toMatch(RAW_CONTROL);
    expect(output).toContain('\\u001b');
    expect(output).toContain(NAMES.at(-1));
  });

  it('come back unchanged from JSON', async () => {
    const report = await json(hostileCloud(), argv);
    expect((report.unowned ?? report.resources).map(({ name }) => name)).toEqual(NAMES);
  });

  it('start no formula in CSV, whichever separator the spreadsheet takes', async () => {
    const output = await print(argv, 'csv');
    const [head, ...rows] = output.slice(1).trimEnd().split('\n').map(cellsOf);
    expect([output[0], head[0]]).toEqual(['\ufeff', 'record']);
    expect(rows.filter((cells) => cells.length !== head.length)).toEqual([]);
    const pieces = rows.flat().flatMap((cell) => cell.split(';'));
    expect(pieces.filter((piece) => /^\s*[=+\-@]/.test(piece))).toEqual([]);
    expect(rows.map((cells) => cells[head.indexOf('name')])).toContain("'=cmd|x");
  });

  it('make no markup in Markdown', async () => {
    const prose = (await print(argv, 'markdown')).replace(/^```sh\n.*\n```$/gm, '');
    const unescaped = prose.replace(/\\./g, '').replace(/`@[\w-]+`/g, '');
    expect(unescaped).not.toMatch(/[<>[\]`@]|\*bold|:\/\//);
    for (const table of unescaped.split('\n\n').filter((block) => block.startsWith('|'))) {
      expect(
        new Set(
          table
            .trim()
            .split('\n')
            .map((line) => line.split('|').length),
        ).size,
      ).toBe(1);
    }
    expect(prose).toContain('a\\|b\\\\\\|c');
  });

  it('make no element in HTML', async () => {
    const page = await print(argv, 'html');
    expect([page.match(/<script/g).length, page.match(/<\/script/g).length]).toEqual([2, 2]);
    expect(page).not.toContain('<img');
  });
});

it('explain and doctor print hostile names as text', async () => {
  for (const argv of [['explain', NAMES[6]], ['doctor']]) {
    for (const format of ['text', 'json']) {
      const output = await print(argv, format);
      expect([RAW_CONTROL.test(output), output.includes('\\u001b')]).toEqual([false, true]);
    }
  }
});

it.each(FORMATS)('a plan in %s names what blocks it and what it could not see', async (format) => {
  const cloud = put(tenant(), thing('server/debug', { links: uses('network/dead-net') }));
  cloud.unreadable.add('volume');
  const { code, stdout } = await text(cloud, ['destroy', '--cluster-id', DEAD, '--dry-run', '--format', format]);
  expect(code).toBe(1);
  for (const words of ['--include debug', 'HTTP 500', 'dead-api']) expect(stdout).toContain(words);
});

describe('the graph', () => {
  const graphFor = async (ports: number) => {
    const cloud = new MemoryCloud([
      thing('network/n', { of: DEAD }),
      thing('network/held', { of: DEAD }),
      thing('server/debug', { links: uses('network/held') }),
      thing('server/s', { of: DEAD, links: uses('network/n') }),
      // One port goes after the server and the rest before it, so the two kinds form a loop.
      thing('port/late', { of: DEAD, links: [{ relation: 'precedes', from: 'server/s', to: 'port/late' }] }),
      ...Array.from({ length: ports }, (_, n) =>
        thing(`port/${n}`, { of: DEAD, links: uses('server/s', 'network/n') }),
      ),
    ]);
    return buildGraph((await json(cloud, ['destroy', '--cluster-id', DEAD, '--dry-run'])).resources, new Set());
  };

  it('leads from left to right, marks the blocker, and drops what a longer path says', async () => {
    const { edges } = await graphFor(1);
    const label = ({ members, tone }) => `${members[0].id} (${tone})`;
    expect(edges.map(({ from, to }) => `${label(from)} > ${label(to)}`).sort()).toEqual([
      '0 (owned) > s (owned)',
      'debug (blocker) > held (blocked)',
      's (owned) > late (owned)',
      's (owned) > n (owned)',
    ]);
    expect(edges.filter(({ from, to }) => from.column >= to.column)).toEqual([]);
  });

  it('collapses by kind when large, with the blocker apart and no box on another', async () => {
    const { nodes, collapsed } = await graphFor(200);
    expect([collapsed, nodes.length, nodes.filter(({ tone }) => tone === 'blocker').length]).toEqual([true, 5, 1]);
    expect(new Set(nodes.map(({ column, row }) => `${column} ${row}`)).size).toBe(5);
  });
});

it('counts the listings of single parents, and names one that stands alone', () => {
  const scanned = ['disks', 'records of a/x.test', 'records of b/y.test', 'tags of vc.test'];
  expect(formatScanned(scanned)).toBe('disks, records (2 listings), tags of vc.test');
});

it('names a suspected resource, however much the cluster borrows', async () => {
  const networks = Array.from({ length: 50 }, (_, n) => `network/a${n}`);
  const port = thing('port/wide', { of: DEAD, links: networks.flatMap((key) => uses(key)) });
  const cloud = put(tenant(), port, ...networks.map((key) => thing(key)));
  const { stdout } = await text(cloud, ['destroy', '--cluster-id', DEAD, '--dry-run']);
  expect(stdout).toMatch(/belong to the cluster \(1\):\n.*\n +volume +dead-x7k2p-backup/);
});

// What a built release offers to programs, one fact a line. `tsx surface.ts DIR` prints it for a checkout in DIR.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const PLUGIN = fileURLToPath(new URL('../fixtures/0.1.0/plugin', import.meta.url));
const mainOf = (root: string) => join(root, 'dist/src/main.js');
const node = (cwd: string, ...args: string[]) =>
  execFileSync(process.execPath, args, { cwd, env: {}, encoding: 'utf8', stdio: 'pipe' });

function commands(root: string) {
  const help = (...words: string[]) => node(root, mainOf(root), ...words, '--help');
  const flagsIn = (text: string) =>
    text.split(/\n(?= {2}\S)/).flatMap((entry) => {
      const [, short, long, value] = /^ {2}(?:(-\w), )?(--[\w-]+)( <)?/.exec(entry) ?? [];
      if (!long) return [];
      const words = entry.replace(/\s+/g, ' ');
      const choices = /choices: ((?:"\w+",? ?)+)/.exec(words)?.[1].match(/\w+/g) ?? [];
      const forms = [value ? 'VALUE' : 'alone', ...choices, ...(words.match(/default: "\w+"/) ?? [])];
      return [...forms.map((form) => `${long} ${form}`), ...(short ? [short] : [])];
    });
  const names = help().match(/(?<=^ {2})\w+(?= \[options\])/gm);
  return [[], ...names.map((name) => [name])].flatMap((words) =>
    flagsIn(help(...words)).map((flag) => ['cloudreap', ...words, flag].join(' ')),
  );
}

function exported(root: string) {
  return ['cloudreap', 'cloudreap/plugin'].flatMap((specifier) => {
    const script = `for (const [name, value] of Object.entries(await import('${specifier}')))
      console.log('export ${specifier}', name, typeof value === 'string' ? value : typeof value)`;
    return node(root, '--input-type=module', '-e', script).trim().split('\n');
  });
}

/** Each key with its type and values. A script counts on what an output always has; an input may come to need less. */
function fields(schema, path: string, isOutput: boolean): string[] {
  const { properties = {}, required = [], items, additionalProperties: rest } = schema;
  return [
    ...[schema.type ?? []].flat().map((type) => `${path} ${type}`),
    ...(schema.enum ?? ('const' in schema ? [schema.const] : [])).map((value) => `${path} = ${value}`),
    ...(isOutput ? required.map((key) => `${path}.${key} always`) : []),
    ...(schema.anyOf ?? schema.oneOf ?? []).flatMap((choice) => fields(choice, path, isOutput)),
    ...Object.entries(properties).flatMap(([key, inner]) => fields(inner, `${path}.${key}`, isOutput)),
    ...(items ? fields(items, `${path}[]`, isOutput) : []),
    ...(rest ? fields(rest, `${path}.*`, isOutput) : []),
  ];
}

function schemas(root: string) {
  return readdirSync(join(root, 'schemas')).flatMap((file) => {
    const name = file.replace('.schema.json', '');
    return fields(JSON.parse(readFileSync(join(root, 'schemas', file), 'utf8')), `json ${name}`, name !== 'config');
  });
}

/** Runs a daemon with the first release's example plugin for one pass, and then a destroy. */
async function served(root: string) {
  const dir = mkdtempSync(join(tmpdir(), 'cloudreap-surface-'));
  cpSync(PLUGIN, dir, { recursive: true });
  mkdirSync(join(dir, 'node_modules'));
  symlinkSync(root, join(dir, 'node_modules/cloudreap'));
  const children = [spawn(process.execPath, ['server.mjs', '0'], { cwd: dir })];
  try {
    const cloud = String(await once(children[0].stdout, 'data')).trim();
    // A cluster with no machine has leaks to count.
    await fetch(`${cloud}/machines/m1`, { method: 'DELETE' });
    const targets = [{ name: 'toy', provider: 'toy', url: cloud, sweep: { select: ['*'] } }];
    const config = { providers: ['./provider.mjs'], targets, state: { dir: 'state' }, schedule: '* * * * * *' };
    writeFileSync(join(dir, 'c.json'), JSON.stringify(config));
    const daemon = spawn(process.execPath, [mainOf(root), 'daemon', '--config', 'c.json', '--listen', '0'], {
      cwd: dir,
      env: {},
    });
    children.push(daemon);
    const log = [];
    createInterface(daemon.stderr).on('line', (line) => line.startsWith('{') && log.push(JSON.parse(line)));
    while (!log.some(({ msg, dryRun }) => msg === 'pass ended' && !dryRun) && daemon.exitCode === null) await sleep(50);
    const { url } = log.find(({ msg }) => msg === 'listening');
    const textAt = async (address: string) => (await fetch(address)).text();
    const routes = (await textAt(`${url}/none`)).match(/\/\S*/g).map(async (route) => {
      const { status, headers } = await fetch(url + route);
      return `route ${route} ${status} ${headers.get('content-type')}`;
    });
    const metrics = await textAt(`${url}/metrics`);
    const labels = [...metrics.matchAll(/^(\w+)\{(.*)\}/gm)].flatMap(([, name, pairs]) =>
      pairs.match(/\w+(?==")/g).map((label) => `metric ${name} label ${label}`),
    );
    const lines = [
      ...(await Promise.all(routes)),
      ...metrics.match(/(?<=^# TYPE ).*/gm).map((type) => `metric ${type}`),
      ...labels,
    ];
    const { outcome } = JSON.parse(
      node(
        dir,
        mainOf(root),
        'destroy',
        '--config',
        'c.json',
        '--cluster-id',
        'dead-x7k2p',
        '--yes',
        '--format',
        'json',
      ),
    );
    const left = JSON.parse(await textAt(`${cloud}/machines`)).map(({ id }) => id);
    return [...lines, `plugin ${outcome}, leaving ${left.join(' ')}`];
  } finally {
    await Promise.all(children.filter((child) => child.kill('SIGKILL')).map((child) => once(child, 'close')));
    rmSync(dir, { recursive: true, force: true });
  }
}

export async function surfaceOf(root: string) {
  return [...new Set([...commands(root), ...exported(root), ...schemas(root), ...(await served(root))])].sort();
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  console.log((await surfaceOf(resolve(process.argv[2]))).join('\n'));

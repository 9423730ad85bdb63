// Lists what the built package exports, as a program that imports it by name sees it.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const ENTRIES = ['cloudreap', 'cloudreap/plugin', 'cloudreap/conformance'];

export function listValues() {
  const script = `
    for (const entry of ${JSON.stringify(ENTRIES)}) {
      for (const [name, value] of Object.entries(await import(entry))) {
        console.log(entry, name, ['string', 'number'].includes(typeof value) ? '= ' + value : 'is ' + typeof value);
      }
    }`;
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', script], { env: {}, encoding: 'utf8' });
  const paths = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).exports);
  return [...output.trimEnd().split('\n'), ...paths.map((path) => `package.json exports ${path}`)];
}

/** Turns a fact such as `cloudreap/plugin Host.redact is optional` into a type that compiles only if it is true. */
function formatProbe(fact: string) {
  const [, entry, name, member, claim] = /^(\S+) ([^ .]+)(?:\.(\w+))?(?: (.*))?$/.exec(fact);
  const type = `import('${entry}').${name}`;
  if (claim === 'is optional') return `Check<{} extends Pick<${type}, '${member}'> ? true : false>`;
  if (claim) return `Check<'${claim.replace('= ', '')}' extends ${type} ? true : false>`;
  return member ? `Check<'${member}' extends Members<${type}> ? true : false>` : type;
}

/** Gives those of the facts about types that are true. Types cannot be listed, so the compiler is asked about each. */
export function filterTrueTypes(facts: string[]) {
  const dir = mkdtempSync(join(tmpdir(), 'cloudreap-types-'));
  try {
    mkdirSync(join(dir, 'node_modules'));
    symlinkSync(resolve('.'), join(dir, 'node_modules/cloudreap'));
    const lines = [
      ...facts.map((fact, index) => `export type Probe${index} = ${formatProbe(fact)};`),
      "export type Control = import('cloudreap').NoSuchType;",
      'type Check<Answer extends true> = Answer;',
      'type Members<Type> = Type extends unknown ? keyof Type : never;',
    ];
    writeFileSync(join(dir, 'probes.mts'), lines.join('\n'));
    const flags = '--ignoreConfig --noEmit --strict --skipLibCheck --pretty false --module nodenext --types node';
    const { stdout, stderr } = spawnSync('node_modules/.bin/tsc', [...flags.split(' '), join(dir, 'probes.mts')], {
      encoding: 'utf8',
    });
    const refused = new Set([...stdout.matchAll(/probes\.mts\((\d+),/g)].map(([, line]) => Number(line) - 1));
    if (!refused.has(facts.length)) throw new Error(`the compiler did not check the types: ${stdout}${stderr}`);
    return facts.filter((_fact, index) => !refused.has(index));
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** For the recorder: lists the types that docs/extending.md names, with their members and values. */
export function listDocumentedTypes() {
  const declarations = readdirSync('dist/src', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.d.ts'))
    .flatMap((file) => readFileSync(join('dist/src', file), 'utf8').split(/^(?=\w)/m));
  const findDeclarations = (name: string) =>
    declarations.filter((text) => new RegExp(`^(export )?(declare )?(interface|type|const) ${name}\\b`).test(text));

  /** A type takes members and values from those that it names, so they are candidates too. */
  function collectText(name: string, depth: number): string {
    const own = findDeclarations(name).join('');
    const named = depth ? new Set(own.match(/\b[A-Z]\w+/g)) : [];
    return own + [...named].map((other) => collectText(other, depth - 1)).join('');
  }

  const rows = readFileSync('docs/extending.md', 'utf8').matchAll(/^\| `(\S+)`, types \|(.*)/gm);
  const candidates = [...rows].flatMap(([, entry, names]) =>
    names.match(/\w+/g).flatMap((name) => {
      const type = name === 'Polling' ? 'Polling<any,any>' : name;
      const text = collectText(name, 2);
      const isUnion = /^export type \w+ = ('|\(typeof)/.test(text);
      const members = isUnion ? [] : [...new Set(text.match(/(?<=^ +(?:readonly )?)\w+(?=\??[:(<])/gm))];
      const values = isUnion ? [...new Set(text.match(/(?<=['"])[\w-]+(?=['"])/g))] : [];
      // A report may come to fill a field always. What a caller or a provider fills in has to stay optional.
      const isInput = !/Report$|Event$/.test(name);
      return [
        `${entry} ${type}`,
        ...(entry === 'cloudreap/plugin' ? [`cloudreap ${type}`] : []),
        ...members.map((member) => `${entry} ${type}.${member}`),
        ...(isInput ? members.map((member) => `${entry} ${type}.${member} is optional`) : []),
        ...values.map((value) => `${entry} ${type} = ${value}`),
      ];
    }),
  );
  return filterTrueTypes([...new Set(candidates)]);
}

// Renders docs/reference/config.md from the config's JSON Schema.
import { buildConfigJsonSchema, commonTarget } from '../../src/config/schema.ts';
import { toSentence } from '../../src/core/words.ts';
import type { ProviderEntry } from '../../src/plugin/index.ts';
import { formatFlag } from '../../src/report/phrases.ts';

interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: string[];
  pattern?: string;
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
}

const TYPE_NAMES = { string: 'text', integer: 'whole number', number: 'number', boolean: 'boolean' };

const INTRODUCTION = `<!-- Generated from src/config/schema.ts. To update it: npx vitest run --project unit test/config/shipped --update -->

# Config reference

Look up any key of the config file here. To write a first config from your current login, run \`cloudreap init\`.

This config deletes CI clusters after eight hours, except for those that run performance tests:

\`\`\`yaml
targets:
  - name: ci
    provider: openstack
    cloud: ci
    sweep:
      select: ["ci-*"]
      ttl: 8h
keep:
  - cluster: "ci-perf-*"
\`\`\`

The file is YAML or JSON, and paths in it are relative to the file. An unknown key or a bad value stops the command with
exit code 2. A keep rule or \`select\` pattern that matches nothing is only a warning.
[config.example.yaml](../../config.example.yaml) is a longer example, and editors can use
[the JSON Schema](../../schemas/config.schema.json).

## Value types

| Type | How to write it |
| --- | --- |
| duration | A number and a unit, such as \`90s\`, \`1h30m\` or \`7d\`. The units are \`ms\`, \`s\`, \`m\`, \`h\`, \`d\` and \`w\`. Only \`0\` needs no unit. |
| pattern | Text in which \`*\` matches any characters and \`?\` matches one. It must match the whole id or name. Put it in quotes. |
| secret | \`{ env: VARIABLE }\` or \`{ file: PATH }\`, never the secret itself. cloudreap reads it again each time it uses it. |
`;

export function renderConfigReference(providers: readonly ProviderEntry[]): string {
  const root = buildConfigJsonSchema(providers) as Required<Schema>;
  const targets = root.properties.targets.items?.anyOf ?? [];
  // The last variant is for a provider from a module, so it has only the keys that all targets share.
  const shared = { ...root.properties.targets, items: targets.at(-1) };
  const top = { ...root, properties: { ...root.properties, targets: shared } };
  const providerSections = providers.map(({ name }, index) => renderProvider(name, targets[index]));
  return [INTRODUCTION, ...renderSections('', top), ...providerSections].join('\n');
}

function renderSections(path: string, { properties = {}, required = [] }: Schema, description?: string): string[] {
  const keys = Object.entries(properties).map(([key, schema]) => ({
    key,
    schema,
    inner: findSection(schema),
    innerPath: path ? `${path}.${key}` : key,
  }));
  const rows = keys.map(({ key, schema, inner, innerPath }) => [
    inner ? `[\`${key}\`](#${innerPath.replaceAll('.', '').toLowerCase()})` : `\`${key}\``,
    describeType(schema),
    required.includes(key) ? 'required' : describeDefault(schema.default),
    readDescription(schema, innerPath),
  ]);
  const title = path ? `${path.includes('.') ? '###' : '##'} \`${path}\`` : '## Top-level keys';
  const table = renderTable(['Key', 'Type', 'Default', 'Description'], rows);
  return [
    `${[title, description, table].filter(Boolean).join('\n\n')}\n`,
    ...keys.flatMap(({ inner, innerPath, schema }) =>
      inner ? renderSections(innerPath, inner, schema.description?.split(/(?<=\.) /)[0]) : [],
    ),
  ];
}

function renderProvider(name: string, { properties = {} }: Schema): string {
  const rows = Object.entries(properties)
    .filter(([key]) => !Object.hasOwn(commonTarget.shape, key))
    .map(([key, schema]) => [
      `\`${key}\``,
      describeType(schema),
      `\`${formatFlag(key)}\``,
      toSentence(readDescription(schema, key)),
    ]);
  const table = renderTable(['Key', 'Type', 'Flag', 'Description'], rows);
  const text = `A target with \`provider: ${name}\` can also have these keys. A flag overrides its key.`;
  return `## Settings for \`${name}\`\n\n${text}\n\n${table}\n`;
}

function readDescription({ description }: Schema, path: string): string {
  if (!description) throw new Error(`the key ${path} has no description`);
  return description;
}

/** Returns the map of keys that a value may be, or may be a list of. */
function findSection(schema: Schema): Schema | undefined {
  if (schema.properties) return isSecret(schema) ? undefined : schema;
  return (schema.anyOf ?? (schema.items ? [schema.items] : [])).map(findSection).find(Boolean);
}

function isSecret({ properties = {} }: Schema): boolean {
  return Object.keys(properties).join() === 'env,file';
}

function describeType(schema: Schema): string {
  const { anyOf, items, type = '' } = schema;
  if (anyOf?.[0].pattern?.startsWith('^(0|')) return 'duration';
  if (anyOf) {
    const variants = anyOf.filter((variant) => variant.type !== 'null');
    return variants.map(describeType).join(' or ').replace('list of text or text', 'text, or a list');
  }
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(', ');
  if (items) return `list of ${describeType(items).replace(/\bmap\b/, 'maps')}`;
  if (type === 'object') return isSecret(schema) ? 'secret' : 'map';
  if (!Object.hasOwn(TYPE_NAMES, type)) throw new Error(`the reference cannot describe ${JSON.stringify(schema)}`);
  return TYPE_NAMES[type];
}

function describeDefault(value: unknown): string {
  if (Array.isArray(value)) return value.map(describeDefault).join(', ');
  if (value === undefined || typeof value === 'object') return '';
  return `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
}

function renderTable(head: string[], rows: string[][]): string {
  const renderRow = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(renderRow).join('\n');
}

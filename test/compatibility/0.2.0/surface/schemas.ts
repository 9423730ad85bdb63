// Lists each field of each JSON schema, with its types and values. config.schema.json gives the config's keys.
import { readdirSync, readFileSync } from 'node:fs';

function listFields(file: string) {
  const root = JSON.parse(readFileSync(`schemas/${file}`, 'utf8'));
  // A script counts on what an output always has. An input may come to require less.
  const isOutput = file !== 'config.schema.json';
  const resolve = (reference: string) =>
    reference
      .split('/')
      .slice(1)
      .reduce((schema, key) => schema[key], root);

  function visit(schema, path: string): string[] {
    if (schema.$ref) return visit(resolve(schema.$ref), path);
    const { properties = {}, required = [], items, additionalProperties, anyOf = [], oneOf = [], allOf = [] } = schema;
    const below = (key: string) => (path ? `${path}.${key}` : key);
    const values = schema.enum ?? ('const' in schema ? [schema.const] : []);
    return [
      ...(path ? [schema.type ?? []].flat().map((type) => `${path} is ${type}`) : []),
      ...values.map((value) => `${path} = ${value}`),
      ...(isOutput ? required.map((key) => `${below(key)} is always there`) : []),
      ...[...anyOf, ...oneOf, ...allOf].flatMap((choice) => visit(choice, path)),
      ...Object.entries(properties).flatMap(([key, inner]) => visit(inner, below(key))),
      ...(items ? visit(items, `${path}[]`) : []),
      ...(additionalProperties ? visit(additionalProperties, below('<key>')) : []),
    ];
  }

  return visit(root, '').map((fact) => `${file} ${fact}`);
}

export function listSchemas() {
  return readdirSync('schemas').flatMap(listFields);
}

import { checkJson } from './json.ts';
import { faultAt, MB, readText } from './text.ts';

export const LARGEST_DOCUMENT_BYTES = 4 * MB;

export type KeyPath = readonly PropertyKey[];

export interface Document {
  /** Scalars are the text that was written, so `012345` survives and `true` is `'true'`. Only null is null. */
  value: unknown;
  /** `FILE, line N` for the value at these keys or, if it is absent, for the nearest one above it. */
  where(keys: KeyPath): string;
}

const origins = new WeakMap<object, { name: string; lines: ReadonlyMap<string, number> }>();

/** YAML or JSON that a person or another tool wrote. */
export async function loadDocument(path: string): Promise<Document> {
  return parseDocument(await readText(path, LARGEST_DOCUMENT_BYTES), path);
}

export async function readDocument(path: string): Promise<unknown> {
  return (await loadDocument(path)).value;
}

export async function parseDocument(text: string, name: string): Promise<Document> {
  const fence = /^\s*```/.exec(text);
  if (fence) throw faultAt(name, text, fence[0].length, 'remove the Markdown code fence (```) around the text');
  const pasted = /^[ -]*(?:[\w-]+:)?\u00a0/m.exec(text);
  if (pasted) throw faultAt(name, text, pasted.index, 'a no-break space, as from a web page, stands for a plain one');
  // YAML would take a comment or a missing comma in JSON as a part of the next key, and so lose that key.
  if (/\.json$/i.test(name) || (/^\s*\{\s*["/]/.test(text) && !/\.ya?ml$/i.test(name))) checkJson(text, name);
  const { parseYaml } = await import('./yaml.ts');
  const value = parseYaml(text, name, (container, lines) => origins.set(container, { name, lines }));
  return { value, where: (keys) => locate(value, keys) ?? name };
}

/** Like `Document.where`, from any map or list of a document. */
export function locate(container: unknown, keys: KeyPath): string | undefined {
  if (typeof container !== 'object' || container === null) return undefined;
  const [key, ...rest] = keys;
  const origin = origins.get(container);
  const line = key === undefined ? undefined : origin?.lines.get(String(key));
  if (key === undefined || line === undefined) return undefined;
  return locate(Reflect.get(container, key), rest) ?? `${origin?.name}, line ${line}`;
}

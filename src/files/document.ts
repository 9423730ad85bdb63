import { UsageError } from '../plugin/index.ts';
import { checkJson } from './json.ts';
import { MAX_NESTING, decodeText, createErrorAt, MB, formatLocation, readText, TOO_DEEP } from './text.ts';

const MAX_DOCUMENT_BYTES = 4 * MB;

export type KeyPath = readonly PropertyKey[];

export interface Document {
  /** Scalars are the text that was written, so `012345` survives and `true` is `'true'`. Only null is null. */
  value: unknown;
  /** `FILE, line N` for the value at these keys or, if it is absent, for the nearest one above it. */
  where(keys: KeyPath): string;
}

/** For each map and list that was read: its document, and the keys that lead to it. */
const origins = new WeakMap<object, { where: Document['where']; keys: KeyPath }>();

/** Reads a YAML or JSON file that a person or another tool wrote. */
export async function loadDocument(path: string, maxBytes = MAX_DOCUMENT_BYTES): Promise<Document> {
  return parseDocument(await readText(path, maxBytes), path);
}

/** Like `loadDocument`, for bytes that are not in a file, such as a Secret's. Errors refer to them by `name`. */
export async function decodeDocument(bytes: Buffer, name: string): Promise<Document> {
  return parseDocument(decodeText(bytes, name), name);
}

export async function parseDocument(text: string, name: string): Promise<Document> {
  const fence = /^\s*```/.exec(text);
  if (fence) throw createErrorAt(name, text, fence[0].length, 'remove the Markdown code fence (```) around the text');
  const pasted = /^[ -]*(?:[\w-]+:)?\u00a0/m.exec(text);
  if (pasted)
    throw createErrorAt(
      name,
      text,
      pasted.index,
      'this line has a no-break space, perhaps copied from a web page. Replace it with a normal space',
    );
  // YAML would take a comment or a missing comma in JSON as a part of the next key, and so lose that key.
  if (/\.json$/i.test(name) || (/^\s*\{\s*["/]/.test(text) && !/\.ya?ml$/i.test(name))) checkJson(text, name);
  const { parseYaml } = await import('./yaml.ts');
  const { value, offsetOf } = parseYaml(text, name);
  const where = (keys: KeyPath): string => {
    const offset = offsetOf(keys);
    return offset === undefined ? name : formatLocation(name, text, offset);
  };
  const recordOrigin = (container: unknown, keys: KeyPath): void => {
    if (typeof container !== 'object' || container === null || origins.has(container)) return;
    if (keys.length >= MAX_NESTING) throw new UsageError(`${where(keys)}: ${TOO_DEEP}`);
    origins.set(container, { where, keys });
    for (const [key, inner] of Object.entries(container)) recordOrigin(inner, [...keys, key]);
  };
  recordOrigin(value, []);
  return { value, where };
}

/** Like `Document.where`, from any map or list of a document. */
export function locate(container: unknown, keys: KeyPath): string | undefined {
  const origin = origins.get(container as object);
  return origin && Object.hasOwn(container as object, keys[0] ?? '')
    ? origin.where([...origin.keys, ...keys])
    : undefined;
}

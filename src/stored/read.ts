import { z } from 'zod';
import { FIRST_ERROR_ONLY } from '../config/problems.ts';
import { readJson } from '../files/json.ts';
import { resolvePath, type Surroundings } from '../files/paths.ts';
import { UsageError } from '../plugin/index.ts';

export interface StoredKind<Value> {
  /** As in "FILE is not a saved plan". */
  noun: string;
  /** The command that writes one. */
  madeBy: string;
  formats: readonly StoredFormat<Value>[];
}

export interface StoredFormat<Value> {
  /** The values of its `type` and `schemaVersion` fields. */
  type: string;
  version: number;
  schema: z.ZodType<Value>;
  /** The schemas of its top-level fields. A long list is checked row by row while it is read, so that a bad file fails early. */
  fields: z.ZodRawShape;
}

/** For a schema whose `type` and `schemaVersion` are literals. */
export function describeFormat<Value>(
  schema: z.ZodType<Value> & {
    shape: z.ZodRawShape & { type: z.ZodLiteral<string>; schemaVersion: z.ZodLiteral<number> };
  },
): StoredFormat<Value> {
  const { shape: fields } = schema;
  return {
    type: fields.type.value,
    version: fields.schemaVersion.value,
    schema,
    fields,
  };
}

/** Reads a file that an earlier run wrote. The error names the cause, and quotes nothing of the file. */
export async function readStored<Value>(
  surroundings: Surroundings,
  file: string,
  kind: StoredKind<Value>,
): Promise<Value> {
  const path = resolvePath(file, surroundings);
  const { parse, fault } = await readJson(path);
  const notOne = new UsageError(`${path} is not ${kind.noun}. Create one with cloudreap ${kind.madeBy}`);
  let type: string | undefined;
  let version: number | undefined;

  /** A version that no format has is left for the schema to refuse. */
  function findFormat(): StoredFormat<Value> | undefined {
    const formats = kind.formats.filter((format) => `"${format.type}"` === type);
    return formats.find((format) => format.version === version) ?? formats.at(-1);
  }

  function checked<Part>(schema: z.ZodType<Part>, value: unknown, under: readonly PropertyKey[]): Part {
    const { data, error } = schema.safeParse(value, FIRST_ERROR_ONLY);
    if (!error) return data;
    const [issue] = error.issues;
    const keys = [...under, ...(issue?.path ?? [])];
    throw fault(
      keys,
      `the field ${keys.join('.')} is not valid (${issue?.message}). The file is damaged, so create it again`,
    );
  }

  function screenField(field: string, json: string): void {
    if (field === 'type') type = json.trim();
    if (field === 'type' && !findFormat()) throw notOne;
    if (field !== 'schemaVersion') return;
    version = Number(json);
    const latest = Math.max(...kind.formats.map((format) => format.version));
    if (version > latest)
      throw new UsageError(
        `${path} has format version ${version}, but this release of cloudreap reads only ${latest > 1 ? 'up to ' : ''}version ${latest}. Upgrade cloudreap to read it`,
      );
  }

  function screen(keys: readonly PropertyKey[], json: string): void {
    const [field, row] = keys;
    if (field === undefined ? !findFormat() : typeof field !== 'string') throw notOne;
    if (typeof field !== 'string') return;
    if (row === undefined) return screenField(field, json);
    const list = findFormat()?.fields[field];
    if (typeof row === 'number' && list instanceof z.ZodArray)
      checked(list.element as z.ZodType, JSON.parse(json), keys);
  }

  const value = parse(screen);
  const format = findFormat();
  if (!format) throw notOne;
  return checked(format.schema, value, []);
}

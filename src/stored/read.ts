import { z } from 'zod';
import { FIRST_ERROR_ONLY } from '../config/problems.ts';
import { readJson } from '../files/json.ts';
import { resolvePath } from '../files/paths.ts';
import { UsageError } from '../plugin/index.ts';
import type { Context } from '../cli/context.ts';

export interface StoredKind<Value> {
  /** As in "FILE is not a saved plan". */
  noun: string;
  /** The command that writes one. */
  madeBy: string;
  /** By the value of its `type` field. */
  schemas: Readonly<Record<string, z.ZodType<Value> & Pick<z.ZodObject, 'shape'>>>;
}

/** Reads a file that an earlier run wrote. The error names the cause, and quotes nothing of the file. */
export async function readStored<Value>(context: Context, file: string, kind: StoredKind<Value>): Promise<Value> {
  const path = resolvePath(file, context);
  const { parse, fault } = await readJson(path);
  const notOne = new UsageError(`${path} is not ${kind.noun}; make one with ${kind.madeBy}`);
  let stored: StoredKind<Value>['schemas'][string] | undefined;

  function checked<Part>(schema: z.ZodType<Part>, value: unknown, under: readonly PropertyKey[]): Part {
    const { data, error } = schema.safeParse(value, FIRST_ERROR_ONLY);
    if (!error) return data;
    const [issue] = error.issues;
    const keys = [...under, ...(issue?.path ?? [])];
    throw fault(keys, `it is damaged at ${keys.join('.')}: ${issue?.message}`);
  }

  function screen(keys: readonly PropertyKey[], json: string): void {
    const [field, row] = keys;
    if (field === undefined) {
      if (!stored) throw notOne;
    } else if (typeof field !== 'string') {
      throw notOne;
    } else if (row === undefined) {
      if (field === 'type') stored = Object.entries(kind.schemas).find(([type]) => json.trim() === `"${type}"`)?.[1];
      if (field === 'type' && !stored) throw notOne;
      if (field === 'schemaVersion' && Number(json) > 1)
        throw new UsageError(`${path} has version ${Number(json)}, and this release of cloudreap reads version 1`);
    } else if (stored && typeof row === 'number') {
      const list: unknown = stored.shape[field];
      if (list instanceof z.ZodArray) checked(list.element as z.ZodType, JSON.parse(json), keys);
    }
  }

  const value = parse(screen);
  if (!stored) throw notOne;
  return checked(stored, value, []);
}

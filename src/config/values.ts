// The scalars of the config file. The reader hands over the text that was written, so that an id such as 012345 survives.
import { z } from 'zod';
import { isFileContent, messageOf, parseDuration } from '../plugin/index.ts';

/** This is longer than any sensible wait, and short enough that adding durations to a date still gives a valid date. */
const MAX_DURATION_MS = 100 * 365 * 864e5;

const asNumber = (value: unknown): unknown =>
  typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;

const asBoolean = (value: unknown): unknown =>
  typeof value === 'string' && /^(true|false)$/i.test(value) ? value.toLowerCase() === 'true' : value;

export const text = z.string().regex(/\S/, 'must not be empty');
export const filePath = text.refine(
  (value) => !isFileContent(value),
  "looks like the content of a file. Save it to a file, and write that file's path here",
);
export const flag = z.preprocess(asBoolean, z.boolean());
export const positiveNumber = z.preprocess(asNumber, z.number().positive('must be greater than 0'));

export function integer(min: number, max = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  return z.preprocess(asNumber, z.int().min(min, `must be at least ${min}`).max(max, `must be at most ${max}`));
}

/** Parses a duration such as `30m` into milliseconds. */
export function duration(min = '0'): z.ZodType<number, string> {
  return z
    .string()
    .meta({ pattern: '^(0|(\\d+(\\.\\d+)?(ms|[smhdw]))+)$' })
    .transform((value, context) => {
      try {
        const ms = parseDuration(value, '');
        if (ms < parseDuration(min)) context.addIssue(`must be at least ${min}`);
        if (ms > MAX_DURATION_MS) context.addIssue('must be under 100 years');
        return ms;
      } catch (error) {
        context.addIssue(messageOf(error).trim());
        return z.NEVER;
      }
    });
}

/** Returns the arguments for `refine` that require exactly one of these keys. */
export function oneOf(...keys: string[]): [(section: Record<string, unknown>) => boolean, string] {
  return [
    (section) => keys.filter((key) => section[key] !== undefined).length === 1,
    `needs exactly one of these keys: ${keys.join(', ')}`,
  ];
}

export const secret = z
  .strictObject(
    {
      env: z
        .string()
        .regex(/^[A-Za-z_]\w*$/, 'must be the name of an environment variable, not its value')
        .optional()
        .describe('The environment variable that holds the secret.'),
      file: filePath.optional().describe('The file that holds the secret.'),
    },
    {
      error: ({ code, input }) =>
        code === 'invalid_type' && input !== undefined
          ? 'is a secret, so it cannot be written in the config. Write { env: VARIABLE } or { file: PATH }'
          : undefined,
    },
  )
  .refine(...oneOf('env', 'file'));

export type SecretRef = z.output<typeof secret>;

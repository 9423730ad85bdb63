import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { isRecord, messageOf, UsageError } from '../plugin/index.ts';

export const MB = 2 ** 20;
export const MAX_TEXT_BYTES = 16 * MB;
export const MAX_NESTING = 64;
export const TOO_DEEP = `the document is nested deeper than the limit of ${MAX_NESTING} levels`;

const NOT_TEXT = /[\0\cZ]/u;
/**
 * Matches bytes that could not be decoded, except in a comment, where they are harmless. Guessing the code page instead
 * could change a password or a name.
 */
const UNDECODED = new RegExp(`${NOT_TEXT.source}|^(?![ \\t]*#).*\\ufffd`, 'mu');

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'the file does not exist',
  ENOTDIR: 'a part of its path is a file, not a folder',
  EISDIR: 'it is a folder, not a file',
  EACCES: 'permission denied',
};

/** Reads UTF-8, or UTF-16 with a byte order mark, and turns every line ending into `\n`. The path may be a pipe. */
export async function readText(path: string, maxBytes = MAX_TEXT_BYTES): Promise<string> {
  const chunks: Buffer[] = [];
  const tooLarge = `it is larger than the limit of ${maxBytes / MB} MB`;
  try {
    if ((await stat(path)).size > maxBytes) throw new Error(tooLarge);
    let size = 0;
    for await (const chunk of createReadStream(path, { highWaterMark: MB }) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxBytes) throw new Error(tooLarge);
      chunks.push(chunk);
    }
  } catch (error) {
    throw createReadError(path, error);
  }
  return decodeText(Buffer.concat(chunks.splice(0)), path);
}

export function createReadError(path: string, error: unknown): UsageError {
  const code = isRecord(error) ? String(error.code) : '';
  return new UsageError(`cannot read ${path}: ${CAUSES[code] ?? messageOf(error)}`);
}

/** Like `readText`, for bytes that are not in a file, such as a command's output. Errors refer to them by `name`. */
export function decodeText(bytes: Buffer, name: string): string {
  const text = legacyHookDecode(bytes).replace(/\r\r?\n|\r/g, '\n');
  const damage = text.search(isUtf8(bytes) ? NOT_TEXT : UNDECODED);
  if (damage === -1) return text;
  const cause = 'the content is not UTF-8 or UTF-16 text. Unpack the file if it is compressed, or save it as UTF-8';
  throw createErrorAt(name, text, damage, cause);
}

export function createErrorAt(name: string, text: string, offset: number, cause: string): UsageError {
  return new UsageError(`${formatLocation(name, text, offset)}: ${cause}`);
}

export function formatLocation(name: string, text: string, offset: number): string {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return `${name}, line ${line}`;
}

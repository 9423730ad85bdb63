import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { isRecord, messageOf, UsageError } from '../plugin/index.ts';

export const MB = 2 ** 20;
export const LARGEST_TEXT_BYTES = 16 * MB;
export const DEEPEST_NESTING = 64;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'a part of its path is a file, not a folder',
  EISDIR: 'it is a folder, not a file',
  EACCES: 'permission denied',
};

/** Text in UTF-8, UTF-16 or UTF-32, with `\n` for every line end. The path may be a pipe. */
export async function readText(path: string, mostBytes = LARGEST_TEXT_BYTES): Promise<string> {
  const chunks: Buffer[] = [];
  const tooLarge = `it is larger than the limit of ${mostBytes / MB} MB`;
  try {
    if ((await stat(path)).size > mostBytes) throw new Error(tooLarge);
    let size = 0;
    for await (const chunk of createReadStream(path, { highWaterMark: MB }) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > mostBytes) throw new Error(tooLarge);
      chunks.push(chunk);
    }
  } catch (error) {
    const code = isRecord(error) ? String(error.code) : '';
    throw new UsageError(`cannot read ${path}: ${CAUSES[code] ?? messageOf(error)}`);
  }
  return decodeText(Buffer.concat(chunks.splice(0)), path);
}

/** The same for bytes from elsewhere, such as a command's output. `name` stands for them in errors. */
export function decodeText(bytes: Buffer, name: string): string {
  if (/^(1f8b|504b0304)/.test(bytes.toString('hex', 0, 4))) {
    throw new UsageError(`${name} is compressed; unpack it first`);
  }
  const text = decode(bytes, name)
    .replace(/^\ufeff+/, '')
    .replace(/\r\r?\n|\r/g, '\n');
  const nul = text.indexOf('\0');
  if (nul !== -1) throw faultAt(name, text, nul, 'it is not text, or it mixes encodings; save it as UTF-8');
  // Old Windows tools end a file with Ctrl-Z.
  return text.endsWith('\x1a') ? text.slice(0, -1) : text;
}

export function faultAt(name: string, text: string, offset: number, cause: string): UsageError {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return new UsageError(`${name}, line ${line}: ${cause}`);
}

/** Without a byte order mark, the zeros around the first character, which is ASCII in all these files, tell. */
function decode(bytes: Buffer, name: string): string {
  const start = bytes.toString('hex', 0, 4);
  try {
    if (/^(fffe0000|..000000)/.test(start)) return decodeUtf32(bytes, 'readUInt32LE');
    if (/^(0000feff|000000..)/.test(start)) return decodeUtf32(bytes, 'readUInt32BE');
    const utf16 = new TextDecoder('utf-16le', { fatal: true });
    if (/^(fffe|..00)/.test(start)) return utf16.decode(bytes);
    if (/^(feff|00)/.test(start)) return utf16.decode(Buffer.from(bytes).swap16());
  } catch {
    throw new UsageError(`${name} starts like UTF-16 or UTF-32, but is cut short or is not text; save it as UTF-8`);
  }
  if (!isUtf8(bytes)) refuseCodePage(bytes, name);
  return bytes.toString();
}

function decodeUtf32(bytes: Buffer, read: 'readUInt32LE' | 'readUInt32BE'): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += 4) text += String.fromCodePoint(bytes[read](at));
  return text;
}

/** Which code page it is cannot be told, and a guess would change a password or a name. In a comment it is harmless. */
function refuseCodePage(bytes: Buffer, name: string): void {
  const raw = bytes.toString('latin1');
  for (const { 0: line, index } of raw.matchAll(/^.*[\x80-\xff].*$/gm)) {
    if (/^[ \t]*#/.test(line) || isUtf8(Buffer.from(line, 'latin1'))) continue;
    throw faultAt(name, raw, index, 'a character is in a code page such as Windows-1252; save the file as UTF-8');
  }
}

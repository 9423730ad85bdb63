// Extracts the words by which an object may refer to a cloud resource. The fields differ between drivers and versions,
// so every string counts.
import { UUID } from '../../core/prune/roots.ts';
import { isRecord } from '../../plugin/index.ts';

/** Longer texts are documents, such as cloud-init data, in which only ids are looked for. */
const MAX_NAME_LENGTH = 1024;
/** A UUID, an Azure resource id, a vSphere VM's reference, or an IPv4 or IPv6 address. */
const ID = new RegExp(`^(${UUID.source}|/subscriptions/.+|vm-\\d+|\\d+(\\.\\d+){3}|[0-9a-f]*(:[0-9a-f]*){2,})$`);

export function getAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}

export function getTextAt(value: unknown, ...keys: string[]): string | undefined {
  const found = getAt(value, ...keys);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

export function getListAt(value: unknown, ...keys: string[]): unknown[] {
  const found = getAt(value, ...keys);
  return Array.isArray(found) ? found : [];
}

/**
 * Returns these words, in lower case, for every string inside the value: the whole string, the parts of a list or a
 * handle, the last part of a path, and each UUID.
 */
export function extractWords(value: unknown): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(extractWords);
  if (typeof value !== 'string' || value === '') return [];
  const text = value.toLowerCase();
  const parts = text.length > MAX_NAME_LENGTH ? [] : [text, ...text.split(/[\s,#+]+/)];
  const ends = parts.map((part) =>
    part.slice(Math.max(part.lastIndexOf('/'), part.lastIndexOf(':')) + 1).replace(/\.vmdk$/, ''),
  );
  return [...new Set([...parts, ...ends, ...(text.match(UUID) ?? [])])];
}

/** Whether a word is an id or an address. Unlike a name, it cannot belong to two resources. */
export function isId(word: string): boolean {
  return ID.test(word);
}

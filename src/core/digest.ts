/**
 * Returns the 32-bit FNV-1a hash of the text. It is short enough to keep stored state within a ConfigMap. It is not
 * cryptographic, so it detects only accidental changes.
 */
export function digest(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}

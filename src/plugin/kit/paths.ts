// CI systems hand a secret over as a variable's value, so a file's content often arrives where its path belongs.
// Every error about a file names its path, and would then print the secret.
import { existsSync } from 'node:fs';
import { UsageError } from '../errors.ts';

const SIGNS_OF_CONTENT = [
  // Several lines.
  /[\r\n]/,
  // JSON, or YAML in its one-line form.
  /["']\s*:|^\s*\{[^:]*:/,
  // YAML whose line breaks a shell has turned into spaces, or that has them escaped.
  /\w: [^:]*:[ \\]|(token|password|secret|-data): /i,
  // An openrc.
  /(PASSWORD|SECRET|TOKEN)=/,
  /-----BEGIN /,
  // A JSON Web Token, an OpenShift token, and a data URL.
  /^eyJ[\w-]+\.[\w-]+\.|^sha256~|^data:[^,]*;base64,/,
  // No file system has a name this long.
  /(^|[/\\:])[^/\\:]{256}/,
];
const BASE64 = /^[\w+/ -]{16,}={0,2}$/;
/** How base64 starts for gzip, for DER such as PKCS#12, and for UTF-16 with its byte order mark. */
const BASE64_OF_BINARY = /^(H4sI|MII|\/\/[4-7])/;

/** Whether a text that should be a path is more likely a file's content, as it is or in base64. */
export function isFileContent(text: string): boolean {
  if (SIGNS_OF_CONTENT.some((sign) => sign.test(text))) return true;
  const encoded = text.trim().replace(/^["']|["']$/g, '');
  if (!BASE64.test(encoded)) return false;
  // A path can consist of base64's letters too, but it does not decode to text.
  const start = Buffer.from(encoded.slice(0, 64), 'base64').toString();
  return BASE64_OF_BINARY.test(encoded) || /^\ufeff?[\t\r\n\x20-\x7e]+$/.test(start);
}

/** Refuses a file's content without repeating it. `source` is the flag, variable or key that gave the path. */
export function checkPath(path: string, source: string): string {
  if (!isFileContent(path) || existsSync(path)) return path;
  throw new UsageError(
    `${source} looks like the content of a file instead of a path. It is not shown, because it may be secret. ` +
      "Save it to a file and use that file's path",
  );
}

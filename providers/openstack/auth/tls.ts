import { type Host, messageOf, type TlsOptions } from 'cloudreap/plugin';
import type { Options } from './options.ts';

export async function readTlsOptions(options: Options, host: Host): Promise<TlsOptions> {
  const readPem = async (key: string, label: string): Promise<string | undefined> => {
    const path = options.text(key);
    if (path === undefined) return undefined;
    if (path.includes('-----BEGIN ')) return path;
    const text = await host.readText(path).catch((error: unknown) => {
      throw options.createError(key, `cannot be used: ${messageOf(error)}`);
    });
    if (/^-----BEGIN ENCRYPTED|^Proc-Type: 4,ENCRYPTED/m.test(text)) {
      throw options.createError(key, `points to ${path}, which is encrypted. Use a key without a passphrase`);
    }
    if (text.includes(`${label}-----`)) return text;
    throw options.createError(key, `points to ${path}, which does not contain a ${label.toLowerCase()} in PEM format`);
  };
  // OpenStack's Python client passes `verify` to a library that also accepts the path of a CA file there.
  const caKey = /[/\\.]/.test(options.text('verify') ?? '') ? 'verify' : 'cacert';
  const insecure = options.flag('insecure') === true || (caKey !== 'verify' && options.flag('verify') === false);
  if (insecure) host.log.warn({}, 'TLS certificate verification is disabled for this cloud, so cacert is ignored');
  const ca = insecure ? undefined : await readPem(caKey, 'CERTIFICATE');
  const cert = await readPem('cert', 'CERTIFICATE');
  const key = cert && (await readPem(options.raw('key') === undefined ? 'cert' : 'key', 'PRIVATE KEY'));
  return { ca: ca === undefined ? undefined : [ca], cert, key, insecure };
}

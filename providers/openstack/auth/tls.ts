import { type Host, messageOf, type TlsOptions } from 'cloudreap/plugin';
import type { Options } from './options.ts';

export async function readTlsOptions(options: Options, host: Host): Promise<TlsOptions> {
  const readPem = async (key: string, label: string): Promise<string | undefined> => {
    const path = options.text(key);
    if (path === undefined) return undefined;
    if (path.includes('-----BEGIN ')) return path;
    const text = await host.readText(path).catch((error: unknown) => {
      throw options.createError(key, `is unusable: ${messageOf(error)}`);
    });
    if (/^-----BEGIN ENCRYPTED|^Proc-Type: 4,ENCRYPTED/m.test(text)) {
      throw options.createError(key, `names ${path}, which is encrypted; give a key that needs no passphrase`);
    }
    if (text.includes(`${label}-----`)) return text;
    throw options.createError(key, `names ${path}, which holds no ${label.toLowerCase()} in PEM form`);
  };
  // OpenStack's Python client passes `verify` to a library that also accepts the path of a CA file there.
  const caKey = /[/\\.]/.test(options.text('verify') ?? '') ? 'verify' : 'cacert';
  const insecure = options.flag('insecure') === true || (caKey !== 'verify' && options.flag('verify') === false);
  if (insecure) host.log.warn({}, "the cloud's certificate is not checked, and cacert is not used");
  const ca = insecure ? undefined : await readPem(caKey, 'CERTIFICATE');
  const cert = await readPem('cert', 'CERTIFICATE');
  const key = cert && (await readPem(options.raw('key') === undefined ? 'cert' : 'key', 'PRIVATE KEY'));
  return { ca: ca === undefined ? undefined : [ca], cert, key, insecure };
}

import { delimiter } from 'node:path';
import {
  checkPath,
  type ConnectRequest,
  type Host,
  isRecord,
  messageOf,
  readCertificates,
  type Settings,
  UsageError,
} from 'cloudreap/plugin';
import type { Login } from '../client/endpoint.ts';

/** Hive stores metadata.json with one of these in place of the user and the password. */
const PLACEHOLDERS: readonly string[] = ['REDACTED', 'SET_BY_DEPROVISION'];

interface Address {
  url: URL;
  username?: string;
  password?: string;
}

export function listSetting(settings: Settings, key: string): string[] {
  return [settings[key] ?? []].flat().map(String);
}

/** Resolves the vCenters and their logins. Settings come first, then metadata.json, then the `GOVC_*` variables. */
export async function resolveLogins({ settings, metadata }: ConnectRequest, host: Host): Promise<Login[]> {
  const { env } = host;
  const named = listSetting(settings, 'vcenter').map((text) => parseAddress(text, '--vcenter'));
  const recorded = metadata ? readMetadataAddresses(metadata) : [];
  const govc = env.GOVC_URL ? [parseAddress(env.GOVC_URL, 'GOVC_URL')] : [];
  for (const { password } of [...named, ...recorded, ...govc]) host.hide(password);
  if (named.some(({ password }) => password)) {
    throw new UsageError(
      '--vcenter must not contain a password. Use --vcenter-password-env or --vcenter-password-file',
    );
  }
  const chosen = [named, recorded, govc].find((addresses) => addresses.length);
  if (!chosen)
    throw new UsageError('no vCenter was specified. Set GOVC_URL, use --vcenter, or use --dir to read a metadata.json');
  const urls = new Map(chosen.map(({ url }) => [url.host, url]));
  const left = recorded.find(({ url }) => !urls.has(url.host));
  if (left)
    throw new UsageError(
      `metadata.json names the vCenter ${left.url.host}, but --vcenter does not. Add it with another --vcenter`,
    );

  // The variables are for the vCenter that GOVC_URL names, and must not be sent to an unrelated one.
  const govcApplies = govc.every(({ url }) => urls.has(url.host));
  const ca = await readAuthorities(settings, host);
  const insecure = isTrue(settings.vcenterInsecure ?? env.GOVC_INSECURE);
  const knownHosts = await readKnownHosts(host);
  const filePassword = await readPasswordFile(settings, host);
  const logins: Login[] = [];
  for (const url of urls.values()) {
    const readSetting = (key: string): string | undefined => readSettingForHost(settings, key, url, [...urls.values()]);
    const findAddress = (addresses: Address[]): Partial<Address> =>
      addresses.find((one) => one.url.host === url.host) ?? {};
    const sources = [
      {
        username: readSetting('vcenterUser') ?? findAddress(named).username,
        password: readVariable(readSetting('vcenterPasswordEnv'), host) ?? filePassword,
      },
      findAddress(recorded),
      govcApplies ? { username: env.GOVC_USERNAME, password: env.GOVC_PASSWORD } : {},
      findAddress(govc),
    ];
    const findFirst = (field: 'username' | 'password'): string | undefined =>
      sources.map((source) => source[field]).find((value) => value && !PLACEHOLDERS.includes(value));
    const username = findFirst('username');
    const password =
      findFirst('password') ?? (username && (await host.promptSecret?.(`Password for ${username} at ${url.host}: `)));
    if (!username || !password) {
      const placeholder = PLACEHOLDERS.find((word) => sources.some((source) => Object.values(source).includes(word)));
      const explanation =
        (placeholder ? ` (${placeholder} is a placeholder, and is never sent)` : '') +
        (govcApplies ? '' : ' (GOVC_URL names another vCenter)');
      throw new UsageError(
        `no ${username ? 'password' : 'user name'} was found for the vCenter ${url.host}${explanation}. ` +
          'Set GOVC_USERNAME and GOVC_PASSWORD, or use --vcenter-user and --vcenter-password-file',
      );
    }
    host.hide(password);
    const thumbprint = checkThumbprint(readSetting('vcenterThumbprint') ?? knownHosts.get(url.host));
    logins.push({ url, username, password, tls: { ca, insecure, thumbprint } });
  }
  return logins;
}

/**
 * Parses an address as govc does: `[scheme://][user[:password]@]host[:port][/sdk]`. An error never quotes the text,
 * because it may contain a password.
 */
function parseAddress(text: string, source: string): Address {
  const [, scheme = 'https', user, rest = ''] = /^(?:([a-z]+):\/\/)?(?:(.*)@)?(.*)$/is.exec(text.trim()) ?? [];
  const address = `${scheme}://${rest}`;
  if (!/^https?$/i.test(scheme) || !URL.canParse(address))
    throw new UsageError(`${source} is not a valid host name or URL`);
  const [, username, password] = /^([^:]*)(?::(.*))?$/s.exec(user ?? '') ?? [];
  return { url: new URL(address), username: percentDecode(username), password: percentDecode(password) };
}

function percentDecode(text: string | undefined): string | undefined {
  try {
    return text ? decodeURIComponent(text) : undefined;
  } catch {
    return text;
  }
}

function readMetadataAddresses(section: Readonly<Record<string, unknown>>): Address[] {
  const listed: unknown[] = Array.isArray(section.vcenters) ? section.vcenters : [];
  const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  // Older metadata.json files describe a single vCenter in the section itself.
  const single = section.vcenter ? [section] : [];
  return (listed.length ? listed : single).map((entry) => {
    const { vcenter, username, password } = isRecord(entry) ? entry : {};
    const { url } = parseAddress(text(vcenter) ?? '', 'a vCenter in metadata.json');
    return { url, username: text(username), password: text(password) };
  });
}

/** A plain value applies to every vCenter, and `host=value` applies to one. */
function readSettingForHost(settings: Settings, key: string, url: URL, all: readonly URL[]): string | undefined {
  let general: string | undefined;
  let own: string | undefined;
  for (const value of listSetting(settings, key)) {
    const [, host, rest] = /^([\w.:[\]-]+)=(.*)$/s.exec(value) ?? [];
    const fits = (candidate: URL): boolean =>
      [candidate.host, `${candidate.host}:443`].includes(host?.toLowerCase() ?? '');
    if (host === undefined) general = value;
    else if (fits(url)) own = rest;
    else if (!all.some(fits)) throw new UsageError(`${key} is set for a host that is not one of the vCenters`);
  }
  return own ?? general;
}

async function readPasswordFile(settings: Settings, host: Host): Promise<string | undefined> {
  const [file] = listSetting(settings, 'vcenterPasswordFile');
  if (file === undefined) return undefined;
  const text = await host.readText(file).catch((error: unknown) => {
    // The path is not shown, because a user may have passed the password itself, which cannot be told from a file name.
    const cause = messageOf(error).replace(/^.*: /s, '');
    throw new UsageError(`cannot read the file named by --vcenter-password-file: ${cause}`);
  });
  const password = text.replace(/\r?\n$/, '');
  if (!password) throw new UsageError(`the password file ${file} is empty`);
  return password;
}

function readVariable(variable: string | undefined, { env }: Host): string | undefined {
  if (variable === undefined || env[variable]) return variable && env[variable];
  // The name is shown only if it looks like a variable, because a user may have passed the password itself.
  const shown = /^[A-Z][A-Z\d_]*$/.test(variable) ? variable : 'named by --vcenter-password-env';
  throw new UsageError(`the environment variable ${shown} is not set`);
}

function readPaths(variable: string, { env }: Host): string[] {
  return checkPath(env[variable] ?? '', variable)
    .split(delimiter)
    .filter(Boolean);
}

function readAuthorities(settings: Settings, host: Host): Promise<string[]> {
  const named = listSetting(settings, 'vcenterCa');
  return Promise.all(
    (named.length ? named : readPaths('GOVC_TLS_CA_CERTS', host)).map((path) => readCertificates(path, host)),
  );
}

/** Reads govc's files of `host thumbprint` lines. */
async function readKnownHosts(host: Host): Promise<Map<string, string | undefined>> {
  const files = await Promise.all(readPaths('GOVC_TLS_KNOWN_HOSTS', host).map((path) => host.readText(path)));
  const lines = files.flatMap((text) => text.split('\n')).map((line) => line.trim().split(/\s+/));
  return new Map(lines.map(([name = '', thumbprint]) => [name.toLowerCase().replace(/:443$/, ''), thumbprint]));
}

function checkThumbprint(thumbprint: string | undefined): string | undefined {
  if (thumbprint === undefined || /^([\da-f]{40}|[\da-f]{64})$/i.test(thumbprint.replaceAll(':', '')))
    return thumbprint;
  throw new UsageError(
    `the thumbprint "${thumbprint}" is not valid. It must be a SHA-256 or SHA-1 hash in hexadecimal`,
  );
}

function isTrue(value: Settings[string]): boolean {
  return /^(1|t|true)$/i.test(String(value));
}

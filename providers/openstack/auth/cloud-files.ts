import { dirname, join } from 'node:path';
import { checkPath, findsFile, type Host, isRecord, UsageError } from 'cloudreap/plugin';
import { type Locate, normaliseKey, Options } from './options.ts';

const SUFFIXES = ['yaml', 'yml', 'json'];
/** These files also contain an OpenStack login, so users mistake them for a clouds.yaml. */
const LOOKALIKES = [
  {
    pattern: /^[ \t]*\[[ \t]*global[ \t]*\]/im,
    message:
      "is a cloud.conf, the INI file of Kubernetes' OpenStack cloud controller and CSI drivers, not a clouds.yaml. " +
      'Use the file that its clouds-file setting points to, or copy the login from its [Global] section into a ' +
      'clouds.yaml or the OS_* variables',
  },
  {
    pattern: /^[ \t]*(export[ \t]+)?OS_AUTH_URL=/m,
    message: 'is an openrc shell script, not a clouds.yaml. Source it in your shell instead',
  },
];

/** A clouds.yaml, secure.yaml or clouds-public.yaml. */
export interface CloudFile {
  path: string;
  names: string[];
  entry(name: string): CloudEntry | undefined;
}

export interface CloudEntry {
  options: Options;
  /** The entry's `regions`, each with its own values. */
  regions?: Map<string, Options>;
}

export interface CloudFiles {
  folders: string[];
  clouds?: CloudFile;
  secure?: CloudFile;
  profiles(): Promise<CloudFile | undefined>;
}

/** Uses the first file found. A broken file is an error, because the next file might name another project. */
export async function findCloudFiles(host: Host): Promise<CloudFiles> {
  const { env } = host;
  const readPath = (variable: string): string | undefined =>
    env[variable] && host.resolvePath(checkPath(env[variable], variable));
  const chosen = readPath('OS_CLIENT_CONFIG_FILE');
  const bases = [env.XDG_CONFIG_HOME, '~/.config', ...(env.XDG_CONFIG_DIRS || '/etc/xdg').split(':'), '/etc'];
  const usual = ['.', ...bases.flatMap((base) => (base ? [join(base, 'openstack')] : []))];
  const folders = [...new Set([...(chosen ? [dirname(chosen)] : []), ...usual].map((path) => host.resolvePath(path)))];
  const read = async (stem: string, section: string, variable: string): Promise<CloudFile | undefined> => {
    const named = readPath(variable);
    if (named && !findsFile(named, host)) throw new UsageError(`${variable} points to ${named}, which does not exist`);
    const candidates = folders.flatMap((folder) => SUFFIXES.map((suffix) => join(folder, `${stem}.${suffix}`)));
    const path = named || candidates.find((candidate) => findsFile(candidate, host));
    return path === undefined ? undefined : readCloudFile(path, section, host);
  };
  return {
    folders,
    clouds: await read('clouds', 'clouds', 'OS_CLIENT_CONFIG_FILE'),
    secure: await read('secure', 'clouds', 'OS_CLIENT_SECURE_FILE'),
    profiles: () => read('clouds-public', 'public_clouds', 'OS_CLIENT_VENDOR_FILE'),
  };
}

async function readCloudFile(path: string, section: string, host: Host): Promise<CloudFile> {
  const document = await readDocument(path, host);
  const locate: Locate = (keys) => host.locate(document, keys) ?? path;
  if (!isRecord(document)) throw new UsageError(`${path}: expected a "${section}:" section`);
  const [key = section, second] = Object.keys(document).filter((written) => normaliseKey(written) === section);
  if (second !== undefined)
    throw new UsageError(`${locate([second])}: ${section} is set twice with different spellings. Remove one of them`);
  const entries = document[key] ?? {};
  if (!isRecord(entries)) throw new UsageError(`${locate([key])}: ${key} must map each cloud's name to its settings`);
  return {
    path,
    names: Object.keys(entries),
    entry: (name) =>
      Object.hasOwn(entries, name) ? parseEntry(entries[name], (keys) => locate([key, name, ...keys])) : undefined,
  };
}

/** The error for a cloud.conf or an openrc file never quotes the file, because it contains a password. */
async function readDocument(path: string, host: Host): Promise<unknown> {
  const refuseLookalike = async (): Promise<void> => {
    const text = await host.readText(path).catch(() => '');
    const lookalike = LOOKALIKES.find(({ pattern }) => pattern.test(text));
    if (lookalike) throw new UsageError(`${path} ${lookalike.message}`);
  };
  const document = await host.readDocument(path).catch(async (error: unknown) => {
    await refuseLookalike();
    throw error;
  });
  if (!isRecord(document)) await refuseLookalike();
  return document ?? {};
}

function parseEntry(entry: unknown, locate: Locate): CloudEntry {
  const options = Options.fromEntry(entry, locate);
  const listed = options.raw('regions');
  if (listed === undefined) return { options };
  if (!Array.isArray(listed)) throw options.createError('regions', 'must be a list');
  const regions = listed.map((region: unknown, index): [string, Options] => {
    if (typeof region === 'string') return [region, new Options()];
    const within: Locate = (keys) => locate(['regions', String(index), ...keys]);
    const fields = Options.fromEntry(region, within);
    const name = fields.text('name');
    if (name === undefined) throw new UsageError(`${within([])}: each region must have a name`);
    return [name, Options.fromEntry(fields.raw('values'), (keys) => within(['values', ...keys]))];
  });
  return { options, regions: regions.length ? new Map(regions) : undefined };
}

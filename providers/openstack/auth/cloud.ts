import { type ConnectRequest, type Host, quoteArgument, UsageError } from 'cloudreap/plugin';
import { type CloudEntry, type CloudFiles, findCloudFiles } from './cloud-files.ts';
import { Options } from './options.ts';

/** OpenStack's own client uses this cloud name for the login in the `OS_*` variables. */
const VARIABLES = 'envvars';
const SELECTED_BY_ENV = ['region_name', 'interface'];

/** The settings of one login, merged from the flags, the files and the environment. */
export interface LoginSettings {
  /** Where the settings came from, for messages. An example is `cloud "ci" in /etc/openstack/clouds.yaml`. */
  source: string;
  fromEnv: boolean;
  options: Options;
  /** The regions that the clouds.yaml entry lists. */
  regions?: string[];
}

/**
 * Chooses the cloud from the first of these that is set: `--cloud`, metadata.json, `OS_CLOUD`, the `OS_*` variables,
 * and the only entry in clouds.yaml.
 */
export async function resolveCloud({ settings, metadata }: ConnectRequest, host: Host): Promise<LoginSettings> {
  const env = Options.fromEnv(host.env);
  const [flagged, region, installed] = [settings.cloud, settings.region, metadata?.cloud || undefined].map(parseName);
  const name = flagged ?? installed ?? env.text('cloud');
  const hasVariables = env.raw('auth_url') !== undefined;
  const useVariables = (): LoginSettings => ({
    source: 'the OS_* variables',
    fromEnv: true,
    options: region === undefined ? env : env.with('region_name', region, '--region'),
  });
  if (hasVariables && (name === undefined || name === VARIABLES)) return useVariables();

  const files = await findCloudFiles(host);
  const byMetadata = flagged === undefined && installed !== undefined;
  if (byMetadata && hasVariables && !files.clouds) {
    host.log.warn(
      { cloud: name },
      'using the OS_* variables, because no clouds.yaml was found for the cloud in metadata.json',
    );
    return useVariables();
  }
  const chosen = chooseName(name, files, byMetadata);
  if (byMetadata && (env.text('cloud') ?? chosen) !== chosen) {
    host.log.warn(
      { cloud: chosen },
      'using the cloud in metadata.json instead of OS_CLOUD. Use --cloud to override both',
    );
  }
  const source = `cloud "${chosen}" in ${(files.clouds?.names.includes(chosen) ? files.clouds : files.secure)?.path}`;
  const entry = await mergeEntry(chosen, files, host);
  // If OS_AUTH_URL names another host, the variables belong to another login, so their password must not be used.
  const usable =
    hasVariables && !isSameHost(env.text('auth_url'), entry.options.text('auth_url')) ? new Options() : env;
  const selected = usable.pick(SELECTED_BY_ENV);
  const filled = usable.pick(listFillableKeys(entry.options)).overrideWith(entry.options);
  // openshift-install ignores the variables, so they must not override the region of a cluster from metadata.json.
  const options = byMetadata ? selected.overrideWith(filled) : filled.overrideWith(selected);
  return {
    source,
    fromEnv: false,
    options: applyRegion(options, entry, region, source),
    regions: entry.regions && [...entry.regions.keys()],
  };
}

/**
 * Lists the options that the `OS_*` variables may supply when a named cloud lacks them. These are secrets and TLS
 * settings, and never a user or a project.
 */
function listFillableKeys(options: Options): string[] {
  const lacks = (...keys: string[]): boolean => keys.every((key) => options.raw(key) === undefined);
  return [
    'application_credential_secret',
    'client_secret',
    ...(lacks('auth_type') && !lacks('token', 'application_credential_secret') ? [] : ['password']),
    ...(options.text('auth_type')?.endsWith('token') ? ['token', 'access_token'] : []),
    ...(lacks('cacert', 'verify', 'insecure') ? ['cacert', 'insecure'] : []),
    ...(lacks('cert', 'key') ? ['cert', 'key'] : []),
  ];
}

function parseName(value: unknown): string | undefined {
  if (value === undefined || (typeof value === 'string' && value !== '')) return value;
  throw new UsageError('the name of an OpenStack cloud or region must be a non-empty string');
}

function isSameHost(...urls: (string | undefined)[]): boolean {
  const [one, other] = urls.map((url = '') => (URL.canParse(url) ? new URL(url).origin : undefined));
  return one !== undefined && one === other;
}

function chooseName(name: string | undefined, { clouds, secure, folders }: CloudFiles, byMetadata: boolean): string {
  if (name !== undefined && (clouds?.names.includes(name) || secure?.names.includes(name))) return name;
  const wanted = `cloud "${name}"${byMetadata ? ' (named in metadata.json)' : ''}`;
  if (!clouds) {
    const lacking =
      name === undefined
        ? 'no OpenStack credentials were found: OS_AUTH_URL is not set, and there'
        : `cannot find the ${wanted}: there`;
    throw new UsageError(
      `${lacking} is no clouds.yaml in ${folders.join(', ')}. Set OS_CLIENT_CONFIG_FILE, or source an openrc file`,
    );
  }
  const [only, ...others] = clouds.names;
  if (only === undefined) throw new UsageError(`${clouds.path} does not list any clouds under "clouds:"`);
  if (name === undefined && !others.length) return only;
  const problem = name === undefined ? 'lists several clouds' : `does not list the ${wanted}`;
  throw new UsageError(
    `${clouds.path} ${problem}. Choose one with --cloud: ${clouds.names.map(quoteArgument).join(', ')}`,
  );
}

async function mergeEntry(name: string, files: CloudFiles, host: Host): Promise<CloudEntry> {
  const merge = (lower?: CloudEntry, higher?: CloudEntry): CloudEntry => ({
    options: (lower?.options ?? new Options()).overrideWith(higher?.options ?? new Options()),
    regions: higher?.regions ?? lower?.regions,
  });
  const own = merge(files.clouds?.entry(name), files.secure?.entry(name));
  const key = own.options.raw('profile') === undefined ? 'cloud' : 'profile';
  const profileName = own.options.text(key);
  if (profileName === undefined) return own;
  const profile = (await files.profiles())?.entry(profileName);
  if (profile) return merge(profile, own);
  if (own.options.raw('auth_url') === undefined) {
    throw own.options.createError(
      key,
      `"${profileName}" was not found in clouds-public.yaml. Add it there, or set auth.auth_url`,
    );
  }
  host.log.warn({ profile: profileName }, 'ignoring the profile, because it was not found in clouds-public.yaml');
  return own;
}

function applyRegion(options: Options, { regions }: CloudEntry, flagged: string | undefined, source: string): Options {
  const names = [...(regions?.keys() ?? [])];
  const region = flagged ?? options.text('region_name') ?? names[0];
  if (region === undefined) return options;
  const values = regions?.get(region);
  if (regions && !values)
    throw new UsageError(`${source} has no region "${region}". Choose one of: ${names.join(', ')}`);
  return options.overrideWith(values ?? new Options()).with('region_name', region, source);
}

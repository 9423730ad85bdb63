import type { Claim } from './claims.ts';
import type { Host } from './host.ts';
import type { Inventory } from './inventory.ts';
import type { Kind } from './kind.ts';
import type { Resource } from './resource.ts';
import type { ScanRequest } from './scan-request.ts';

/** The default export of a provider's module. It describes the provider without loading the rest of its code. */
export interface ProviderEntry {
  name: string;
  /** Each setting becomes a command-line flag, and a key of this provider's targets in the config. */
  settings: readonly SettingSpec[];
  /** Returns whether the environment has credentials for this provider. */
  detect(env: Host['env']): boolean;
  load(): Promise<Provider>;
}

export interface SettingSpec {
  /** The config key, in camel case. The flag is the same name in kebab case. */
  key: string;
  type: 'string' | 'boolean' | 'strings';
  /** The value's name in `--help`. */
  placeholder?: string;
  description: string;
  /**
   * The environment variable that can replace the flag. cloudreap reads it so that the commands it prints reach the
   * same target.
   */
  env?: string;
  /**
   * Set this if the setting describes a single cluster. It is refused when a command names several clusters or selects
   * by tag.
   */
  describesCluster?: boolean;
  /**
   * Set this if the setting only matters when a cluster is destroyed. Other commands accept its flag, but leave it out
   * of their help.
   */
  onlyAffectsTeardown?: boolean;
  /**
   * Set this on a string setting that selects the project, subscription or vCenter. An audit accepts the flag several
   * times, and other commands accept it once.
   */
  picksPlace?: boolean;
  /**
   * Makes a boolean setting a wildcard for the setting with this key, as `allProjects` is for `project`. The provider
   * must implement `Provider.survey`.
   */
  every?: string;
  /** Set this on the one setting whose flag tells `purge` what to empty. Without it, the provider cannot purge. */
  purges?: PurgeSetting;
}

export interface PurgeSetting {
  /** What the flag names, such as "project" or "resource group". */
  noun: string;
  /**
   * - `target`: the whole target. The value is passed to `connect`, and must name the session's `project`.
   * - `names`: one or more resources by their `location`, in any letter case and with `*` and `?` as wildcards.
   * - `path`: one resource whose `location` is this path.
   */
  takes: 'target' | 'names' | 'path';
  /** The flag's help text in `purge`. */
  description: string;
}

/**
 * The values of a provider's settings. Saved plans store them, so a setting must never hold a secret. Have it name a
 * file or an environment variable instead.
 */
export type Settings = Readonly<Record<string, string | boolean | readonly string[] | undefined>>;

export interface Provider {
  name: string;
  /** The cloud's services, each with its default rate limits. `--skip` and `--rate` take these names. */
  services: Readonly<Record<string, ServiceLimits>>;
  /** Other names that people use for the services. */
  serviceAliases?: Readonly<Record<string, string>>;
  /** Logs in. If that fails, it throws a `UsageError` that tells the user what to check. */
  connect(request: ConnectRequest, host: Host): Promise<Session>;
  /**
   * Discovers the projects, subscriptions or vCenters that a wildcard setting (see `SettingSpec.every`) matches. It
   * throws the same errors as `connect`.
   */
  survey?(request: ConnectRequest, host: Host): Promise<Survey>;
}

/** The result of discovery. */
export interface Survey {
  sites: Site[];
  /** Parts of the cloud, such as a region, in which discovery failed. */
  unreached?: { name: string; error: unknown }[];
  close?(): Promise<void>;
}

/** One project, subscription or vCenter that discovery has found. */
export interface Site {
  /** It must never change, even after a rename, because a sweep stores its state under this id. */
  id: string;
  /** The display name. It must be unique among the discovered sites. */
  name: string;
  /** The settings that replace the wildcard settings, so that `connect` reaches exactly this site. */
  settings: Settings;
  /** Opens a read-only session for one scan. It may share its listings with the other sites. */
  open(signal: AbortSignal): Promise<Session>;
}

export interface ServiceLimits {
  /** The maximum number of requests per second. */
  rate: number;
  /** The maximum number of requests in flight. */
  concurrency: number;
}

export interface ConnectRequest {
  settings: Settings;
  /**
   * The cluster that the command names, if any. A setting can use it to attribute untagged resources to that cluster.
   */
  clusterId?: string;
  /**
   * Returns the claims that the core will add for the user's own tags. Use it if the provider reads more detail about
   * resources that a cluster owns.
   */
  userClaims?(resource: Pick<Resource, 'labels' | 'userTags'>): Claim[];
  /** This provider's section of metadata.json, with every key in lower case. It may hold secrets. */
  metadata?: Readonly<Record<string, unknown>>;
  signal: AbortSignal;
}

/** A login to one project, subscription or set of vCenters. */
export interface Session {
  place: Place;
  /**
   * The settings with which anyone can reach this target using their own credentials. Notices print them, so they must
   * not name a file or a user.
   */
  address?: Settings;
  /** The project or subscription that the login has reached. A purge refers to it by its name or by its id. */
  project?: { id: string; name: string };
  /** The cloud's services that may hold resources of this target, but that no kind covers. A purge names them. */
  unsupportedServices?: readonly string[];
  kinds: readonly Kind[];
  /**
   * The services that list machines, networks or their ownership tags, in addition to the services of kinds that have a
   * `role`. A sweep refuses to skip them.
   */
  vitalServices?: readonly string[];
  /**
   * Lists every resource, and changes nothing. It does not throw when a listing fails, but reports it in
   * `Inventory.gaps`. `ScanLog` does that for you.
   */
  scan(request: ScanRequest): Promise<Inventory>;
  /** Returns the quotas that can be read, based on what the last scan found. */
  quotas?(): QuotaSource[];
  /** Logs out. */
  close?(): Promise<void>;
}

/** The project, subscription or vCenter that a login reached. */
export interface Place {
  /**
   * Must be the same for every login to this project, subscription or vCenter, and different for any other. `apply`
   * refuses a plan that was saved with another id.
   */
  id: string;
  label: string;
}

export interface QuotaSource {
  service: string;
  /** Returns an empty list if the cloud reports no quotas. A failure only causes a warning. */
  read(signal: AbortSignal): Promise<Quota[]>;
}

export interface Quota {
  /** The display name, in the plural, such as `ports` or `volume GB`. */
  name: string;
  /** Set this if the quota applies to a single region. */
  region?: string;
  used: number;
  /** Leave it out if the quota is unlimited. */
  limit?: number;
  /** Returns how much of this quota a resource from the last scan uses. */
  heldBy(resource: Resource): number;
}

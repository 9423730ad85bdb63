import type { Host } from './host.ts';
import type { Claim } from './claims.ts';
import type { Inventory } from './inventory.ts';
import type { FreshFacts, Resource } from './resource.ts';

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

export interface ScanRequest {
  /** The services that must not be read. Skipping a service does not count as a failed listing. */
  skip: ReadonlySet<string>;
  signal: AbortSignal;
  history?: History;
  /** The clusters that the command names, if there are several. */
  clusters?: readonly string[];
  /**
   * This is set during a purge, which also deletes resources that no cluster owns. The scan must then read their keep
   * tags, their users and their `exemption` as carefully as it does for a cluster's resources.
   */
  purge?: {
    /** Returns whether the purge names this `Resource.location`. */
    covers(location: string): boolean;
  };
  /**
   * This is set if the command deletes the resources that have the user's own tags by their age. For those, and for the
   * resources that a purge covers, resolve a `doubtful` date if a further read can do that.
   */
  needsAges?: boolean;
  /**
   * The scan only checks whether what a teardown has planned to delete has become protected or used. No plan is made
   * from it, so it may reuse an earlier listing that cannot show such a change.
   */
  isInterim?: boolean;
}

/**
 * The outcomes of this session's deletions so far, by resource key. Use it only as an optimisation, because a rerun
 * starts without it.
 */
export interface History {
  /** The resources that were confirmed deleted. A listing that still shows one of them may be stale. */
  removed: ReadonlySet<string>;
  /**
   * The deletions that failed, each with the cloud's error code if there was one. A failure to write a tag is stored
   * under `label:<key>`.
   */
  failed: ReadonlyMap<string, string | undefined>;
}

/**
 * The state of a deletion that the cloud has accepted.
 * - `gone`: the resource no longer exists.
 * - `pending`: it is still being deleted.
 * - `back`: it exists and is not being deleted. The engine sends the delete again, a limited number of times.
 * - `{ stuck }`: it is in a state that needs manual intervention. `remedy` tells the user what to do.
 */
export type Progress = 'gone' | 'pending' | 'back' | { stuck: string; remedy?: string };

/** An asynchronous operation that the cloud has accepted. The engine decides when to poll it. */
export interface Operation {
  /** Returns `gone` once the operation has succeeded. After `failed`, the engine retries the step in a later round. */
  poll(signal: AbortSignal): Promise<Progress | { failed: string }>;
  /** How long the cloud's last response asked us to wait before the next poll. */
  readonly retryAfterMs?: number;
}

/** How to re-read, delete and tag the resources of one kind, such as ports. */
export interface Kind<Data = unknown> {
  name: string;
  service: string;
  /**
   * The role of this kind's resources. The core uses it to tell whether a failed listing or `--skip` hides machines or
   * networks.
   */
  role?: Resource['role'];
  /**
   * Reads the resource again, so that the core can check it just before deleting it, or before deleting something whose
   * ownership depends on it. If the result does not include the resource, it counts as already deleted. Without this
   * method, the engine runs a whole scan instead.
   */
  reread?(resource: Resource<Data>, request: RereadRequest): Promise<FreshFacts<Data>[]>;
  /**
   * Returns whether `remove` is safe without a fresh read. That is so if the cloud answers 412 when the resource no
   * longer matches its `data`, or if the request names the exact entry that it removes. After a 412, the engine reads
   * and checks the resource again.
   */
  isConditional?(resource: Resource<Data>): boolean;
  /**
   * Set this if the cloud would delete the resource even while it is in use. Other steps that are ready then run first.
   */
  unguarded?: boolean;
  /**
   * Requests the deletion, and returns without waiting for it to finish. It must be safe to call again. The resource
   * has the `data` of its latest read.
   *
   * Return `gone` if the deletion is complete or the resource did not exist. Otherwise return `accepted`, which
   * requires `poll`, or an `Operation`.
   */
  remove(resource: Resource<Data>, context: StepContext): Promise<'gone' | 'accepted' | Operation>;
  /**
   * Checks many accepted deletions at once, and returns their progress by resource key. It is required if `remove` can
   * return `accepted`. For a resource that is missing from the result, the engine polls its `Operation` if it has one,
   * and otherwise treats it as pending.
   */
  poll?(resources: readonly Resource<Data>[], signal: AbortSignal): Promise<ReadonlyMap<string, Progress>>;
  /**
   * Writes the ownership tag `cloudreap-cluster=<cluster>` on the resource. It is required if the kind uses
   * `Inheritance.outlives`.
   */
  stamp?(resource: Resource<Data>, context: StepContext): Promise<void>;
  /**
   * Reads details that are too expensive for every scan. It is called when the resource looks like an orphan, and again
   * before it is deleted.
   */
  inspect?(resource: Resource<Data>, signal: AbortSignal): Promise<Inspection>;
  /** Set this if the scan reports `Resource.idle` for this kind. `prune --unowned` handles only such kinds. */
  reportsIdle?: boolean;
  /**
   * Reads facts about idleness that are too expensive for every scan. Only audits call it, for resources that no
   * cluster claims and that are not running. What it returns takes the place of the scan's own fields.
   */
  inspectIdleness?(resource: Resource<Data>, signal: AbortSignal): Promise<IdleFacts>;
  /**
   * Matches the keys in `Resource.labels` that the cloud or its tools write by themselves. A resource that has only such
   * keys counts as untagged.
   */
  systemTags?: RegExp;
  /** Lets `repair` write the ownership tag that `Resource.missingMark` reports as missing. */
  mark?: Marker<Data>;
  /** Lets `extend`, `keep` and `unkeep` write and remove their tags on this kind. */
  labeller?: Labeller<Data>;
  /**
   * Creates, next to the given resource, a new resource whose only job is to hold the tags of `keep` and `extend`. It
   * is called when all of a cluster's resources have a `tagHazard`. Later scans must report the new resource as the
   * cluster's, and its kind must have a `labeller`.
   */
  createTagHolder?(resource: Resource<Data>, cluster: string, context: LabelContext): Promise<void>;
  /**
   * Records that a teardown has begun. Implement it for a kind that represents a cluster's tag on a borrowed resource,
   * because that tag can be all that an interrupted teardown leaves behind.
   *
   * It writes `cloudreap-deleting.<cluster>=<value>` next to the cluster's tag. From then on, scans must report the
   * attachment while either tag exists, with `cloudreap-deleting` in its `labels`, and `remove` must remove both tags.
   */
  noteTeardown?(resource: Resource<Data>, value: string, context: LabelContext): Promise<void>;
  /** The shortest time between polls. */
  pollMs?: number;
  /** Roughly how long a deletion takes. It only decides what starts first when workers are scarce. */
  usualMs?: number;
  /** How long an accepted deletion may take before it counts as stuck. */
  settleMs?(resource: Resource<Data>): number;
}

export type IdleFacts = Pick<Resource, 'idleUnlessUsed' | 'idleSince'>;

export interface Inspection {
  /** Evidence that the resource is in use, as in `Purpose.inUse`. */
  inUse?: string;
  /** When the resource last changed, if the scan could not tell. */
  changedAt?: string;
  /** When a machine was powered off. A machine that no cluster owns is never deleted without this date. */
  poweredOffAt?: string;
}

/** Restores a missing ownership tag. */
export interface Marker<Data = unknown> {
  /**
   * Returns the tag as it would appear in `Resource.labels`. It is written only if another resource of the cluster
   * already has it.
   */
  label(cluster: string): string;
  write(resource: Resource<Data>, context: StepContext): Promise<void>;
}

/** Changes one key of `Resource.labels`, and must leave the other keys alone. `key` is in lower case. */
export interface Labeller<Data = unknown> {
  /** Sets the key to this value, replacing any other value that it has. */
  write(resource: Resource<Data>, key: string, value: string, context: LabelContext): Promise<void>;
  /** Removes the key. If the cloud cannot remove it, set it to `false`. */
  erase(resource: Resource<Data>, key: string, context: LabelContext): Promise<void>;
}

export type LabelContext = Pick<StepContext, 'signal' | 'wait'>;

/**
 * A `Kind` without its name and service. It requires `reread` or `isConditional`, so that a deletion never needs a
 * whole scan.
 */
export type Actions<Data = unknown> = Omit<Kind<Data>, 'name' | 'service'> &
  (Required<Pick<Kind<Data>, 'reread'>> | Required<Pick<Kind<Data>, 'isConditional'>>);

export interface RereadRequest extends ScanRequest {
  /**
   * If true, the resource is about to be deleted, and the result must also include everything that the cloud would
   * delete with it.
   */
  cascade: boolean;
  /** Returns whether the plan deletes the resource with this key. A link to such a resource needs no further checks. */
  goes(key: string): boolean;
}

export interface StepContext {
  cluster: string;
  signal: AbortSignal;
  /** The quirks that the plan was made with. */
  quirks: ReadonlySet<string>;
  /** Returns whether the plan deletes the resource with this key. */
  goes(key: string): boolean;
  /**
   * For a deletion that takes several requests: has the core check a fresh read that was made between them. It throws
   * if the step must not continue.
   */
  judge(read: readonly FreshFacts[]): void;
  /**
   * Waits for an operation that must finish before the next request is sent. It throws unless the operation succeeds.
   */
  wait(operation: Operation): Promise<void>;
}

import type { Host } from './host.ts';
import type { Claim, FreshFacts, Inventory, Resource } from './resource.ts';

/** What is known about a provider before its code is loaded. */
export interface ProviderEntry {
  name: string;
  /** Its command-line flags and the keys of its targets in the config. */
  settings: readonly SettingSpec[];
  /** Whether the environment names credentials for it. */
  detect(env: Host['env']): boolean;
  load(): Promise<Provider>;
}

export interface SettingSpec {
  /** In camel case. The flag is the same in kebab case. */
  key: string;
  type: 'string' | 'boolean' | 'strings';
  /** The value's name in `--help`. */
  placeholder?: string;
  description: string;
  /** The variable that stands in for it, so that a printed command can name the same target. */
  env?: string;
  /** It says something about the one cluster that a command names, so it is refused with several and with tags. */
  describesCluster?: boolean;
  /** For a string that picks the place. An audit takes its flag several times, and other commands once. */
  picksPlace?: boolean;
  /** For a boolean that stands for every value of the setting with this key. It needs `Provider.survey`. */
  every?: string;
}

/** Never holds a secret, since a saved plan stores it. Name a file or a variable instead. */
export type Settings = Readonly<Record<string, string | boolean | readonly string[] | undefined>>;

export interface Provider {
  name: string;
  /** Its rate-limit buckets with their defaults. `--skip` and `--rate` take these names. */
  services: Readonly<Record<string, ServiceLimits>>;
  /** Other names that people use for the services. */
  serviceAliases?: Readonly<Record<string, string>>;
  /** Logs in. Throws a `UsageError` that says what to check when it cannot. */
  connect(request: ConnectRequest, host: Host): Promise<Session>;
  /** Finds the places that a setting with `every` stands for. It throws as `connect` does. */
  survey?(request: ConnectRequest, host: Host): Promise<Survey>;
}

export interface Survey {
  sites: Site[];
  /** Parts of the cloud, such as a region, whose sites could not be found. */
  unreached?: { name: string; error: unknown }[];
  close?(): Promise<void>;
}

/** One of many places. */
export interface Site {
  /** It lasts as long as the place does, since a sweep files its state under it. */
  id: string;
  /** For people. It is unique within the survey. */
  name: string;
  /** With these in place of the `every` settings, `connect` reaches this place and no other. */
  settings: Settings;
  /** For one scan, which may share its listings with the other sites. Nothing is changed through it. */
  open(signal: AbortSignal): Promise<Session>;
}

export interface ServiceLimits {
  /** Requests a second. */
  rate: number;
  /** Requests in flight. */
  concurrency: number;
}

export interface ConnectRequest {
  settings: Settings;
  /** The cluster that the command names, if any, for settings that give a mark to a cluster that has none. */
  clusterId?: string;
  /** The claims that the core will add for the user's own tags, for a provider that reads more of what is owned. */
  userClaims?(resource: Pick<Resource, 'labels' | 'userTags'>): Claim[];
  /** This provider's section of metadata.json, with every key in lower case. It may hold secrets. */
  metadata?: Readonly<Record<string, unknown>>;
  signal: AbortSignal;
}

export interface Session {
  place: Place;
  /** The settings with which anybody's own login reaches this place. Notices print them, so none names a file or a user. */
  address?: Settings;
  kinds: readonly Kind[];
  /** Services that show machines, networks or their marks, beside those of the kinds with a role. A sweep needs them. */
  vitalServices?: readonly string[];
  /** Lists everything, and writes nothing. A failed read becomes a gap (see `ScanLog`); it does not throw. */
  scan(request: ScanRequest): Promise<Inventory>;
  /** Where to read its quotas, as far as the last scan shows. */
  quotas?(): QuotaSource[];
  /** Logs out. */
  close?(): Promise<void>;
}

/** The project, subscription or vCenter that a login reached. */
export interface Place {
  /** The same for every login to this place and for no other. A saved plan is refused where it differs. */
  id: string;
  label: string;
}

export interface QuotaSource {
  service: string;
  /** Gives none where the cloud reports none. A failure is only a warning. */
  read(signal: AbortSignal): Promise<Quota[]>;
}

export interface Quota {
  /** For people, and in the plural, such as `ports` or `volume GB`. */
  name: string;
  /** Where a place has one for each region. */
  region?: string;
  used: number;
  /** Absent if there is none. */
  limit?: number;
  /** How much of it a resource of the last scan holds. */
  heldBy(resource: Resource): number;
}

export interface ScanRequest {
  /** Services to leave unread. They are no gap. */
  skip: ReadonlySet<string>;
  signal: AbortSignal;
  history?: History;
  /** The clusters that the command names, if there are several. */
  clusters?: readonly string[];
}

/** How this session's removals have ended, by key. It only saves time and effort: a rerun needs none of it. */
export interface History {
  /** Seen to be gone, so a listing that still shows one may be stale. */
  removed: ReadonlySet<string>;
  /** With the cloud's own error code, if it gave one. A tag that could not be written is under `label:<key>`. */
  failed: ReadonlyMap<string, string | undefined>;
}

/**
 * - `pending`: still being deleted.
 * - `back`: it exists and is not being deleted, so the delete is sent again, a bounded number of times.
 * - `{ stuck }`: in a state that only a person can end. `remedy` says how.
 */
export type Progress = 'gone' | 'pending' | 'back' | { stuck: string; remedy?: string };

/** A change that the cloud has accepted, and reports on. The engine decides when to ask. */
export interface Operation {
  /** `gone` means that it has succeeded. After `failed`, the step is tried again in a later round. */
  poll(signal: AbortSignal): Promise<Progress | { failed: string }>;
  /** How long the cloud has last asked to be left alone. */
  readonly retryAfterMs?: number;
}

export interface Kind<Data = unknown> {
  name: string;
  service: string;
  /** The role that its resources have. It tells which gap or `--skip` hides machines and networks. */
  role?: Resource['role'];
  /**
   * Reads it again for the core to judge, just before its step or a step that rests on it. An answer that lacks the
   * resource means that it has gone. Without this, a whole scan is made instead.
   */
  reread?(resource: Resource<Data>, request: RereadRequest): Promise<FreshFacts<Data>[]>;
  /**
   * Whether `remove` needs no fresh read: the cloud answers 412 if the resource differs from its `data`, or the request
   * names the very entry that it takes off. After a 412, it is read and judged again.
   */
  isConditional?(resource: Resource<Data>): boolean;
  /** Nothing stops its deletion while it is in use, so its step gives way to those that are ready beside it. */
  unguarded?: boolean;
  /**
   * Asks for the deletion, and does not wait for it. `gone` means that the cloud has finished, or never had it. The
   * resource has the `data` of its latest read. It has to be safe to repeat.
   */
  remove(resource: Resource<Data>, context: StepContext): Promise<'gone' | 'accepted' | Operation>;
  /**
   * Looks at many accepted deletions at once, and answers by key. Needed if `remove` can return `accepted`. What it
   * leaves out is asked of its `Operation`, or else is pending.
   */
  poll?(resources: readonly Resource<Data>[], signal: AbortSignal): Promise<ReadonlyMap<string, Progress>>;
  /** Writes `cloudreap-cluster=<cluster>` on it. Needed if it can inherit with `outlives`. */
  stamp?(resource: Resource<Data>, context: StepContext): Promise<void>;
  /** A closer look than every scan can afford. It is taken when the resource seems an orphan, and before its step. */
  inspect?(resource: Resource<Data>, signal: AbortSignal): Promise<Inspection>;
  /** Its resources can have `idle`, so `prune --unowned` can judge the kind. */
  reportsIdle?: boolean;
  /** Lets a repair put its `missingMark` back. */
  mark?: Marker<Data>;
  /** Lets `extend`, `keep` and `unkeep` put their marks on it. */
  labeller?: Labeller<Data>;
  /**
   * For a cluster whose resources all have a `tagHazard`. It creates, beside this one, a resource whose only job is to
   * hold the tags of `keep` and `extend`. Later scans have to report that as the cluster's, with a labeller.
   */
  createTagHolder?(resource: Resource<Data>, cluster: string, context: LabelContext): Promise<void>;
  /**
   * For a cluster's tag on a borrowed resource, which can be all that an interrupted teardown leaves. It writes
   * `cloudreap-deleting.<cluster>` with this value beside that tag. The tie then has `cloudreap-deleting` in its `labels`,
   * exists while either tag does, and takes both off.
   */
  noteTeardown?(resource: Resource<Data>, value: string, context: LabelContext): Promise<void>;
  /** The shortest time between polls. */
  pollMs?: number;
  /** Roughly how long a deletion takes. It only decides what starts first when workers are scarce. */
  usualMs?: number;
  /** How long an accepted deletion may take before it counts as stuck. */
  settleMs?(resource: Resource<Data>): number;
}

export interface Inspection {
  /** As in `Purpose`. */
  inUse?: string;
  /** Where the scan gave no date. */
  changedAt?: string;
  /** For a machine. One that no cluster owns is never deleted without this. */
  poweredOffAt?: string;
}

export interface Marker<Data = unknown> {
  /** The mark as `Resource.labels` shows it. It is written only if something of the cluster bears it already. */
  label(cluster: string): string;
  write(resource: Resource<Data>, context: StepContext): Promise<void>;
}

/** Changes one key of `Resource.labels`, and no other. `key` is in lower case. */
export interface Labeller<Data = unknown> {
  /** Gives the key this one value. */
  write(resource: Resource<Data>, key: string, value: string, context: LabelContext): Promise<void>;
  /** Takes the key off or, where the cloud cannot, gives it the value `false`. */
  erase(resource: Resource<Data>, key: string, context: LabelContext): Promise<void>;
}

export type LabelContext = Pick<StepContext, 'signal' | 'wait'>;

/** What a kind's own file says about removing it. It is read again or deleted on condition, never by a whole scan. */
export type Actions<Data = unknown> = Omit<Kind<Data>, 'name' | 'service'> &
  (Required<Pick<Kind<Data>, 'reread'>> | Required<Pick<Kind<Data>, 'isConditional'>>);

export interface RereadRequest extends ScanRequest {
  /** It is about to be removed, so the answer also has to hold all that the cloud would delete with it. */
  cascade: boolean;
  /** Whether the plan removes the resource with this key. A link to one that goes needs no closer look. */
  goes(key: string): boolean;
}

export interface StepContext {
  cluster: string;
  signal: AbortSignal;
  /** The quirks that the plan was made with. */
  quirks: ReadonlySet<string>;
  /** Whether the plan removes the resource with this key. */
  goes(key: string): boolean;
  /** For a removal that takes several writes: has the core judge a read made between them, and throws to end the step. */
  judge(read: readonly FreshFacts[]): void;
  /** For a write that has to end before the next is sent. It throws unless the operation succeeds. */
  wait(operation: Operation): Promise<void>;
}

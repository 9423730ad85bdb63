// The options of the library's calls.
import type { KeepRule } from '../core/keep.ts';
import type { DestroyEvent } from '../engine/execute/events.ts';
import type { DestroyOptions } from '../operations/destroy/request.ts';
import type { OrphanOptions } from '../operations/prune/request.ts';
import type { PurgeChoices } from '../operations/purge/request.ts';
import type { Host, Log, ProviderEntry, Settings } from '../plugin/index.ts';

export interface Limit {
  signal?: AbortSignal;
  /** By default 30 minutes. */
  timeoutMs?: number;
}

export interface ConnectOptions extends Limit {
  /** The name of a built-in provider, or a provider of your own. */
  provider: string | ProviderEntry;
  /** The provider's flags in camel case, such as `{ cloud: 'ci' }`. */
  settings?: Settings;
  /** For a provider whose settings give an ownership tag to a cluster that has none. */
  clusterId?: string;
  /** Tag keys whose value is a cluster id, as the config's `marks`. */
  marks?: readonly string[];
  skip?: readonly string[];
  /** By service; `*` stands for every service. */
  rate?: Readonly<Record<string, number>>;
  concurrency?: Readonly<Record<string, number>>;
  /** Where credentials are looked for; by default the process's own. */
  env?: Host['env'];
  cwd?: string;
  /** You can pass a pino logger. By default nothing is logged. */
  log?: Log;
  /** The path of a journal for `cloudreap history` to read. By default none is written. */
  journal?: string;
  /** The path of a price list. Audits, plans and results then have monthly costs. */
  prices?: string;
}

export interface KubeconfigOptions {
  /** Each is a path, which stands for the file's current context, or a path with the context to use. */
  kubeconfigs?: readonly (string | { kubeconfig: string; context?: string })[];
}

export interface EventOptions {
  onEvent?(event: DestroyEvent): void;
}

export interface SaveOptions {
  /** The path at which a dry run stores its plan, for `apply`. */
  savePlan?: string;
}

type TeardownOptions = Limit &
  KubeconfigOptions &
  Pick<DestroyOptions, 'keep' | 'keepData' | 'deleteRetained' | 'failIfNotFound'>;

/** One cluster, by its id. */
export interface ClusterOptions extends TeardownOptions, Pick<DestroyOptions, 'aliases' | 'include'> {
  cluster: string;
}

/** Every resource that has all of the tags. */
export interface TagOptions extends TeardownOptions, Pick<DestroyOptions, 'include' | 'olderThanMs'> {
  tags: readonly string[];
}

/** Several clusters: a list of ids, those that match a pattern and that the guards allow, or both. */
export type BatchOptions = TeardownOptions &
  Pick<DestroyOptions, 'cluster' | 'select' | 'states' | 'olderThanMs'> &
  ({ cluster: readonly string[] } | { select: readonly string[] });

export interface AuditOptions
  extends Limit,
    KubeconfigOptions,
    Pick<OrphanOptions, 'cluster' | 'aliases' | 'olderThanMs' | 'keep'> {
  /** A cluster with no machine that is younger than this may be an install. By default one hour. */
  minAgeMs?: number;
  /** The tag keys that every resource outside a cluster should have. Those that lack one are listed in `untagged`. */
  requiredTags?: readonly string[];
  /** The tag keys whose value names an owner. By default `owner`. */
  ownerTags?: readonly string[];
}

export interface PruneOptions extends Limit, KubeconfigOptions, EventOptions, SaveOptions, OrphanOptions {
  dryRun?: boolean;
}

export interface PurgeOptions extends Limit, KubeconfigOptions, EventOptions, SaveOptions, PurgeChoices {
  dryRun?: boolean;
}

export interface RepairOptions extends Limit, Pick<OrphanOptions, 'cluster' | 'aliases' | 'keep'> {
  dryRun?: boolean;
}

export interface ProtectOptions extends Limit {
  cluster: string;
  /** The keep rules of the sweep, so that the result can say whether one of them keeps the cluster. */
  keep?: readonly KeepRule[];
}

/** Give exactly one of `forMs`, `until` and `cancel`. */
export interface ExtendOptions extends ProtectOptions {
  forMs?: number;
  until?: Date;
  /** Replaces the current extension even if it is longer. Without this, `extend` only postpones. */
  shorten?: boolean;
  /** Ends the current extension now. A sweep still gives a deletion notice and a grace period. */
  cancel?: boolean;
}

export interface ApplyOptions
  extends Limit,
    KubeconfigOptions,
    EventOptions,
    Pick<DestroyOptions, 'keep' | 'keepData'> {
  /** The path of a saved plan. */
  file: string;
  dryRun?: boolean;
}

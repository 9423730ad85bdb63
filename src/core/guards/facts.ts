// The input of the guards. The engine gathers it, so that the guards themselves do no I/O.
import type { Ownership } from '../ownership/ownership.ts';
import type { FirstSeen, SweepMark } from '../sweep/types.ts';

/** Which clusters the config's live sources list as wanted. */
export interface Liveness {
  /** Why each cluster is wanted, by its id in lower case. */
  wanted: ReadonlyMap<string, string>;
  /** The ids in `wanted` that no source lists, and that are there only because they may have been moved. */
  possiblyMoved?: ReadonlySet<string>;
  /** One sentence for each source that could not be read. */
  errors: readonly string[];
}

/** A protection tag that a sweep has seen. Times are ISO 8601. */
export interface RememberedProtection {
  /** `keep` is a keep tag on a machine or network, and `expiry` is `cloudreap-expires`. */
  type: 'whole-cluster' | 'keep' | 'extension' | 'expiry';
  until?: string;
  /** For an extension: when a sweep first saw a tag with this end. Earlier releases did not store it. */
  seenAt?: string;
  /** Fingerprints of some of the resources that had the tag. */
  resources: string[];
  /** Fingerprints of the resources that already had `cloudreap-keep=false` when the keep tag was seen. */
  unkept?: string[];
}

/** What earlier passes of a sweep saw of one cluster. */
export interface RememberedCluster {
  cluster: string;
  /** When a pass last recognised machines of the cluster, and the fingerprints of some of those machines. */
  machines?: { seenAt: string; resources: string[] };
  protections?: RememberedProtection[];
}

/** A sweep's state for one project, subscription or vCenter. Each map is keyed by cluster id. */
export interface Memory {
  /** The deletion notices. */
  marks: ReadonlyMap<string, SweepMark>;
  firstSeen: ReadonlyMap<string, FirstSeen>;
  clusters: ReadonlyMap<string, RememberedCluster>;
  /** When each resource that no cluster owns got its deletion notice. This map is keyed by the notice's id. */
  purges?: ReadonlyMap<string, string>;
  /** How long the sweep honours an extension after it first saw it. This comes from the config, and is not stored. */
  maxExtensionMs?: number;
}

export const NO_MEMORY: Memory = { marks: new Map(), firstSeen: new Map(), clusters: new Map() };

/** Another project, region, subscription or vCenter of the config. */
export interface OtherTarget {
  name: string;
  provider: string;
  /** Whether it belongs to the same target in the config. If so, protection that is found there applies here too. */
  isSameTarget: boolean;
  /** `id` and `ownership` are absent if it could not be reached. */
  id?: string;
  ownership?: Ownership;
  memory?: Memory;
  /** Why it may have machines that the scan did not show. */
  hidesMachines?: string;
  /** Why it may have protection that the scan did not show. */
  hidesProtection?: string;
}

export interface GuardFacts {
  /** Who owns what in one scan, with the keep rules applied. */
  ownership: Ownership;
  provider: string;
  /** In milliseconds since 1970. It is never later than the cloud's own time. */
  now: number;
  /** How far this host's clock is ahead of the cloud's. */
  clockAheadMs?: number;
  /** Whether a failed listing or a skipped service could hide a machine. */
  machinesHidden: boolean;
  /** The name of a skipped service that lists machines, networks or their keep tags, if there is one. */
  skippedVitalService?: string;
  live: Liveness;
  memory: Memory;
  others: readonly OtherTarget[];
}

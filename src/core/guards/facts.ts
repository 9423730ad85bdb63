// What the guards may consult. The engine gathers it, so that the guards themselves read nothing.
import type { Ownership } from '../ownership/ownership.ts';
import type { FirstSeen, SweepMark } from '../sweep/types.ts';

/** What the config's live sources say. */
export interface Liveness {
  /** Why each cluster is wanted, by its id in lower case. */
  wanted: ReadonlyMap<string, string>;
  /** One sentence for each source that could not be read. */
  errors: readonly string[];
}

/** A protection tag that a sweep has seen. Times are ISO 8601. */
export interface RememberedProtection {
  /** `keep` is a keep tag on a machine or network, and `expiry` is `cloudreap-expires`. */
  type: 'whole-cluster' | 'keep' | 'extension' | 'expiry';
  until?: string;
  /** Fingerprints of some of the resources that had the tag. */
  resources: string[];
  /** Fingerprints of the resources that already had `cloudreap-keep=false` then. */
  unkept?: string[];
}

/** What earlier passes of a sweep saw of one cluster. */
export interface RememberedCluster {
  cluster: string;
  /** The latest pass that recognised machines of it, with fingerprints of some. */
  machines?: { seenAt: string; resources: string[] };
  protections?: RememberedProtection[];
}

/** A sweep's state for one project, subscription or vCenter. Each map is by cluster id. */
export interface Memory {
  marks: ReadonlyMap<string, SweepMark>;
  sightings: ReadonlyMap<string, FirstSeen>;
  clusters: ReadonlyMap<string, RememberedCluster>;
}

export const NO_MEMORY: Memory = { marks: new Map(), sightings: new Map(), clusters: new Map() };

/** Another project, region, subscription or vCenter of the config. */
export interface OtherPlace {
  name: string;
  provider: string;
  /** Whether the same target of the config stands for it, so that protection there counts here. */
  isSameTarget: boolean;
  /** The id and the scan are absent if it was not reached. */
  id?: string;
  ownership?: Ownership;
  memory?: Memory;
  /** Why it may have machines that the scan did not show. */
  hidesMachines?: string;
  /** Why it may have protection that the scan did not show. */
  hidesProtection?: string;
}

export interface GuardFacts {
  /** One scan, judged with the keep rules. */
  ownership: Ownership;
  provider: string;
  /** In milliseconds since 1970. It is never later than the cloud's own time. */
  now: number;
  /** How far this host's clock is ahead of the cloud's. */
  clockAheadMs?: number;
  /** Whether a failed listing or a skipped service could hide a machine. */
  machinesHidden: boolean;
  /** A skipped service that shows machines, networks or their keep tags. */
  skippedVitalService?: string;
  live: Liveness;
  memory: Memory;
  others: readonly OtherPlace[];
}

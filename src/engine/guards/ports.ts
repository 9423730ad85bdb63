// What the guards need from the world outside the cloud. src/sweeper supplies each from the config.
import type { Referrer } from '../../core/ask/answer.ts';
import type { OtherPlace } from '../../core/guards/facts.ts';
import type { Selection } from '../../core/prune/orphans.ts';
import type { Roots } from '../../core/prune/roots.ts';
import type { Hub } from '../../core/sweep/types.ts';
import type { Documents } from './sweep-state.ts';

export interface LiveReading {
  /** Why each cluster is wanted, by its id in lower case. */
  wanted: Map<string, string>;
  /** For each id that a ClusterDeployment holds, whether the cluster is meant to outlive that object. */
  preserve: Map<string, boolean>;
  /** The lists that have entries, none of which looks like an infra id. */
  oddLists: { name: string; entries: string[] }[];
  hubs: Hub[];
  /** One for each source that could not be read. */
  errors: string[];
}

export interface OtherPlacesRequest {
  /** `target` is the other projects and regions of the same target, and `config` adds every other target. */
  scope: 'target' | 'config';
  /** Whether the scans must start after this request. Otherwise recent ones will do. */
  isFresh?: boolean;
}

export interface Kubeconfig {
  name: string;
  /** It was given on the command line, is in the config, or was found without anybody naming it. */
  origin: 'given' | 'config' | 'found';
  /** The cluster that it is said to be for. */
  expected?: string;
  /**
   * `own` lists only what the cluster's own teardown needs. A list that fails is in the result. Each referrer is passed
   * on as it is read, so that a read that runs out of time does not lose it.
   */
  read(depth: 'own' | 'all', onReferrer: (referrer: Referrer) => void, signal: AbortSignal): Promise<Roots>;
}

export interface HiveRequest {
  /** They may use another cluster's data. Their Secrets are read if the config says so. */
  running: readonly string[];
  /** They are to be destroyed although a live source lists them. Their Secrets are always read. */
  wanted: readonly string[];
}

export interface GuardPorts {
  /** For one project of a target that stands for many: that target's own, which remember Hive for them all. */
  sharedDocuments?: Documents;
  redact(text: string): string;
  /** It never rejects. */
  readLive(signal: AbortSignal): Promise<LiveReading>;
  /** A place that cannot be read is in the result, with the reason. */
  readOthers(request: OtherPlacesRequest, signal: AbortSignal): Promise<OtherPlace[]>;
  /** Lends every kubeconfig of the config, and Hive's for the clusters in the request. */
  withKubeconfigs<Result>(
    request: HiveRequest,
    signal: AbortSignal,
    work: (kubeconfigs: readonly Kubeconfig[]) => Promise<Result>,
  ): Promise<Result>;
}

/** For a command without a config. */
export const NO_CONFIG: GuardPorts = {
  redact: (text) => text,
  readLive: async () => ({ wanted: new Map(), preserve: new Map(), oddLists: [], hubs: [], errors: [] }),
  readOthers: async () => [],
  withKubeconfigs: (_request, _signal, work) => work([]),
};

export function describeUnreadSource(cause: string): string {
  return `a live source could not be read, so nothing is destroyed: ${cause}`;
}

/**
 * Reads the kubeconfigs' clusters, except those that are known to be none of `clusters`. `data` adds the lists that only
 * data needs. A list that fails is reported in the result.
 */
export type ReadRoots = (wanted: Selection, signal: AbortSignal) => Promise<Roots[]>;

// What the guards need from the world outside the cloud. src/sweeper supplies each from the config.
import type { Referrer } from '../../core/ask/answer.ts';
import type { ListedCluster } from '../../core/guards/cluster-objects.ts';
import type { OtherTarget } from '../../core/guards/facts.ts';
import type { Selection } from '../../core/prune/orphans.ts';
import type { Roots } from '../../core/prune/roots.ts';
import type { Hub } from '../../core/sweep/types.ts';
import type { Documents } from './sweep-state.ts';

export interface LiveReading {
  /** Why each cluster is wanted, by its id in lower case. */
  wanted: Map<string, string>;
  /** For the infra id of each ClusterDeployment, whether the cluster is meant to outlive that object. */
  preserve: Map<string, boolean>;
  /** The lists that have entries, none of which looks like an infra id. */
  oddLists: { name: string; entries: string[] }[];
  /** The Clusters of Cluster API. They are not in `wanted`, because only a scan shows all of their ids. */
  clusterObjects: ListedCluster[];
  hubs: Hub[];
  /** One message for each source that could not be read. */
  errors: string[];
}

export function createLiveReading(): LiveReading {
  return { wanted: new Map(), preserve: new Map(), oddLists: [], clusterObjects: [], hubs: [], errors: [] };
}

export interface OtherPlacesRequest {
  /** `target` reads the other projects and regions of the same target. `config` reads every other target too. */
  scope: 'target' | 'config';
  /** Whether the scans must start after this request. Otherwise recent ones will do. */
  isFresh?: boolean;
}

export interface Kubeconfig {
  name: string;
  /** Whether it was given on the command line, is in the config, or was found without anybody naming it. */
  origin: 'given' | 'config' | 'found';
  /** The cluster that it is said to be for. */
  expected?: string;
  /**
   * Reads the cluster. `own` lists only what the cluster's own teardown needs. A list that fails is reported in the
   * result. Each referrer is passed to `onReferrer` as soon as it is read, so that a timeout does not lose it.
   */
  read(depth: 'own' | 'all', onReferrer: (referrer: Referrer) => void, signal: AbortSignal): Promise<Roots>;
}

export interface HiveRequest {
  /** The running clusters, which may use another cluster's data. Their Secrets are read if the config says so. */
  running: readonly string[];
  /** The clusters that are to be destroyed although a live source lists them. Their Secrets are always read. */
  wanted: readonly string[];
}

export interface GuardPorts {
  /**
   * If the target covers many projects: the target's own documents, which record what Hive preserves for all of them.
   */
  sharedDocuments?: Documents;
  redact(text: string): string;
  /** Reads the live sources. It never rejects. */
  readLive(signal: AbortSignal): Promise<LiveReading>;
  /**
   * Scans the other projects, subscriptions and vCenters. One that cannot be read is in the result, with the reason.
   */
  readOthers(request: OtherPlacesRequest, signal: AbortSignal): Promise<OtherTarget[]>;
  /** Calls `work` with every kubeconfig of the config, and with Hive's kubeconfigs for the clusters in the request. */
  withKubeconfigs<Result>(
    request: HiveRequest,
    signal: AbortSignal,
    work: (kubeconfigs: readonly Kubeconfig[]) => Promise<Result>,
  ): Promise<Result>;
}

/** The ports for a command that has no config. */
export const NO_CONFIG: GuardPorts = {
  redact: (text) => text,
  readLive: async () => createLiveReading(),
  readOthers: async () => [],
  withKubeconfigs: (_request, _signal, work) => work([]),
};

export function describeUnreadSource(cause: string): string {
  return `no cluster is selected for deletion, because a live source could not be read: ${cause}`;
}

/**
 * Reads the kubeconfigs' clusters, except those that are known to be none of `clusters`. `data` adds the lists that only
 * data needs. A list that fails is reported in the result.
 */
export type ReadRoots = (wanted: Selection, signal: AbortSignal) => Promise<Roots[]>;

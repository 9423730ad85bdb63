// What the guards need from the world outside the cloud. src/sweeper supplies each from the config.
import type { OtherPlace } from '../../core/guards/facts.ts';
import type { Roots } from '../../core/prune/roots.ts';
import type { Hub } from '../../core/sweep/types.ts';
import type { Documents } from '../sweep/state.ts';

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

export interface GuardPorts {
  /** For one project of a target that stands for many: that target's own, which remember Hive for them all. */
  sharedDocuments?: Documents;
  redact(text: string): string;
  /** It never rejects. */
  readLive(signal: AbortSignal): Promise<LiveReading>;
  /** A place that cannot be read is in the result, with the reason. */
  readOthers(request: OtherPlacesRequest, signal: AbortSignal): Promise<OtherPlace[]>;
  /** Reads every kubeconfig of the config, and Hive's for these clusters. A list that fails is in the result. */
  readKubeconfigs(clusters: readonly string[], signal: AbortSignal): Promise<Roots[]>;
}

export function unreadSource(why: string): string {
  return `a live source could not be read, so nothing is destroyed: ${why}`;
}

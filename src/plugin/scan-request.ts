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

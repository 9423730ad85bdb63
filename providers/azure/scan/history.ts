/** What this session has learnt, by key. It only saves time and effort: a rerun needs none of it. */
export interface History {
  /** Seen to go. A listing that still shows one is checked. */
  removed: Set<string>;
  /** Its removal has failed. */
  troubled: Set<string>;
  /** Azure has refused its removal because of a lock. */
  locked: Set<string>;
  /** Private zones with no link to a cluster's network, each with the links that it had then. */
  unrelatedZones: Map<string, string>;
}

export function newHistory(): History {
  return { removed: new Set(), troubled: new Set(), locked: new Set(), unrelatedZones: new Map() };
}

// What a write does to a cloud's machines and data. It is read from the request and the simulator, not from a report.
import type { Exchange } from '../../../simulators/shared/server.ts';

export interface Removal {
  /** The snapshot's key. */
  key: string;
  /** Powering a machine off, or taking a port or disk from it, counts as `machine`. A root disk is not `data`. */
  type: 'machine' | 'data' | 'other';
}

export interface RemovalWatcher {
  /** What this write begins to remove. It is called just before the cloud gets the write. */
  listRemovals(write: Exchange): Removal[];
  /** The keys of the machines that exist now, also while their deletion is under way. */
  listMachines(): string[];
}

import type { Documents } from '../../engine/guards/sweep-state.ts';

/** The exclusive lock for sweeping one target. */
export interface TargetLock {
  documents: Documents;
  /** Aborts if the lock is lost. */
  signal: AbortSignal;
  release(): Promise<void>;
}

export interface StateStore {
  /** Locks the target. If someone else holds the lock, it returns a sentence that names the holder. */
  take(target: string, signal: AbortSignal): Promise<TargetLock | string>;
  /** Opens the target's documents without a lock, for a dry run or another caller that only reads them. */
  peek(target: string, signal: AbortSignal): Documents;
  close(): Promise<void>;
}

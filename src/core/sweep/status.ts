import type { TrendPoint } from './trend.ts';

/** How one target of a daemon's config is doing. Times are ISO 8601. */
export interface TargetStatus {
  name: string;
  provider: string;
  /**
   * - `waiting`: no pass has ended yet.
   * - `busy`: another process is sweeping the target.
   * - `not-swept`: this daemon was not told to sweep it.
   */
  state: 'waiting' | 'ok' | 'blocked' | 'failing' | 'busy' | 'not-swept';
  /** When the target entered that state, or else when the daemon started. */
  since: string;
  /** When the current pass started, if one is running. */
  passStartedAt?: string;
  lastSuccessAt?: string;
  problem?: string;
  trend: readonly TrendPoint[];
}

/** What `/status.json` serves, and what each of the daemon's pages starts with. */
export interface DaemonStatus {
  /** Whether its scheduled passes delete. This is false for a daemon that was started as a dry run. */
  armed: boolean;
  /** This is absent once the daemon is stopping. */
  nextPassAt?: string;
  targets: TargetStatus[];
}

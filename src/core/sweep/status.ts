import type { TrendPoint } from './trend.ts';

/** How one target of a daemon's config is doing. Times are ISO 8601. */
export interface TargetStatus {
  name: string;
  provider: string;
  /** `waiting`: no pass has ended. `busy`: another process sweeps it. `not-swept`: this daemon is not told to. */
  state: 'waiting' | 'ok' | 'blocked' | 'failing' | 'busy' | 'not-swept';
  /** When it came into that state, or when the daemon started. */
  since: string;
  /** For a pass that is under way. */
  passStartedAt?: string;
  lastSuccessAt?: string;
  problem?: string;
  trend: readonly TrendPoint[];
}

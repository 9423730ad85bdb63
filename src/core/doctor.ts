// The result types of `cloudreap doctor`.
export interface Check {
  /** The name of the target in the config, or else of its provider. A check that concerns all targets has none. */
  target?: string;
  name: string;
  status: 'ok' | 'warning' | 'skipped' | 'failed';
  detail: string;
  /** What the user can do to fix the problem. */
  remedy?: string;
}

/** The object that `doctor --format json` prints. */
export interface DoctorReport {
  schemaVersion: 1;
  type: 'doctor';
  outcome: 'healthy' | 'problems';
  /** 2 for a bad config or login, 1 for anything else that failed. */
  exitCode: 0 | 1 | 2;
  checks: Check[];
}

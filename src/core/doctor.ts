export interface Check {
  /** The target's name in the config, or its provider's. Absent for what concerns them all. */
  target?: string;
  name: string;
  status: 'ok' | 'warning' | 'skipped' | 'failed';
  detail: string;
  /** What to do about it. */
  remedy?: string;
}

/** `doctor --format json` prints it as it is. */
export interface DoctorReport {
  schemaVersion: 1;
  type: 'doctor';
  outcome: 'healthy' | 'problems';
  /** 2 for a bad config or login, 1 for anything else that failed. */
  exitCode: 0 | 1 | 2;
  checks: Check[];
}

import type { Mode } from './decide.ts';
import type { Notice } from './events.ts';

/** How the latest work on one cluster ended. */
export interface Result extends Notice {
  /** The exit code that it gives to `--once`. By default 0. */
  exitCode?: 1 | 3;
  /** When to work on the cluster again if nothing changes. `backoff` waits longer after each failure. */
  retry?: number | 'backoff';
  /** It is not worth an Event. */
  isQuiet?: boolean;
  /** The finalizer is what holds up the cluster's deletion. */
  isBlocking?: boolean;
  isRecordFailing?: boolean;
}

export interface Status extends Result {
  namespace: string;
  /** The Cluster's name. */
  name: string;
  mode?: Mode;
}

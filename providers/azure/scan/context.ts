import type { History, ScanLog, ScanRequest } from 'cloudreap/plugin';
import type { Cloud } from '../kinds/shared/kind.ts';

/** The session, request and log that all the reads of one scan share. */
export interface Scan extends Cloud, ScanRequest {
  history: History;
  clusters: readonly string[];
  log: ScanLog;
}

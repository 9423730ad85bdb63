import type { ScanLog, ScanRequest } from 'cloudreap/plugin';
import type { Cloud } from '../kinds/shared/kind.ts';

/** The session, request and log that all the reads of one scan share. */
export interface Scan extends Cloud, Required<Omit<ScanRequest, 'isInterim'>> {
  log: ScanLog;
}

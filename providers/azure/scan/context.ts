import type { ScanLog, ScanRequest } from 'cloudreap/plugin';
import type { Cloud } from '../kinds/shared/kind.ts';

/** One scan, as its reads share it. */
export interface Scan extends Cloud, Required<ScanRequest> {
  log: ScanLog;
}

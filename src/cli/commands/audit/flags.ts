import type { Finding } from '../../../core/audit/report.ts';
import type { OrphanFlags, OutputFlags, TargetFlags } from '../../command.ts';

export interface Flags extends TargetFlags, OutputFlags, OrphanFlags {
  clusterId?: string;
  alias?: string[];
  failOnLeaks?: boolean;
  failOn?: Finding[];
  requireTag?: string[];
  ownerTag?: string[];
  minAge: string;
  compare?: string;
  timeout: string;
}

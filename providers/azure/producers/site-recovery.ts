import type { Facts } from '../facts.ts';
import type { Producer, Subject } from './producer.ts';

const DISK_NAME = /-asrreplica$|^ms-asr-|^asrseeddisk-/i;
const DISK_TAGS = ['asr-replicadisk', 'asrseeddisk'];

/** Revoking its access, as for any other exported disk, would break the replication. */
const PROTECTION = {
  reason: 'is a replica that Site Recovery writes to',
  remedy: 'disable replication in the Recovery Services vault. If it is already disabled, delete the disk manually',
};

/**
 * Azure Site Recovery, which is closed source. Its disks are attached to no machine until a failover, and some of them
 * have the state `Unattached`, so only their names and tags show that they are in use.
 */
export const siteRecovery: Producer = {
  name: 'site-recovery',
  source: 'https://github.com/dolevshor/azure-orphan-resources',
  hasMade: isReplica,
  describe: { disk: (subject, facts) => (isReplica(subject) ? describeReplica(facts) : undefined) },
};

function isReplica({ kind, record, tags }: Subject): boolean {
  return kind === 'disk' && (DISK_NAME.test(record.name) || DISK_TAGS.some((key) => tags.has(key)));
}

/** After a failover it is an ordinary disk of its machine. */
function describeReplica({ usedBy = [] }: Facts): Facts | undefined {
  return usedBy.length
    ? undefined
    : { traits: { idle: undefined, holdsData: true, protection: PROTECTION }, unusedEvidence: undefined };
}

// Cinder and Manila refuse a delete with one message for every cause, so the record has to show which one applies.
import { CloudError } from 'cloudreap/plugin';
import type { Stored } from '../../client/records.ts';

/** Explains a refused delete, if the cause is one that only a person can resolve. */
export function findObstacle(record: Stored): CloudError | undefined {
  const group = record.group_id ?? record.consistencygroup_id ?? record.share_group_id;
  if (group)
    return new CloudError('fatal', `it is in the group ${group}`, {
      remedy: 'delete it together with that group, or remove it from the group',
    });
  if (record.has_replicas) return new CloudError('fatal', 'it has replicas', { remedy: 'delete its replicas first' });
  // This matches Manila's states, such as extending_error. Cinder's start with "error", and do not prevent a delete.
  if (record.status?.endsWith('_error'))
    return new CloudError('fatal', `its status is ${record.status}`, {
      remedy: "ask the cloud's admin to reset its state",
    });
  return undefined;
}

// While a disk or snapshot has a shared access signature (SAS), Azure refuses to delete it, and a deletion of its group
// never ends. See https://github.com/Azure/azure-cli/issues/6927. Somebody may be copying it, so we never revoke one.
import { type Protection, quoteArgument } from 'cloudreap/plugin';
import { parseType } from '../../client/ids.ts';
import { type ArmRecord, getText } from '../../client/records.ts';

const EXPORTED_STATES = /^(ActiveSAS|ActiveSASFrozen|ActiveUpload)$/i;

export function findExport(record: ArmRecord): Protection | undefined {
  const state = getText(record, 'properties.diskState') ?? '';
  if (!EXPORTED_STATES.test(state)) return undefined;
  const command = parseType(record.id).endsWith('/snapshots') ? 'snapshot' : 'disk';
  return {
    reason: `is being exported through a shared access signature (${state}), so Azure refuses to delete it`,
    remedy: `wait for the export to end, or run az ${command} revoke-access --ids ${quoteArgument(record.id)}`,
  };
}

import {
  CloudError,
  type FreshFacts,
  hasStatus,
  isRecord,
  type Link,
  type Operation,
  type RereadRequest,
  type Resource,
  type StepContext,
} from 'cloudreap/plugin';
import type { Arm } from '../client/arm.ts';
import { sameId } from '../client/ids.ts';
import { ArmOperation, isUnderWay, type Probe } from '../client/operation.ts';
import { textAt } from '../client/records.ts';
import { type AzureKind, type Data, PATIENCE } from './shared/kind.ts';
import { ATTACHMENTS, subnet } from './subnet.ts';

/** A security group, route table or NAT gateway on a subnet that stays. */
export const subnetAssociation: AzureKind = {
  name: 'subnet-association',
  service: 'network',
  actions: ({ arm }) => ({
    ...PATIENCE,
    reread: (tie, request) => reread(arm, tie, request),
    remove: (tie, context) => detach(arm, tie, context),
  }),
};

/** An attachment protects whoever is on its subnet, so somebody who has moved in since keeps it. */
async function reread(arm: Arm, { key, data }: Resource<Data>, request: RereadRequest): Promise<FreshFacts<Data>[]> {
  const record = await arm.read(data.hostId ?? '', request.signal);
  if (!record || !propertyWith(record, data.attachmentId)) return [];
  const users = data.isBorrowed ? [] : await arm.usersAmong(subnet.describe?.(record).usedBy ?? [], request);
  const links = users.map((from): Link => ({ relation: 'keeps', from, to: key }));
  return [{ key, claims: [], links, data: { ...data, record } }];
}

function propertyWith(record: unknown, attachmentId: string | undefined): string | undefined {
  return ATTACHMENTS.find((name) => sameId(textAt(record, `properties.${name}.id`), attachmentId));
}

/** Writes the subnet back as it was just read, less the one attachment. Its ETag guards against anybody else's change. */
async function detach(
  arm: Arm,
  { data: { hostId = '', attachmentId, record } }: Resource<Data>,
  { signal }: StepContext,
): Promise<Operation | 'gone'> {
  const property = propertyWith(record, attachmentId);
  if (!record || !property || !isRecord(record.properties)) return 'gone';
  const { [property]: _attachment, ...properties } = record.properties;
  const call = await arm.call(hostId, signal);
  const body = { id: record.id, name: record.name, properties };
  const reply = await arm.rest
    .send({ ...call, method: 'PUT', body, etag: textAt(record, 'etag') })
    .catch((error: unknown) => {
      if (!hasStatus(error, 412)) throw error;
      // Every interface that leaves the subnet changes its ETag, so reading again is enough.
      throw new CloudError('conflict', error.message, { patienceMs: 60_000 });
    });
  const probe: Probe = async (later) => {
    const now = await arm.read(hostId, later);
    if (textAt(now, 'properties.provisioningState') === 'Updating') return 'pending';
    return propertyWith(now, attachmentId) ? 'back' : 'gone';
  };
  return isUnderWay(reply) ? new ArmOperation(arm.rest, call.service, probe, reply) : 'gone';
}

import {
  CloudError,
  type FreshFacts,
  isRecord,
  type Link,
  type RereadRequest,
  type Resource,
  type StepContext,
} from '../../../src/plugin/index.ts';
import { type Arm, RESOURCES_API } from '../client/arm.ts';
import { isNotFound } from '../client/errors.ts';
import { sameId } from '../client/ids.ts';
import { Operation, type Probe } from '../client/operation.ts';
import { tagOf, textAt } from '../client/records.ts';
import { factsOf } from '../kinds/index.ts';
import { usersAmong } from '../kinds/shared/reread.ts';
import { ATTACHMENTS } from '../kinds/virtual-network.ts';
import type { Data } from '../scan/drafts.ts';

const PATIENCE_MS = 60_000;

/** The Tags API changes the named tags and no others, so nobody's edit is overwritten. */
export async function patchTags(
  arm: Arm,
  id: string,
  operation: 'Merge' | 'Delete',
  tags: Record<string, string>,
  signal: AbortSignal,
): Promise<Operation | undefined> {
  const url = arm.rest.url(`${id}/providers/Microsoft.Resources/tags/default`, { 'api-version': RESOURCES_API });
  const reply = await arm.rest
    .send({ service: 'resources', signal, method: 'PATCH', url, body: { operation, properties: { tags } } })
    .catch(async (error: unknown) => {
      // A 404 may be about the Tags API, and a stamp that was never written must not pass for one.
      if (!isNotFound(error) || (await arm.read(id, signal))) throw error;
      return undefined;
    });
  if (reply?.status !== 202) return undefined;
  const since = performance.now();
  const probe: Probe = async (later) => {
    const item = await arm.read(id, later);
    const isDone =
      !item ||
      Object.entries(tags).every(
        ([key, value]) => (tagOf(item, key.toLowerCase()) === value) === (operation === 'Merge'),
      );
    return isDone ? 'gone' : performance.now() - since < PATIENCE_MS ? 'pending' : 'back';
  };
  return new Operation(arm.rest, 'resources', probe, reply);
}

export function removeSharedTag(
  arm: Arm,
  { data: { hostId = '', tags = {} } }: Resource<Data>,
  { signal }: StepContext,
): Promise<Operation | undefined> {
  return patchTags(arm, hostId, 'Delete', tags, signal);
}

/** An attachment protects whoever is on its subnet, so somebody who has moved in since keeps it. */
export async function rereadAssociation(
  arm: Arm,
  { key, data }: Resource<Data>,
  request: RereadRequest,
): Promise<FreshFacts<Data>[]> {
  const item = await arm.read(data.hostId ?? '', request.signal);
  if (!item || !propertyWith(item, data.attachmentId)) return [];
  const users = data.isBorrowed ? [] : await usersAmong(arm, factsOf(item).usedBy ?? [], request);
  const links = users.map((from): Link => ({ relation: 'keeps', from, to: key }));
  return [{ key, claims: [], links, data: { ...data, item } }];
}

function propertyWith(subnet: unknown, attachmentId: string | undefined): string | undefined {
  return ATTACHMENTS.find((name) => sameId(textAt(subnet, `properties.${name}.id`), attachmentId));
}

/** Writes the subnet back as it was just read, less the one attachment. Its ETag guards against anybody else's change. */
export async function detachFromSubnet(
  arm: Arm,
  { data: { hostId = '', attachmentId, item: subnet } }: Resource<Data>,
  { signal }: StepContext,
): Promise<Operation | undefined> {
  const property = propertyWith(subnet, attachmentId);
  if (!subnet || !property || !isRecord(subnet.properties)) return undefined;
  const { [property]: _attachment, ...properties } = subnet.properties;
  const call = await arm.call(hostId, signal);
  const body = { id: subnet.id, name: subnet.name, properties };
  const reply = await arm.rest
    .send({ ...call, method: 'PUT', body, etag: textAt(subnet, 'etag') })
    .catch((error: unknown) => {
      if (!(error instanceof CloudError) || error.status !== 412) throw error;
      // Every interface that leaves the subnet changes its ETag, so reading again is enough.
      throw new CloudError('conflict', error.message, { patienceMs: PATIENCE_MS });
    });
  const probe: Probe = async (later) => {
    const now = await arm.read(hostId, later);
    if (textAt(now, 'properties.provisioningState') === 'Updating') return 'pending';
    return propertyWith(now, attachmentId) ? 'back' : 'gone';
  };
  return Operation.isUnderWay(reply) ? new Operation(arm.rest, call.service, probe, reply) : undefined;
}

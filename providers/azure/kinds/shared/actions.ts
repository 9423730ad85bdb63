import { CloudError, type Progress, type Resource, STAMP_KEY, type StepContext } from '../../../../src/plugin/index.ts';
import type { Arm } from '../../client/arm.ts';
import { isNotFound } from '../../client/errors.ts';
import { Operation, type Probe } from '../../client/operation.ts';
import { type Item, textAt } from '../../client/records.ts';
import type { Reply } from '../../client/wire.ts';
import { patchTags } from '../../remove/ties.ts';
import type { Data } from '../../scan/drafts.ts';
import { roleAssignment } from '../identity.ts';
import { specOf } from '../index.ts';
import { networkInterface } from '../network-interface.ts';
import { resourceGroup } from '../resource-group.ts';

/** An accepted delete may take a moment to show in the resource's state. */
const GRACE_MS = 30_000;

const isDeleting = (item: Item | undefined): boolean => textAt(item, 'properties.provisioningState') === 'Deleting';

function probeFor(arm: Arm, id: string): Probe {
  const since = performance.now();
  return async (signal): Promise<Progress> => {
    const item = await arm.read(id, signal);
    if (!item) return 'gone';
    const isGoing =
      isDeleting(item) || performance.now() - since < GRACE_MS || (await arm.isGroupBeingDeleted(id, signal));
    return isGoing ? 'pending' : 'back';
  };
}

/** An interface in the state Failed may refuse to go until it has been written back unchanged. */
async function mendIfFailed(arm: Arm, item: Item, signal: AbortSignal): Promise<void> {
  const etag = textAt(item, 'etag');
  // Without an ETag, the write could bring back what another run has just deleted.
  if (textAt(item, 'properties.provisioningState') !== 'Failed' || etag === undefined) return;
  try {
    const call = await arm.call(item.id, signal);
    const reply = await arm.rest.send({ ...call, method: 'PUT', body: item, etag });
    if (Operation.isUnderWay(reply))
      await new Operation(arm.rest, call.service, () => Promise.resolve('gone'), reply).finish(signal);
  } catch (error) {
    // The delete is tried all the same, and its answer is the one to report.
    if (!(error instanceof CloudError) || error.kind === 'changed') throw error;
  }
}

/** A record's ETag lets Azure itself refuse if it has changed since the scan. A role assignment cannot change hands. */
export function isConditional({ kind, data }: Resource<Data>): boolean {
  return data.etag !== undefined || kind === roleAssignment.kind;
}

export async function removeResource(
  arm: Arm,
  { id, data }: Resource<Data>,
  { signal }: StepContext,
): Promise<Operation | undefined> {
  const { item } = data;
  const spec = specOf(id);
  const follow = (reply?: Reply): Operation => new Operation(arm.rest, spec.service, probeFor(arm, id), reply);
  if (spec === resourceGroup && isDeleting(item)) return follow();
  if (spec === networkInterface && item) await mendIfFailed(arm, item, signal);
  try {
    const reply = await arm.rest.send({
      ...(await arm.call(id, signal, spec.deleteQuery)),
      method: 'DELETE',
      etag: data.etag,
    });
    return Operation.isUnderWay(reply) ? follow(reply) : undefined;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    if (
      error instanceof CloudError &&
      error.kind === 'conflict' &&
      (error.code === 'ResourceGroupBeingDeleted' || isDeleting(item))
    )
      return follow();
    throw error;
  }
}

export async function stampResource(arm: Arm, { id }: Resource<Data>, context: StepContext): Promise<void> {
  const operation = await patchTags(arm, id, 'Merge', { [STAMP_KEY]: context.cluster }, context.signal);
  await operation?.finish(context.signal);
}

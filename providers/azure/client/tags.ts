import type { Operation } from 'cloudreap/plugin';
import type { Arm } from './arm.ts';
import { isNotFound } from './errors.ts';
import { ArmOperation, type Probe } from './operation.ts';
import { getTag } from './records.ts';
import { RESOURCES_API } from './versions.ts';

const TAG_TIMEOUT_MS = 60_000;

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
      // A 404 may be about the Tags API and not the resource. A tag that was never written must not count as written.
      if (!isNotFound(error) || (await arm.read(id, signal))) throw error;
      return undefined;
    });
  if (reply?.status !== 202) return undefined;
  const since = performance.now();
  const probe: Probe = async (pollSignal) => {
    const record = await arm.read(id, pollSignal);
    const isDone =
      !record ||
      Object.entries(tags).every(
        ([key, value]) => (getTag(record, key.toLowerCase()) === value) === (operation === 'Merge'),
      );
    if (isDone) return 'gone';
    return performance.now() - since < TAG_TIMEOUT_MS ? 'pending' : 'back';
  };
  return new ArmOperation(arm.rest, 'resources', probe, reply);
}

import {
  type Actions,
  CloudError,
  groupBy,
  type LabelContext,
  type Labeller,
  labelsUnder,
  type Operation,
  type Progress,
  type Resource,
  STAMP_KEY,
} from 'cloudreap/plugin';
import type { Arm } from '../../client/arm.ts';
import { isNotFound } from '../../client/errors.ts';
import { parseGroupId } from '../../client/ids.ts';
import { ArmOperation, isUnderWay, type Probe } from '../../client/operation.ts';
import { type ArmRecord, getText } from '../../client/records.ts';
import type { Reply } from '../../client/rest.ts';
import { patchTags } from '../../client/tags.ts';
import { INSTALLER_PREFIX } from '../../producers/openshift-installer.ts';
import { resourceGroup } from '../resource-group.ts';
import { GroupDeletion } from './group-deletion.ts';
import { type AzureKind, type Cloud, type Data, isDnsRecord, POLLING } from './kind.ts';
import { toKey } from './lookup.ts';
import { rereadResource } from './reread.ts';

/** An accepted delete may take a moment to show in the resource's state. */
const GRACE_MS = 30_000;
/** From this many deletions of one kind in one group, a listing is cheaper than asking about each. */
const MIN_DELETIONS_TO_LIST = 6;

const isDeleting = (record: ArmRecord | undefined): boolean =>
  getText(record, 'properties.provisioningState') === 'Deleting';

function createProbe(arm: Arm, id: string): Probe {
  const since = performance.now();
  return async (signal): Promise<Progress> => {
    const record = await arm.read(id, signal);
    if (!record) return 'gone';
    const isBeingDeleted =
      isDeleting(record) || performance.now() - since < GRACE_MS || (await arm.isGroupBeingDeleted(id, signal));
    return isBeingDeleted ? 'pending' : 'back';
  };
}

/** Creates the actions that work for any Resource Manager type. A kind can replace them with its `actions`. */
export function createDefaultActions(cloud: Cloud, kind: AzureKind): Actions<Data> {
  const { arm } = cloud;
  const patch = async (
    id: string,
    how: 'Merge' | 'Delete',
    name: string,
    value: string,
    { signal, wait }: LabelContext,
  ): Promise<void> => {
    const operation = await patchTags(arm, id, how, { [name]: value }, signal);
    if (operation) await wait(operation);
  };
  const labeller: Labeller = {
    write: ({ id }, key, value, context) => patch(id, 'Merge', key, value, context),
    async erase({ id, labels }, key, context): Promise<void> {
      for (const { name, value } of labelsUnder(labels, key)) await patch(id, 'Delete', name, value, context);
    },
  };
  return {
    ...POLLING,
    role: kind.role,
    reread: (resource, request) => rereadResource(cloud, resource, request),
    remove: (resource, { signal }) => remove(arm, kind, resource, signal),
    poll: (resources, signal) => pollByListing(arm, kind, resources, signal),
    stamp: ({ id }, context) => patch(id, 'Merge', STAMP_KEY, context.cluster, context),
    // A DNS record has metadata in place of tags.
    labeller: isDnsRecord(kind) ? undefined : labeller,
    mark: isDnsRecord(kind)
      ? undefined
      : {
          label: (cluster) => `${INSTALLER_PREFIX}${cluster}=owned`,
          write: ({ id }, context) => patch(id, 'Merge', INSTALLER_PREFIX + context.cluster, 'owned', context),
        },
  };
}

async function remove(
  arm: Arm,
  kind: AzureKind,
  { id, data: { record, etag } }: Resource<Data>,
  signal: AbortSignal,
): Promise<Operation | 'gone'> {
  const follow = (reply?: Reply): Operation => {
    const operation = new ArmOperation(arm.rest, kind.service, createProbe(arm, id), reply);
    return kind === resourceGroup ? new GroupDeletion(arm, id, operation) : operation;
  };
  if (kind === resourceGroup && isDeleting(record)) return follow();
  try {
    const reply = await arm.rest.send({ ...(await arm.call(id, signal, kind.deleteQuery)), method: 'DELETE', etag });
    return isUnderWay(reply) ? follow(reply) : 'gone';
  } catch (error) {
    if (isNotFound(error)) return 'gone';
    const isConflict = error instanceof CloudError && error.kind === 'conflict';
    if (isConflict && (error.code === 'ResourceGroupBeingDeleted' || isDeleting(record))) return follow();
    throw error;
  }
}

/**
 * Follows many deletions with one listing for each group. A resource that gets no answer here, for example because the
 * listing failed, is followed by its own operation.
 */
async function pollByListing(
  arm: Arm,
  kind: AzureKind,
  resources: readonly Resource[],
  signal: AbortSignal,
): Promise<Map<string, Progress>> {
  const answers = new Map<string, Progress>();
  const pollGroup = async ([group, members]: [string | undefined, Resource[]]): Promise<void> => {
    if (!group || members.length < MIN_DELETIONS_TO_LIST || typeof kind.listing !== 'string') return;
    const states = new Map(
      await arm.listType(group, kind, signal, (record) => [toKey(record.id), isDeleting(record)] as const),
    );
    for (const { key } of members)
      if (states.get(key) !== false) answers.set(key, states.has(key) ? 'pending' : 'gone');
  };
  await Promise.allSettled([...groupBy(resources, ({ id }) => parseGroupId(id)?.toLowerCase())].map(pollGroup));
  return answers;
}

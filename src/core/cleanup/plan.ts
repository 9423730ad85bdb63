// Plans a cleanup: a teardown of only those resources that the cluster's controllers and CSI drivers created.
import type { History, Resource } from '../../plugin/index.ts';
import { addAnswerTags } from '../ask/tag-steps.ts';
import { formatName, isMachine } from '../inventory.ts';
import { Ownership } from '../ownership/ownership.ts';
import type { Block, Cause } from '../plan/blocks.ts';
import { sortTopologically } from '../plan/graph.ts';
import { putPartsFirst } from '../plan/order.ts';
import { type Plan, planCluster } from '../plan/plan.ts';
import { listWithChildren } from './ownership.ts';
import type { Leftovers } from './select.ts';

export interface CleanupOptions {
  quirks?: ReadonlySet<string>;
  failed?: History['failed'];
  canLabel(resource: Resource): boolean;
  /** The infrastructure provider is still deleting its own resources, so what they block is left to a later cleanup. */
  isProviderWorking?: boolean;
}

export function planCleanup(
  { ownership: whole, own, exceptions }: Leftovers,
  cluster: string,
  options: CleanupOptions,
): Plan {
  const { inventory } = whole;
  const families = own.flatMap((resource) => listWithChildren(inventory, resource));
  const ownership = new Ownership(inventory, { ...whole.policy, only: new Set(families.map(({ key }) => key)) });
  const inUse = new Map<string, Cause>();
  for (const resource of own) {
    const cause = exceptions.get(resource) ?? findLiveBackend(whole, resource);
    if (cause) inUse.set(resource.key, cause);
  }
  const plan = planCluster(ownership, cluster, { ...options, inUse });
  putPartsFirst(plan.steps);

  const awaitsProvider = ({ resource }: Cause): boolean =>
    options.isProviderWorking === true &&
    resource !== undefined &&
    whole.owns(cluster, resource) &&
    !ownership.owns(cluster, resource);
  const blocks = new Map(
    Array.from(plan.blocks, ([resource, block]) => [resource, settleBlock(block, awaitsProvider(block.cause))]),
  );
  for (const [resource, cause] of exceptions) blocks.set(resource, { state: cause.state, blockers: [], cause });
  const listed = [...own, ...plan.removals.keys(), ...exceptions.keys()];
  const picked = { noun: "a leftover of the cluster's controllers", evidence: new Map(listed.map((one) => [one, []])) };
  // The sort drops the steps of a cycle. They are added back, so that the report lists them as left.
  const steps = [...new Set([...sortTopologically(plan.steps), ...plan.steps])];
  return addAnswerTags({ ...plan, steps, blocks, picked }, options);
}

/** A load balancer that sends traffic to a machine serves somebody, because the cluster's own machines are deleted. */
function findLiveBackend({ inventory }: Ownership, resource: Resource): Cause | undefined {
  const backends = (resource.backends ?? []).flatMap((key) => inventory.get(key) ?? []);
  const [machine] = backends.flatMap((one) => (isMachine(one) ? one : inventory.listAttachedMachines(one)));
  if (!machine) return undefined;
  const reason = `${formatName(resource)} still sends traffic to ${formatName(machine)}`;
  return { state: 'blocked', reason, remedy: 'delete it by hand if it is not in use' };
}

/** Nobody has to decide about what a kept resource needs, or about what only waits for the infrastructure provider. */
function settleBlock(block: Block, awaitsProvider: boolean): Block {
  const { cause, blockers } = block;
  const blocker = awaitsProvider ? cause.resource : blockers[0];
  if (!blocker || (cause.state !== 'kept' && !awaitsProvider)) return block;
  const fate = awaitsProvider ? 'the infrastructure provider has yet to delete' : 'is kept';
  const reason = `it is needed by ${formatName(blocker)}, which ${fate}`;
  return { state: 'kept', blockers, cause: { state: 'kept', reason } };
}

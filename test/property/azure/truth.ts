// What must go, worked out from what the generator made and from the simulator's own bodies. It never asks the product.
import type { AzureCloud } from '../../../simulators/azure/cloud.ts';
import { listCascaded } from '../../../simulators/azure/rules.ts';
import { dig, type Stored } from '../../../simulators/azure/store.ts';
import { DELETING_SUFFIX, DELETING_TAG, SUSPECTED_SUFFIX, SUSPECTED_TAG } from '../harness/world.ts';
import { classify } from './removals.ts';

const ATTACHMENTS = ['networkSecurityGroup', 'routeTable'];

export const tagKey = (network: string, cluster: string) => `${network}#${cluster}`.toLowerCase();
export const attachmentKey = (subnet: string, name: string) => `${subnet}#${name.split('/').at(-1)}`.toLowerCase();

/** Each `shared` tag and each attachment of a subnet has a key of its own. */
export function snapshotOf(cloud: AzureCloud) {
  cloud.jobs.settle();
  const snapshot = new Map<string, string>();
  for (const { key, noun, body } of cloud.store.all()) {
    const tags = { ...body.tags };
    const properties = { ...body.properties };
    for (const name of Object.keys(tags).filter((one) => tags[one] === 'shared')) {
      snapshot.set(tagKey(key, name.replace('kubernetes.io_cluster.', '')), name);
      delete tags[name];
    }
    if (tags[SUSPECTED_TAG]) snapshot.set(key + SUSPECTED_SUFFIX, tags[SUSPECTED_TAG]);
    delete tags[SUSPECTED_TAG];
    for (const name of Object.keys(tags).filter((one) => one.startsWith(DELETING_TAG))) {
      snapshot.set(key + DELETING_SUFFIX, tags[name]);
      delete tags[name];
    }
    for (const name of noun === 'virtualnetworks/subnets' ? ATTACHMENTS : []) {
      for (const id of dig(properties, `${name}.id`) as string[]) snapshot.set(attachmentKey(key, id), id);
      delete properties[name];
    }
    // A PUT may send the same fields in another order.
    snapshot.set(key, JSON.stringify(Object.assign({ tags, properties }, body, { tags, properties })));
  }
  return snapshot;
}

export interface Facts {
  cluster: string;
  /** Keys of what the cluster owns. */
  ours: Set<string>;
  kept: Set<string>;
  /** Locked, claimed by another cluster too, or held by something that is in no listing. */
  stuck: Set<string>;
  /** The network that it borrows, and its subnets there. */
  borrowed?: { network: string; subnets: string[]; isTagged: boolean };
  /** The second of each pair stays if the first does. */
  along: [string, string][];
}

export function fateOf(cloud: AzureCloud, { cluster, ours, kept, stuck, borrowed, along }: Facts) {
  const { store } = cloud;
  const all = [...store.all()];
  const isBorrowedSubnet = (key: string) => borrowed?.subnets.includes(key);
  const needs = new Map<string, string[]>(all.map((one) => [one.key, [one.parent]]));
  const need = (from: Stored, to: Stored) => needs.get(from.key).push(to.key);
  for (const one of all) {
    for (const { from } of store.listReferences(one)) if (!isBorrowedSubnet(from.key)) need(from, one);
    for (const cargo of listCascaded(store, one)) need(cargo, one);
    if (one.noun === 'virtualnetworks/subnets') need(store.get(one.parent), one);
    for (const id of Object.keys((one.body.identity as any)?.userAssignedIdentities ?? {}))
      if (store.get(id)) need(one, store.get(id));
    if (one.noun !== 'roleassignments') continue;
    needs.set(one.key, []);
    const identity = all.find(
      (other) =>
        other !== one &&
        other.noun !== one.noun &&
        other.body.properties?.principalId === one.body.properties.principalId,
    );
    if (identity) need(identity, one);
  }
  for (const [first, second] of along) needs.get(first)?.push(second);
  // A running machine that should go and cannot may need any of its cluster's data.
  const listOurs = (type: string) => all.filter((one) => ours.has(one.key) && classify(one) === type);
  for (const machine of listOurs('machine').filter(({ key }) => !kept.has(key)))
    for (const data of listOurs('data')) need(machine, data);
  const stays = new Set(all.map(({ key }) => key).filter((key) => !ours.has(key) || kept.has(key) || stuck.has(key)));
  const ties = new Map<string, boolean>();
  const spread = () => {
    for (const key of stays) for (const needed of needs.get(key) ?? []) stays.add(needed);
  };
  spread();
  for (const subnet of borrowed?.subnets ?? []) {
    // With no tag to say that the cluster only borrowed the network, other people's machines keep what is attached too.
    const counts = (key: string) => ours.has(key) || !borrowed.isTagged;
    const inUse = store.listReferences(store.get(subnet)).some(({ from }) => counts(from.key) && stays.has(from.key));
    for (const id of ATTACHMENTS.flatMap((name) => dig(store.get(subnet).body, `properties.${name}.id`)) as string[]) {
      ties.set(attachmentKey(subnet, id), inUse);
      if (inUse) stays.add(id.toLowerCase());
    }
  }
  spread();
  if (borrowed?.isTagged) {
    const inUse = store
      .listReferences(store.get(borrowed.network))
      .some(({ from }) => ours.has(from.key) && stays.has(from.key));
    ties.set(tagKey(borrowed.network, cluster), inUse);
  }
  const goes = new Set([
    ...[...ours].filter((key) => !stays.has(key)),
    ...[...ties].filter(([, inUse]) => !inUse).map(([key]) => key),
  ]);
  for (const key of snapshotOf(cloud).keys()) if (goes.has(key.split('#')[0])) goes.add(key);
  const blocked = [...ours].some((key) => stays.has(key) && !kept.has(key));
  // A CSI disk on its machine is probably the cluster's, even where nothing proves it.
  const isSuspected = (disk: Stored) =>
    !ours.has(disk.key) &&
    !kept.has(disk.key) &&
    disk.body.tags?.['k8s-azure-created-by'] &&
    store.listReferences(disk).some(({ from }) => goes.has(from.key));
  const suspected = new Set(all.filter(isSuspected).map(({ key }) => key));
  return { goes, suspected, exitCode: blocked ? (3 as const) : (0 as const) };
}

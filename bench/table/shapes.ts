// The ways in which a cloud's resources can be spread. Each shape has some of everything, so that every command has work.
import { clusterId } from '../clouds.ts';
import type { Cluster, ServedCloud } from './clouds.ts';

const SMALL_CLUSTER_WORKERS = 5;
const MACHINES_IN_A_STACK = 10;

/** The cluster that the commands name. */
export const FIRST = clusterId(0);

/** The shares of the resources that are in the first cluster and in small clusters. The rest belong to no cluster. */
export const SHAPES = {
  'many clusters': { first: 0, others: 0.9 },
  'one huge cluster': { first: 0.9, others: 0 },
  'mostly untagged': { first: 0, others: 0.1 },
};
export type Shape = keyof typeof SHAPES;

/** Adds about `size` resources, and returns the first cluster. A tenth of the loose ones have the user's tag. */
export async function fill(cloud: ServedCloud, shape: Shape, size: number): Promise<Cluster> {
  const { first, others } = SHAPES[shape];
  const { smallCluster, worker, looseMachine } = cloud.resourcesPer;
  const workers = Math.max(SMALL_CLUSTER_WORKERS, Math.round((first * size) / worker));
  const cluster = await cloud.addCluster(FIRST, workers, Math.ceil(workers / 10));
  for (let index = 1; index < (others * size) / smallCluster; index++)
    await cloud.addCluster(clusterId(index), SMALL_CLUSTER_WORKERS, 1);
  const stacks = Math.round(((1 - first - others) * size) / looseMachine / MACHINES_IN_A_STACK);
  for (let index = 0; index < Math.max(2, stacks); index++) {
    const isTagged = index % 10 === 0;
    cloud.addLooseMachines(`${isTagged ? 'tagged' : 'loose'}-${index}`, MACHINES_IN_A_STACK, isTagged);
  }
  return cluster;
}

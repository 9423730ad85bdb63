// Some clusters, such as Rancher's, are visible only through their volumes, whose labels the CSI driver resets. So
// `keep` and `extend` create an empty tag category for such a cluster, and write to that category's description.

const PREFIX = 'cloudreap-protects-';

export const HOLDER_DESCRIPTION = 'Made by cloudreap to hold the keep tag and the extension of one cluster.';

export function nameHolder(cluster: string): string {
  return PREFIX + cluster;
}

/** The cluster that a category of this name was made for. */
export function readHolderName(name: string): string | undefined {
  return (name.startsWith(PREFIX) && name.slice(PREFIX.length)) || undefined;
}

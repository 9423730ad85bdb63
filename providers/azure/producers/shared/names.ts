/** The Machine API began as a fork of Cluster API's provider, and both name a machine's parts in this way. */
export const MACHINE_PART_NAMES = { disk: /^(.+)_OSDisk$/i, 'network-interface': /^(.+)-nic(?:-\d+)?$/ };

const OPENSHIFT_MACHINE = /^(bootstrap|master(-[a-z0-9]{5})?-\d+|(worker|infra)-[a-z]+\d*-[a-z0-9]{5})$/;

/** Returns the text between `<id>-` and `suffix`, or '' if the name does not have that form. */
export function extractMiddle(name: string, cluster: string, suffix = ''): string {
  const fits = name.startsWith(`${cluster}-`) && name.endsWith(suffix);
  return fits ? name.slice(cluster.length + 1, name.length - suffix.length) : '';
}

/** Whether it is the name of an OpenShift machine, such as `<id>-master-0`, followed by `suffix`. */
export function isOpenShiftMachineName(name: string, cluster: string, suffix = ''): boolean {
  return OPENSHIFT_MACHINE.test(extractMiddle(name, cluster, suffix));
}

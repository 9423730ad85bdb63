/** The names that OpenShift's installer and operators derive from an infra id. */

const MACHINE = /^(bootstrap|master(-[a-z0-9]{5})?-\d+|(worker|infra)-[a-z]+\d*-[a-z0-9]{5})$/;
/** How much of a cluster's name an infra id keeps. */
const LONGEST_STEM = 21;

/** A cluster that `--resource-group` did not pick goes by `<name>@<its group>`. */
export function bareName(cluster: string): string {
  return cluster.replace(/@.*/, '');
}

/** What stands between `<id>-` and `suffix`, or '' if the name is not of that form. */
export function middleOf(name: string, cluster: string, suffix = ''): string {
  const fits = name.startsWith(`${cluster}-`) && name.endsWith(suffix);
  return fits ? name.slice(cluster.length + 1, name.length - suffix.length) : '';
}

/** `<id>-master-0` and the like, followed by `suffix`. */
export function isMachinePart(name: string, cluster: string, suffix: string): boolean {
  return MACHINE.test(middleOf(name, cluster, suffix));
}

/** Whether the installer could have made this id for the cluster whose domain, `<name>.<base domain>`, this is. */
export function isDomainOf(domain: string, cluster: string): boolean {
  const stem = /^(.+)-[a-z0-9]{5}$/.exec(cluster)?.[1];
  const labels = domain.toLowerCase().split('.');
  // A cluster's name may itself have dots, which the id spells as dashes.
  const stems = labels.map((_, count) =>
    labels.slice(0, count).join('-').replace(/-+/g, '-').slice(0, LONGEST_STEM).replace(/-$/, ''),
  );
  return stem !== undefined && stems.includes(stem);
}

/** `a.b.c`, `b.c`, `c`. */
export function domainsOf(name: string): string[] {
  return name.split('.').map((_, index, labels) => labels.slice(index).join('.'));
}

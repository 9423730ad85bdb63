import { type Claim, claimsByName, looksGenerated } from 'cloudreap/plugin';
import type { Entity, Group, Rule } from '../client/inventory.ts';
import type { Producer } from './producer.ts';

const VM_NAME = /^(bootstrap|(master|arbiter)-\d+)$/;
const TEMPLATE_NAME = /^rhcos(-.+)?$/;
export const CONTROL_PLANE_NAME = /-(master|bootstrap)(-|$)/;

/**
 * `<id>-<failure domain>` matches any name with a dash, so it counts only for a known id, and never reveals a cluster.
 */
export function readZoneName(name: string): Claim[] {
  const claims = claimsByName(name, (rest) => rest !== '');
  // Ids shorter than a generated id are dropped, even if nothing else is left of the longer id's cluster.
  const generated = claims.findLastIndex(({ cluster }) => looksGenerated(cluster));
  return claims.slice(Math.max(0, generated)).map((claim) => ({ ...claim, nameKind: 'id', onlyIfKnown: true }));
}

/** The installer gives a group and its rule the same name. */
function isPaired(entry: Group | Rule, { drs }: Entity): boolean {
  if ('groups' in entry) return entry.groups.includes(entry.name);
  return (drs?.rules ?? []).every(({ name, groups }) => name === entry.name || !groups.includes(entry.name));
}

export const openshiftInstaller: Producer = {
  name: 'installer',
  source: 'https://github.com/openshift/installer/tree/main/pkg/infrastructure/vsphere/clusterapi',
  categoryPrefix: 'openshift-',
  imageName: /-rhcos(-|$)/,
  controlPlaneName: CONTROL_PLANE_NAME,

  fitsVmName(rest, { isTemplate, powerState }) {
    // An interrupted import leaves its image as a VM that is off, not yet as a template.
    const mayBeImage = isTemplate || powerState === 'poweredOff';
    return (mayBeImage && TEMPLATE_NAME.test(rest)) || (!isTemplate && VM_NAME.test(rest));
  },

  // Administrators name their groups after clusters too, so an id that a person chose needs more evidence than the name.
  claimDrsEntry(entry, hostCluster, { taggedIds }) {
    const groups = 'groups' in entry ? entry.groups : [];
    return readZoneName(entry.name).filter(
      ({ cluster }) =>
        (looksGenerated(cluster) || (taggedIds.has(cluster) && isPaired(entry, hostCluster))) &&
        groups.every((group) => readZoneName(group).some((claim) => claim.cluster === cluster)),
    );
  },
};

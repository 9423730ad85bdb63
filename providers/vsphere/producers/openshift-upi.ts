import type { Claim } from 'cloudreap/plugin';
import type { Entity, Machine } from '../client/inventory.ts';
import { CONTROL_PLANE_NAME } from './openshift-installer.ts';
import type { Producer, ScanView } from './producer.ts';
import { findCurrentPods } from './vsphere-csi.ts';

/**
 * Matches names such as `control-plane-0`, `shop-worker-1` or `master0.shop.example.com`. The capture group is the text
 * before the role.
 */
const NODE_NAME =
  /^(?:([^.]+)-)?(?:bootstrap|(?:control-plane|compute|master|worker|infra)-?\d+)(?:\.[\w-]+\.[\w.-]+)?$/;

/** The clusters in which the storage operator has run, and for which the installer made no folder, template or VM. */
function listUserProvisioned(scan: ScanView): Set<string> {
  const ids = new Set([...scan.policyIds].filter((id) => scan.taggedIds.has(id)));
  for (const entity of ids.size ? scan.entities.values() : []) {
    const { ref, name, machine } = entity;
    // Datastores get the tag from the storage operator, and workers from the Machine API, in either kind of cluster.
    const isInstallers = machine ? machine.isTemplate || CONTROL_PLANE_NAME.test(name) : ref.type === 'Folder';
    if (isInstallers) for (const id of scan.listTaggedIds(entity)) ids.delete(id);
  }
  return ids;
}

/** Lists each cluster id that the VM may belong to, with the evidence. */
function listSigns({ name, parent }: Entity, machine: Machine, scan: ScanView): [string, string][] {
  const signs: [string, string][] = [];
  const nodeName = NODE_NAME.exec(name);
  if (nodeName) {
    const prefix = nodeName[1] ?? '';
    const folder = parent && scan.entities.get(parent.id)?.name;
    signs.push([prefix, `it is named ${name}`]);
    // An id starts with the cluster's name. The folder alone is not enough, because it also contains the image and
    // other VMs.
    if (folder?.startsWith(prefix)) signs.push([folder, `it is named like a node, and is in the folder ${folder}`]);
  }
  for (const { volumeId = '' } of machine.disks ?? []) {
    const volume = scan.volumes.get(volumeId);
    if (!volume?.pod) continue;
    for (const id of volume.clusters) signs.push([id, `a volume of the pod ${volume.pod} is attached to it`]);
  }
  return signs;
}

/** OpenShift on VMs that the user created. They have no tag, and the documentation only suggests a folder and names. */
export const openshiftUpi: Producer = {
  name: 'openshift-upi',
  source: 'https://github.com/openshift/openshift-docs/blob/main/modules/installation-vsphere-machines.adoc',

  findUntaggedNodes(scan) {
    const ids = listUserProvisioned(scan);
    const nodes = new Map<string, Claim>();
    for (const entity of ids.size ? scan.entities.values() : []) {
      if (!entity.machine || entity.machine.isTemplate) continue;
      const sign = listSigns(entity, entity.machine, scan).find(([id]) => ids.has(id));
      if (!sign) continue;
      const [cluster, evidence] = sign;
      nodes.set(entity.ref.id, { cluster, evidence, strength: 'hint', nameKind: 'id', probable: true });
    }
    return nodes;
  },

  findSignsOfLife(scan) {
    const ids = listUserProvisioned(scan);
    return findCurrentPods(scan, (id) => ids.has(id));
  },
};

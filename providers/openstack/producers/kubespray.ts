// Kubespray's Terraform modules, which make the servers of a kubeadm cluster. cloudreap does not tear these down.
import type { Server } from '../client/records.ts';
import type { Hint, Producer } from './producer.ts';
import { matchName } from './shared/patterns.ts';

/** Its inventory script reads a server's Ansible groups from this metadata. */
const GROUPS_KEY = 'kubespray_groups';
/** This matches the part of a node's name after `<cluster_name>-`. It leaves out the bastion, which is not a node. */
const NODE_NAME = /^(k8s-.+|etcd-\d+)$/;

export const kubespray: Producer = {
  name: 'kubespray',
  source:
    'https://github.com/kubernetes-sigs/kubespray/blob/master/contrib/terraform/openstack/modules/compute/main.tf',
  mayHaveMade: (record, kind) => kind === 'server' && hasGroups(record),
  readHints: (record, _labels, kind) => (kind === 'server' && hasGroups(record) ? guessClusters(record) : []),
};

function hasGroups({ metadata }: Server): boolean {
  return metadata?.[GROUPS_KEY] !== undefined;
}

/** The controllers are given their cluster name separately, so it may not be the one in the node's name. */
function guessClusters(server: Server): Hint[] {
  const evidence = `it has the metadata ${GROUPS_KEY}, and is named like a Kubespray node of that cluster`;
  return matchName(server, NODE_NAME).map(({ cluster }) => ({ cluster, evidence, isGuess: true }));
}

// The Octavia ingress controller, which makes a load balancer for each Ingress and copies its TLS keys into Barbican. It
// knows its cluster only by its own `cluster-name`. It only ever adds tags, so ours are safe.
import type { Claim } from 'cloudreap/plugin';
import type { BaseRecord, Secret } from '../client/records.ts';
import type { Producer, TlsSecret } from './producer.ts';
import { claimOwnership, matchDescription } from './shared/patterns.ts';

/** A namespace and an Ingress name contain no underscore, so everything before them is the cluster's name. */
const NAME = /^kube_ingress_(.*)_([^_]+)_([^_]+)$/s;
/** A secret's name is that of the load balancer followed by that of the Kubernetes Secret, which has no underscore. */
const SECRET_NAME = /^(kube_ingress_(.+)_[a-z0-9-]+_[a-z0-9.-]+)_[a-z0-9.-]+$/s;
const DESCRIPTION =
  /^(?:Floating IP for )?Kubernetes [Ii]ngress \S+ in namespace \S+ from cluster (\S+?)(?:, version: \S*)?$/;
const INGRESS_IN_DESCRIPTION = /^(?:Floating IP for )?Kubernetes [Ii]ngress (\S+) in namespace (\S+) from cluster /;

export const ingressController: Producer = {
  name: 'ingress-controller',
  source: 'https://github.com/kubernetes/cloud-provider-openstack/tree/c453fb7/pkg/ingress/controller',
  sign: /^kube_ingress_|Kubernetes [Ii]ngress /,
  readDescription: (description) => matchDescription(description, DESCRIPTION, 'controller'),
  claims: { 'load-balancer': readName, 'security-group': readName, secret: readSecretName },
  services: {
    namePrefix: 'kube_ingress_',
    loadBalancerDescription: /^Kubernetes [Ii]ngress /,
    addressDescription: /^Floating IP for Kubernetes ingress /,
    groupName: /^kube_ingress_/,
    readCluster,
    readObject,
    readSecret,
  },
};

function readCluster(name: string): string | undefined {
  return NAME.exec(name)?.[1];
}

function readName({ name }: BaseRecord): Claim[] {
  return claimOwnership(readCluster(name ?? ''), `name ${name}`, 'controller');
}

function readObject(text: string): string | undefined {
  const named = NAME.exec(text);
  if (named) return `ingress ${named[2]}/${named[3]}`;
  const described = INGRESS_IN_DESCRIPTION.exec(text);
  return described ? `ingress ${described[2]}/${described[1]}` : undefined;
}

/**
 * The controller creates and deletes only opaque secrets, but it uses any existing secret that has the expected name.
 */
function readSecret({ name, secret_type: type }: Secret): TlsSecret | undefined {
  const loadBalancerName = SECRET_NAME.exec(name ?? '')?.[1];
  return loadBalancerName === undefined ? undefined : { loadBalancerName, isControllerMade: type === 'opaque' };
}

function readSecretName(secret: Secret): Claim[] {
  const claims = claimOwnership(SECRET_NAME.exec(secret.name ?? '')?.[2], `name ${secret.name}`, 'controller');
  if (readSecret(secret)?.isControllerMade) return claims;
  const doubt = `but the controller does not create secrets of the type ${secret.secret_type}`;
  return claims.map((claim) => ({ ...claim, strength: 'hint', evidence: `${claim.evidence}, ${doubt}` }));
}

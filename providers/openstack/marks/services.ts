// What the controllers of Services and Ingresses have made, and for which objects.
import type { Claim, Purpose } from 'cloudreap/plugin';
import type { BaseRecord, LoadBalancer, Secret } from '../client/records.ts';
import { producers } from '../producers/index.ts';
import type { TlsSecret } from '../producers/producer.ts';
import { claimOwnership } from '../producers/shared/patterns.ts';

/** Octavia takes no longer name, so a controller cuts it here. */
const MAX_NAME_BYTES = 255;
const CONTROLLERS = producers.flatMap(({ services }) => services ?? []);
const SHARING_CONTROLLERS = CONTROLLERS.filter(({ sharing }) => sharing);

/** Whether a controller made this load balancer for a Service or an Ingress. */
export function isForAService({ name, description }: BaseRecord): boolean {
  return CONTROLLERS.some(
    ({ namePrefix, loadBalancerDescription }) =>
      name?.startsWith(namePrefix) || loadBalancerDescription.test(description ?? ''),
  );
}

export function isServiceAddress({ description }: BaseRecord): boolean {
  return CONTROLLERS.some(({ addressDescription }) => addressDescription.test(description ?? ''));
}

export function isServiceGroup({ name }: BaseRecord): boolean {
  return CONTROLLERS.some(({ groupName }) => groupName.test(name ?? ''));
}

/** Whether the controller that made this load balancer copies TLS keys into Barbican. */
export function mayHaveSecrets({ name }: BaseRecord): boolean {
  return CONTROLLERS.some(({ namePrefix, readSecret }) => readSecret && name?.startsWith(namePrefix));
}

/** Undefined unless the secret has a name that a controller gives. */
export function readTlsSecret(secret: Secret): TlsSecret | undefined {
  return CONTROLLERS.flatMap(({ readSecret }) => readSecret?.(secret) ?? [])[0];
}

/** The cluster in the name of a controller's load balancer, or in a Service's tag. */
export function readServiceCluster(text: string | null | undefined): string | undefined {
  return CONTROLLERS.flatMap(({ readCluster }) => readCluster(text ?? '') ?? [])[0];
}

export function readServiceTag(tag: string): Claim[] {
  return claimOwnership(readServiceCluster(tag), `tag ${tag}`, 'controller');
}

function hasSharingPrefix(text: string | null | undefined): boolean {
  return SHARING_CONTROLLERS.some(({ namePrefix }) => text?.startsWith(namePrefix));
}

/** The tags of the Services that use a load balancer or listener. */
export function listServiceTags({ tags }: BaseRecord): string[] {
  return (tags ?? []).filter(hasSharingPrefix);
}

/** The controller names the load balancers that it makes. On any other, its tags only show that a Service is a guest. */
export function listGuestTags(loadBalancer: LoadBalancer): string[] {
  return hasSharingPrefix(loadBalancer.name) ? [] : listServiceTags(loadBalancer);
}

/** Several Services use one that the controller made. It keeps the first one's name, even after that has gone. */
export function isSharedByServices(loadBalancer: LoadBalancer): boolean {
  return hasSharingPrefix(loadBalancer.name) && listServiceTags(loadBalancer).length > 1;
}

/** Whether the controller made this pool for the Service with this tag. */
export function isPoolOf(pool: BaseRecord, tag: string): boolean {
  return SHARING_CONTROLLERS.some(({ sharing }) => sharing?.isPoolOf(pool, tag));
}

function readObjects(text: string): string[] {
  return CONTROLLERS.flatMap(({ readObject }) => readObject(text) ?? []);
}

/** Undefined unless one of the texts names a Service or an Ingress. */
export function describeServicePurpose(
  texts: readonly (string | null | undefined)[],
  more?: Partial<Purpose>,
): Purpose | undefined {
  const given = texts.flatMap((text) => text || []);
  const objects = [...new Set(given.flatMap(readObjects))];
  if (!objects.length) return undefined;
  const isCut = given.some(
    (text) => Buffer.byteLength(text) >= MAX_NAME_BYTES && readServiceCluster(text) !== undefined,
  );
  return {
    type: 'service',
    objects,
    ...more,
    ...(isCut && { inUse: 'has a name that was cut, so its Service is unknown' }),
  };
}

/** The controller finds a Service's group by the uid alone, so a later Service of the same name has another. */
export function describeGroupPurpose({ name, description }: BaseRecord): Purpose | undefined {
  const [uid] = CONTROLLERS.flatMap(({ readGroupUid }) => readGroupUid?.(name ?? '') ?? []);
  const serves = [name, description].flatMap((text) => readObjects(text ?? ''));
  return uid === undefined ? describeServicePurpose([name], { serves }) : { type: 'service', names: [uid], serves };
}

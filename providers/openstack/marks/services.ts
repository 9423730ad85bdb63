// This file recognises what Service and Ingress controllers have created, and for which Kubernetes objects.
import type { Claim, Purpose } from 'cloudreap/plugin';
import type { BaseRecord, LoadBalancer, Secret } from '../client/records.ts';
import { producers } from '../producers/index.ts';
import type { TlsSecret } from '../producers/producer.ts';
import { claimOwnership } from '../producers/shared/patterns.ts';

/** This is Octavia's limit for a name, so controllers truncate names to it. */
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

/** Returns undefined unless the secret's name follows a controller's pattern. */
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

/**
 * Lists the Services' tags on a load balancer that the controller did not create, which its name shows. These tags mean
 * that a Service uses the load balancer, and do not prove ownership.
 */
export function listGuestTags(loadBalancer: LoadBalancer): string[] {
  return hasSharingPrefix(loadBalancer.name) ? [] : listServiceTags(loadBalancer);
}

/**
 * Whether several Services use a load balancer that the controller created. It keeps the first Service's name, even
 * after that Service is deleted.
 */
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

/** Returns undefined unless one of the texts names a Service or an Ingress. */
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
    ...(isCut && { inUse: 'has a truncated name, so its Service is unknown' }),
  };
}

/** The controller finds a Service's group by uid alone, so a recreated Service of the same name gets another group. */
export function describeGroupPurpose({ name, description }: BaseRecord): Purpose | undefined {
  const [uid] = CONTROLLERS.flatMap(({ readGroupUid }) => readGroupUid?.(name ?? '') ?? []);
  const serves = [name, description].flatMap((text) => readObjects(text ?? ''));
  return uid === undefined ? describeServicePurpose([name], { serves }) : { type: 'service', names: [uid], serves };
}

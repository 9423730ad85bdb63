// Adds and removes the controller's finalizers. The writes are ordered so that a kill after any of them leaves no
// finalizer that a later run cannot find, and no held cluster without its login.
import { digest } from '../core/digest.ts';
import { type ManagementApi, type MetadataChange, toObjectName } from './api.ts';
import { hasFinalizer } from './decide.ts';
import { CLEANED, FINALIZER, HELD_LOGIN, LOGIN_FINALIZER_PREFIX } from './names.ts';
import { type AnyObject, anyObject, formatPath, type InfraObject, infraObject, isDeleting } from './objects.ts';
import type { ObjectName } from './platforms/platform.ts';

/** The kinds that can have a login finalizer. */
export const LOGIN_KINDS = ['Secret', 'AzureClusterIdentity'];

export function isHeld(infra: InfraObject): boolean {
  return hasFinalizer(infra) || HELD_LOGIN in infra.metadata.annotations;
}

export function isCleaned({ metadata }: InfraObject): boolean {
  return metadata.annotations[CLEANED] === metadata.uid;
}

/** Changes the infrastructure cluster, unless another object has taken its name. */
export function updateInfra(
  api: ManagementApi,
  infra: InfraObject,
  decide: (fresh: InfraObject) => MetadataChange | undefined,
  signal: AbortSignal,
): Promise<InfraObject | undefined> {
  const decideIfSame = (fresh: InfraObject): MetadataChange | undefined =>
    fresh.metadata.uid === infra.metadata.uid ? decide(fresh) : undefined;
  return api.update(toObjectName(infra), infraObject, decideIfSame, signal);
}

/** Puts the finalizer on the infrastructure cluster, and another on `login`. Kubernetes allows neither after a delete. */
export async function addFinalizers(
  api: ManagementApi,
  infra: InfraObject,
  login: ObjectName | undefined,
  signal: AbortSignal,
): Promise<void> {
  const note = login && `${login.kind}/${login.namespace}/${login.name}`;
  const isUpToDate = (one: InfraObject): boolean => hasFinalizer(one) && one.metadata.annotations[HELD_LOGIN] === note;
  let current: InfraObject | undefined = infra;
  if (!isUpToDate(infra) && !isDeleting(infra)) {
    if (infra.metadata.annotations[HELD_LOGIN] !== note) await releaseLogin(api, infra, signal);
    const add = (fresh: InfraObject): MetadataChange | undefined =>
      isDeleting(fresh)
        ? undefined
        : { ...withFinalizer(fresh, FINALIZER), annotations: { [HELD_LOGIN]: note ?? null } };
    current = await updateInfra(api, infra, add, signal);
  }
  if (!login || !current || !isUpToDate(current)) return;
  const finalizer = nameLoginFinalizer(infra);
  const hold = (fresh: AnyObject): MetadataChange | undefined =>
    isDeleting(fresh) || hasFinalizer(fresh, finalizer) ? undefined : withFinalizer(fresh, finalizer);
  if (!(await api.update(login, anyObject, hold, signal)))
    throw new Error(`the ${login.kind} ${login.namespace}/${login.name} does not exist`);
}

/** Records that the last scan was clean, so that the finalizer can be removed after the login is gone. */
export async function recordCleaned(api: ManagementApi, infra: InfraObject, signal: AbortSignal): Promise<void> {
  await updateInfra(api, infra, ({ metadata }) => ({ annotations: { [CLEANED]: metadata.uid } }), signal);
}

export async function removeFinalizers(api: ManagementApi, infra: InfraObject, signal: AbortSignal): Promise<void> {
  await releaseLogin(api, infra, signal);
  const remove = (fresh: InfraObject): MetadataChange | undefined =>
    isHeld(fresh)
      ? { ...withoutFinalizers(fresh, (one) => one === FINALIZER), annotations: { [HELD_LOGIN]: null } }
      : undefined;
  await updateInfra(api, infra, remove, signal);
}

/** Removes the cluster's finalizer from the object that its annotation names. */
export async function releaseLogin(api: ManagementApi, infra: InfraObject, signal: AbortSignal): Promise<void> {
  const [kind = '', namespace, name] = infra.metadata.annotations[HELD_LOGIN]?.split('/') ?? [];
  if (!LOGIN_KINDS.includes(kind) || !namespace || !name) return;
  const finalizer = nameLoginFinalizer(infra);
  await api.update(
    { kind, namespace, name },
    anyObject,
    (fresh) => withoutFinalizers(fresh, (one) => one === finalizer),
    signal,
  );
}

/** Returns undefined if the object has no such finalizer. */
export function withoutFinalizers(
  { metadata }: AnyObject,
  isOurs: (finalizer: string) => boolean,
): MetadataChange | undefined {
  return metadata.finalizers.some(isOurs)
    ? { finalizers: metadata.finalizers.filter((one) => !isOurs(one)) }
    : undefined;
}

function withFinalizer({ metadata }: AnyObject, finalizer: string): MetadataChange {
  return { finalizers: [...new Set([...metadata.finalizers, finalizer])] };
}

function nameLoginFinalizer(infra: InfraObject): string {
  return LOGIN_FINALIZER_PREFIX + digest(formatPath(infra));
}

// Removes the controller's finalizers, so that clusters can still be deleted after an uninstall.
import { hasStatus, orNothing } from '../plugin/index.ts';
import { toObjectName } from './api.ts';
import { type ControllerOptions, withCache } from './controller.ts';
import { isHeld, LOGIN_KINDS, removeFinalizers, withoutFinalizers } from './finalizers.ts';
import { LOGIN_FINALIZER_PREFIX } from './names.ts';
import { anyObject } from './objects.ts';
import type { ObjectName } from './platforms/platform.ts';
import { isInShard } from './scheduler.ts';

export interface Removal {
  objects: ObjectName[];
  /** The kinds that the login may not list. Only those of their objects that a cluster names were checked. */
  unlisted: string[];
}

const isLoginFinalizer = (finalizer: string): boolean => finalizer.startsWith(LOGIN_FINALIZER_PREFIX);

/** It holds the lease, because a running controller would put the finalizers back. */
export function removeAllFinalizers(options: ControllerOptions, parent: AbortSignal): Promise<Removal> {
  const { api, settings } = options;
  return withCache(options, parent, async (cache, signal) => {
    const held = cache.listInfra().filter((infra) => isHeld(infra) && isInShard(cache.getSubject(infra), settings));
    for (const infra of held) await removeFinalizers(api, infra, signal);
    const removal: Removal = { objects: held.map(toObjectName), unlisted: [] };
    if (settings.namespaces.length || settings.watchFilter !== undefined) return removal;

    // A login keeps its finalizer if its cluster was removed by force while no controller ran.
    for (const kind of LOGIN_KINDS) {
      const logins = await api.list(kind, anyObject, signal).catch(orNothing((error) => hasStatus(error, 403)));
      if (!logins) removal.unlisted.push(kind);
      for (const { metadata } of (logins ?? []).filter((one) => one.metadata.finalizers.some(isLoginFinalizer))) {
        const object = { kind, namespace: metadata.namespace, name: metadata.name };
        await api.update(object, anyObject, (fresh) => withoutFinalizers(fresh, isLoginFinalizer), signal);
        removal.objects.push(object);
      }
    }
    return removal;
  });
}

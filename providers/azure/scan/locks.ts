import type { History, Protection } from 'cloudreap/plugin';
import { isForbidden } from '../client/errors.ts';
import { listEnclosingScopes } from '../client/ids.ts';
import { describeInnerLock, listLocks, Locks } from '../client/locks.ts';
import { toKey, toListingScope } from '../kinds/shared/lookup.ts';
import type { Scan } from './context.ts';
import type { Drafts } from './drafts.ts';

const UNREAD_LOCK: Protection = {
  reason: 'is locked or contains a locked resource, and this login is not allowed to read the lock',
  remedy: 'ask an owner of the subscription to remove the lock',
};

/** What a scan knows about management locks. */
export interface ScannedLocks {
  listed: Locks;
  /** The error codes of failed steps, by key. It is set only if the login may not list locks. */
  failedSteps?: History['failed'];
}

/** One listing has the locks of every depth. A login that may not read it learns of a lock from Azure's refusal. */
export async function scanLocks({ arm, log, history, signal }: Scan): Promise<ScannedLocks> {
  let failedSteps: History['failed'] | undefined;
  const fallBackOnRefusals = (error: unknown): undefined => {
    if (!isForbidden(error)) throw error;
    log.warn(
      'this login is not allowed to read locks, so a plan cannot show them. Azure still refuses to delete locked resources',
    );
    failedSteps = history.failed;
    return undefined;
  };
  const locks = await log.read('locks', toListingScope('lock'), () => listLocks(arm, signal).catch(fallBackOnRefusals));
  return { listed: new Locks(locks), failedSteps };
}

/** Finds a listed lock that forbids the action on `id`, or else an unlisted one that made the step for `key` fail. */
export function findLock(
  { listed, failedSteps }: ScannedLocks,
  action: 'delete' | 'update',
  { id, key }: { id: string; key: string },
): Protection | undefined {
  return listed.find(action, id) ?? (failedSteps?.get(key) === 'ScopeLocked' ? UNREAD_LOCK : undefined);
}

export function protectLockedResources(drafts: Drafts, locks: ScannedLocks): void {
  for (const { resource } of drafts.values())
    resource.protection = findLock(locks, 'delete', resource) ?? resource.protection;
  // A lock on something that no listing shows, such as a blob container, still protects the resource that contains it.
  for (const lock of locks.listed.list()) {
    const container = listEnclosingScopes(lock.scope)
      .map((id) => drafts.get(toKey(id)))
      .find(Boolean);
    if (container) container.resource.protection ??= describeInnerLock(lock);
  }
}

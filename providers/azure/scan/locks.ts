import { type History, orNothing, type Protection } from 'cloudreap/plugin';
import type { Arm } from '../client/arm.ts';
import { isForbidden, isUnsupported } from '../client/errors.ts';
import { scopesOf } from '../client/ids.ts';
import { textAt } from '../client/records.ts';
import { keyOf, scopeOf } from '../kinds/shared/lookup.ts';
import type { Drafts } from './drafts.ts';
import type { Scan } from './listings.ts';

interface Lock {
  /** In lower case. */
  scope: string;
  readOnly: boolean;
  protection: Protection;
}

const UNREAD_LOCK: Protection = {
  reason: 'is under a lock that this login may not read, or holds something that is',
  remedy: 'have the lock removed',
};

function describeInnerLock({ protection }: Lock): Protection {
  return { ...protection, reason: `holds something that ${protection.reason}` };
}

function listLocks(arm: Arm, signal: AbortSignal): Promise<Lock[] | undefined> {
  const path = `${arm.root}/providers/Microsoft.Authorization/locks`;
  return arm
    .list('locks', path, { 'api-version': '2020-05-01' }, signal, (record): Lock => {
      const scope = record.id.replace(/\/+/g, '/').replace(/\/providers\/Microsoft\.Authorization\/locks\/[^/]+$/i, '');
      const level = textAt(record, 'properties.level') ?? 'management';
      const reason = `is under the ${level} lock ${record.name}`;
      return {
        scope: scope.toLowerCase(),
        readOnly: level === 'ReadOnly',
        protection: { reason, remedy: `have the lock ${record.name} on ${scope} removed` },
      };
    })
    .catch(orNothing(isUnsupported));
}

/** Management locks, which hold for their scope and all below it. We never remove one. */
export class Locks {
  readonly #byScope = new Map<string, Lock>();
  #failed?: History['failed'];

  /** One listing has the locks of every depth. A login that may not read it learns of a lock from Azure's refusal. */
  static async read({ arm, log, history, signal }: Scan): Promise<Locks> {
    const locks = new Locks();
    const doWithout = (error: unknown): undefined => {
      if (!isForbidden(error)) throw error;
      log.warn(
        'this login may not read locks, so a plan cannot show them; Azure still refuses to delete what is locked',
      );
      locks.#failed = history.failed;
      return undefined;
    };
    locks.#add(await log.read('locks', scopeOf('lock'), () => listLocks(arm, signal).catch(doWithout)));
    return locks;
  }

  static async reread(arm: Arm, signal: AbortSignal): Promise<Locks> {
    const locks = new Locks();
    locks.#add(await listLocks(arm, signal).catch(orNothing(isForbidden)));
    return locks;
  }

  #add(found: readonly Lock[] = []): void {
    for (const lock of found) if (!this.#byScope.get(lock.scope)?.readOnly) this.#byScope.set(lock.scope, lock);
  }

  /** Only a ReadOnly lock stops an update. */
  against(action: 'delete' | 'update', id: string): Protection | undefined {
    if (!this.#byScope.size) return undefined;
    for (const scope of scopesOf(id)) {
      const lock = this.#byScope.get(scope);
      if (lock && (action === 'delete' || lock.readOnly)) return lock.protection;
    }
    return undefined;
  }

  /** A lock on the group, above it, or on anything in it. */
  againstGroup(id: string): Protection | undefined {
    const inside = [...this.#byScope.values()].find(({ scope }) => scope.startsWith(`${id.toLowerCase()}/`));
    return this.against('delete', id) ?? (inside && describeInnerLock(inside));
  }

  /** The lock that has stopped the removal of the resource or tie with this key. */
  met(key: string): Protection | undefined {
    return this.#failed?.get(key) === 'ScopeLocked' ? UNREAD_LOCK : undefined;
  }

  protect(drafts: Drafts): void {
    for (const { resource } of drafts.values())
      resource.protection = this.against('delete', resource.id) ?? this.met(resource.key) ?? resource.protection;
    // A lock on something that no listing shows, such as a blob container, still stops whatever holds it.
    for (const lock of this.#byScope.values()) {
      const holder = scopesOf(lock.scope)
        .map((id) => drafts.get(keyOf(id)))
        .find(Boolean);
      if (holder) holder.resource.protection ??= describeInnerLock(lock);
    }
  }
}

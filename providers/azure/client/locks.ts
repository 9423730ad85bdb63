import { orNothing, type Protection } from 'cloudreap/plugin';
import type { Arm } from './arm.ts';
import { isUnsupported } from './errors.ts';
import { listEnclosingScopes } from './ids.ts';
import { getText } from './records.ts';

export interface Lock {
  /** The id of the locked subscription, group or resource, in lower case. */
  scope: string;
  readOnly: boolean;
  protection: Protection;
}

export function describeInnerLock({ protection }: Lock): Protection {
  return { ...protection, reason: `contains a resource that ${protection.reason}` };
}

export function listLocks(arm: Arm, signal: AbortSignal): Promise<Lock[] | undefined> {
  const path = `${arm.root}/providers/Microsoft.Authorization/locks`;
  return arm
    .list('locks', path, { 'api-version': '2020-05-01' }, signal, (record): Lock => {
      const scope = record.id.replace(/\/+/g, '/').replace(/\/providers\/Microsoft\.Authorization\/locks\/[^/]+$/i, '');
      const level = getText(record, 'properties.level') ?? 'management';
      const reason = `is protected by the ${level} lock ${record.name}`;
      return {
        scope: scope.toLowerCase(),
        readOnly: level === 'ReadOnly',
        protection: { reason, remedy: `remove the lock ${record.name} from ${scope}, or ask its owner to remove it` },
      };
    })
    .catch(orNothing(isUnsupported));
}

/** Management locks, which apply to their scope and to everything below it. cloudreap never removes one. */
export class Locks {
  readonly #byScope = new Map<string, Lock>();

  /** Of several locks on one scope, a ReadOnly lock wins, because it is the stricter one. */
  constructor(locks: readonly Lock[] = []) {
    for (const lock of locks) if (!this.#byScope.get(lock.scope)?.readOnly) this.#byScope.set(lock.scope, lock);
  }

  list(): Lock[] {
    return [...this.#byScope.values()];
  }

  /** Finds a lock on the resource or above it. Any lock stops a delete, but only a ReadOnly lock stops an update. */
  find(action: 'delete' | 'update', id: string): Protection | undefined {
    if (!this.#byScope.size) return undefined;
    for (const scope of listEnclosingScopes(id)) {
      const lock = this.#byScope.get(scope);
      if (lock && (action === 'delete' || lock.readOnly)) return lock.protection;
    }
    return undefined;
  }

  /** Finds a lock on the group, above it, or on anything in it. */
  findForGroup(id: string): Protection | undefined {
    const inside = this.list().find(({ scope }) => scope.startsWith(`${id.toLowerCase()}/`));
    return this.find('delete', id) ?? (inside && describeInnerLock(inside));
  }
}

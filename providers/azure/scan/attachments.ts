import type { Resource } from 'cloudreap/plugin';
import { type Data, toAttachmentKey } from '../kinds/shared/kind.ts';
import { findLock, type ScannedLocks } from './locks.ts';

/**
 * A cluster's entry in another resource, its host: a subnet association, a `shared` tag or a load balancer's front end.
 * Removing it updates the host and deletes nothing.
 */
export type Attachment = Resource<Data>;

export function createAttachment(
  host: Resource<Data>,
  kind: string,
  entry: string,
  locks: ScannedLocks,
  data: Partial<Data>,
): Attachment {
  const id = `${host.id}#${entry}`;
  const key = toAttachmentKey(kind, host.id, entry);
  return {
    key,
    kind,
    id,
    idIgnoresCase: true,
    name: `${entry} on ${host.name}`,
    host: host.key,
    claims: [],
    links: [],
    protection: findLock(locks, 'update', { id: host.id, key }),
    data: { hostId: host.id, ...data },
  };
}

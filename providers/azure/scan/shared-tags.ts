import { append, labelsOf, readDeletingTags, type Resource } from 'cloudreap/plugin';
import { sharedTag } from '../kinds/shared-tag.ts';
import { isDnsRecord } from '../kinds/shared/kind.ts';
import { subnet } from '../kinds/subnet.ts';
import { link } from '../links.ts';
import { type Attachment, createAttachment } from './attachments.ts';
import { type Drafts, findGroup, findParent, findReferenced } from './drafts.ts';
import type { ScannedLocks } from './locks.ts';
import { EVERY_LISTING } from './scopes.ts';

/** Finds the `shared` tags that clusters have put on resources that they borrow. A teardown removes only the tag. */
export function findSharedTags(drafts: Drafts, associations: Attachment[], locks: ScannedLocks): Attachment[] {
  const byHost = new Map<string, Attachment[]>();
  for (const draft of drafts.values()) {
    if (!draft.shared) continue;
    const { resource } = draft;
    const group = findGroup(drafts, draft);
    const wouldInherit = resource.inherits !== undefined;
    resource.inherits = undefined;
    if (isDnsRecord(draft.kind)) continue;
    for (const [cluster, tags] of draft.shared) {
      const attachment = createAttachment(resource, sharedTag.name, cluster, locks, { tags });
      attachment.hostLabels = labelsOf(tags);
      attachment.claims = Object.entries(tags).map(([key, value]) => ({
        cluster,
        strength: 'mark',
        nameKind: 'id',
        evidence: `tag ${key}=${value}`,
      }));
      attachment.labels = readDeletingTags(labelsOf(tags)).map(({ label }) => label);
      // The tag is removed last, and any failed listing could hide a resource that has to be deleted before it.
      attachment.needs = EVERY_LISTING;
      link(attachment, 'keeps', resource);
      if (group?.owners.length) link(attachment, 'keeps', group.resource);
      // Without the tag, the resource would look like a part of the cluster. So the tag is kept as long as the
      // cluster's group is.
      if (group && wouldInherit) link(group.resource, 'keeps', attachment, { sameCluster: true });
      append(byHost, resource.key, attachment);
    }
  }
  if (byHost.size) orderTagsLast(drafts, associations, byHost);
  return [...byHost.values()].flat();
}

/** The cluster's tag is removed from a borrowed resource only after the cluster has stopped using that resource. */
function orderTagsLast(drafts: Drafts, associations: Attachment[], byHost: ReadonlyMap<string, Attachment[]>): void {
  const findTagsOn = (key: string | undefined): Attachment[] => {
    const draft = key === undefined ? undefined : drafts.get(key);
    const parent = draft?.kind === subnet ? findParent(drafts, draft) : undefined;
    return byHost.get((parent ?? draft)?.resource.key ?? '') ?? [];
  };
  const linkToTags = (user: Resource, keys: (string | undefined)[], owners: string[]): void => {
    for (const attachment of keys.flatMap(findTagsOn)) {
      if (!owners.length || owners.includes(attachment.claims[0]?.cluster ?? ''))
        link(user, 'uses', attachment, { sameCluster: true });
    }
  };
  for (const attachment of associations)
    linkToTags(attachment, [attachment.host], findReferenced(drafts, attachment.data.attachedId)?.owners ?? []);
  for (const { resource, owners, group } of drafts.values()) {
    if (!owners.length && !resource.inherits) continue;
    const used = resource.links.filter(({ relation }) => relation === 'uses').map(({ to }) => to);
    linkToTags(resource, [...used, resource.host, group], owners);
  }
}

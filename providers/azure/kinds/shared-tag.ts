import { BORROWED_DELETING_PREFIX } from 'cloudreap/plugin';
import { patchTags } from '../client/tags.ts';
import { type AzureKind, PATIENCE } from './shared/kind.ts';

/** The tags by which a cluster says that it borrows a resource. */
export const sharedTag: AzureKind = {
  name: 'shared-tag',
  service: 'resources',
  actions({ arm }) {
    /** By each tie's key, the tag that was written after its scan and has to go with it. */
    const written = new Map<string, Record<string, string>>();
    return {
      ...PATIENCE,
      // The Tags API takes off only a tag with this name and value.
      isConditional: () => true,
      remove: async ({ key, data: { hostId = '', tags = {} } }, { signal }) =>
        (await patchTags(arm, hostId, 'Delete', { ...tags, ...written.get(key) }, signal)) ?? 'gone',
      async noteTeardown({ key, claims, data: { hostId = '' } }, value, { signal, wait }): Promise<void> {
        // Clusters of one name are told apart by `@` and their group, which their tag does not have.
        const tag = { [BORROWED_DELETING_PREFIX + claims[0]?.cluster.replace(/@.*/s, '')]: value };
        written.set(key, tag);
        const operation = await patchTags(arm, hostId, 'Merge', tag, signal);
        if (operation) await wait(operation);
      },
    };
  },
};

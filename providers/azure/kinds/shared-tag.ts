import { BORROWED_DELETING_PREFIX } from 'cloudreap/plugin';
import { patchTags } from '../client/tags.ts';
import { stripGroupSuffix } from '../marks/names.ts';
import { type AzureKind, POLLING } from './shared/kind.ts';

/** The tags by which a cluster says that it borrows a resource. */
export const sharedTag: AzureKind = {
  name: 'shared-tag',
  service: 'resources',
  actions({ arm }) {
    /**
     * The tag that the teardown wrote after the scan, by the attachment's key. It is removed together with the others.
     */
    const written = new Map<string, Record<string, string>>();
    return {
      ...POLLING,
      // The Tags API removes a tag only if both its name and its value match.
      isConditional: () => true,
      remove: async ({ key, data: { hostId = '', tags = {} } }, { signal }) =>
        (await patchTags(arm, hostId, 'Delete', { ...tags, ...written.get(key) }, signal)) ?? 'gone',
      async noteTeardown({ key, claims, data: { hostId = '' } }, value, { signal, wait }): Promise<void> {
        const tag = { [BORROWED_DELETING_PREFIX + stripGroupSuffix(claims[0]?.cluster ?? '')]: value };
        written.set(key, tag);
        const operation = await patchTags(arm, hostId, 'Merge', tag, signal);
        if (operation) await wait(operation);
      },
    };
  },
};

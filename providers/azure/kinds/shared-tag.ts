import { patchTags } from '../client/tags.ts';
import { type AzureKind, PATIENCE } from './shared/kind.ts';

/** The tags by which a cluster says that it borrows a resource. */
export const sharedTag: AzureKind = {
  name: 'shared-tag',
  service: 'resources',
  actions: ({ arm }) => ({
    ...PATIENCE,
    // The Tags API takes off only a tag with this name and value.
    isConditional: () => true,
    remove: async ({ data: { hostId = '', tags = {} } }, { signal }) =>
      (await patchTags(arm, hostId, 'Delete', tags, signal)) ?? 'gone',
  }),
};

import { parseType } from '../client/ids.ts';
import type { AzureKind } from './shared/kind.ts';
import { readIdentities } from './virtual-machine.ts';

const DATA_SERVICES =
  /^microsoft\.(sql|dbfor\w+|documentdb|cache|keyvault|netapp|containerregistry|recoveryservices)\//;

/** Stands for every type that has no kind of its own. Such a resource is deleted by its id. */
export const otherResource: AzureKind = {
  name: 'resource',
  service: 'resources',
  // Only the groups themselves say which resource manages them.
  needs: ['resource-group'],
  nesting: 'cascades',
  servesManagedClusters: true,
  describe: (record) => ({
    traits: { holdsData: DATA_SERVICES.test(parseType(record.id)) },
    identities: readIdentities(record),
  }),
};

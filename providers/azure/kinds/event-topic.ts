import { getText } from '../client/records.ts';
import type { AzureKind } from './shared/kind.ts';

/** An Event Grid system topic. Defender for Storage, among others, creates an untagged one beside a storage account. */
export const eventTopic: AzureKind = {
  name: 'event-topic',
  type: 'Microsoft.EventGrid/systemTopics',
  service: 'resources',
  apiVersion: '2022-06-15',
  // The role in OpenShift's manual has no permissions for Event Grid, so listing this type could fail in every run.
  readSingly: true,
  describe: (record) => ({ source: getText(record, 'properties.source') }),
};

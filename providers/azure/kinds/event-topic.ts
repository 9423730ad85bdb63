import { getText } from '../client/records.ts';
import type { AzureKind } from './shared/kind.ts';

/** Defender for Storage, among others, puts one beside an account, with no tag. */
export const eventTopic: AzureKind = {
  name: 'event-topic',
  type: 'Microsoft.EventGrid/systemTopics',
  service: 'resources',
  apiVersion: '2022-06-15',
  // The role in OpenShift's manual has no right in Event Grid, so a listing of the type could be a gap in every run.
  readSingly: true,
  describe: (record) => ({ source: getText(record, 'properties.source') }),
};

// Gardener. cloudreap does not tear its clusters down. The label is a tag on a port, and metadata on a server or volume.
import type { Producer } from './producer.ts';
import { matchLabels } from './shared/patterns.ts';

export const gardener: Producer = {
  name: 'gardener',
  source: 'https://github.com/gardener/gardener-extension-provider-openstack/tree/97400dd/pkg/controller',
  readHints: (_record, labels) => matchLabels(labels, /^kubernetes\.io-cluster-([^=]+)(?:=1)?$/, 'Gardener'),
};

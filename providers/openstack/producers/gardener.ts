// Gardener. cloudreap does not tear its clusters down. The label is a tag on a port, and metadata on a server or volume.
import type { Producer } from './producer.ts';
import { claimIfKnown, matchLabels } from './shared/patterns.ts';

/** A shoot's technical id, which is the whole name of its key pair. */
const TECHNICAL_ID = /^shoot--.+--.+$/;

export const gardener: Producer = {
  name: 'gardener',
  source: 'https://github.com/gardener/gardener-extension-provider-openstack/tree/97400dd/pkg/controller',
  readHints: (_record, labels) => matchLabels(labels, /^kubernetes\.io-cluster-([^=]+)(?:=1)?$/, 'Gardener'),
  claims: { 'key-pair': ({ name }) => claimIfKnown(TECHNICAL_ID.exec(name ?? '')?.[0], `name ${name}`) },
};

// Rancher's node driver. It writes no tag, metadata or description, and cloudreap does not tear its clusters down.
import type { Server } from '../client/records.ts';
import type { Hint, Producer } from './producer.ts';
import { listPrefixes } from './shared/patterns.ts';

/** Unless the user supplies a key pair, the driver creates one named `<machine>-<64 hex digits>`, with `_` for dots. */
const KEY_PAIR = /^(.+)-[0-9a-f]{64}$/s;

export const rancher: Producer = {
  name: 'rancher',
  source: 'https://github.com/rancher/machine/tree/a057776/drivers/openstack',
  mayHaveMade: (record, kind) => kind === 'server' && isNode(record),
  readHints: (record, _labels, kind) => (kind === 'server' && isNode(record) ? guessClusters(record) : []),
  isKeyPairOf: (keyPair, server) => keyPair === server.key_name && isNode(server),
};

function isNode({ name, key_name: keyPair }: Server): boolean {
  const machine = KEY_PAIR.exec(keyPair ?? '')?.[1];
  return machine !== undefined && machine === name?.replaceAll('.', '_');
}

/**
 * A node's name usually starts with its cluster's name, but nothing shows where that ends, so every prefix is a guess.
 */
function guessClusters({ name }: Server): Hint[] {
  return listPrefixes(name ?? '').map((cluster) => ({
    cluster,
    evidence: `it has the key pair of a Rancher node, and its name starts with ${cluster}`,
    isGuess: true,
  }));
}

import { expect, it } from 'vitest';
import { InventoryIndex } from '../../src/core/inventory.ts';
import { Ownership } from '../../src/core/ownership/ownership.ts';
import { findDataInUse } from '../../src/core/prune/data-in-use.ts';
import type { Roots } from '../../src/core/prune/roots.ts';
import { ROOT_LISTS } from '../../src/kubernetes/roots/lists.ts';
import { thing } from '../support/memory-cloud.ts';

const DISK = '/subscriptions/s/resourceGroups/G/providers/Microsoft.Compute/disks/orders';
const resources = [
  thing('server/s1', { of: 'prod-9fz4w', role: 'machine' }),
  thing('volume/v1', { name: 'orders', holdsData: true }),
  thing('share/m1', { name: 'media', holdsData: true, handles: ['share media'] }),
  thing('storage-account/a1', { holdsData: true, handles: ['f0a1b2c3'] }),
  thing('disk/d1', { id: DISK, name: 'orders', holdsData: true }),
];
const ownership = new Ownership(new InventoryIndex({ resources, gaps: [], scanned: [] }));

function listVolume(source: string, csi: object, server = 's1'): Roots {
  const volume = { metadata: { name: 'orders' }, spec: { csi } };
  const words = ROOT_LISTS.find(({ kind }) => kind === 'PersistentVolume')?.read?.(volume).words ?? [];
  return {
    source,
    nodes: [{ name: 'node', providerId: `openstack:///${server}` }],
    machines: [],
    clusters: [],
    references: new Map(words.map((word) => [word, 'PersistentVolume orders'])),
    bindings: new Map(),
    read: new Set(['identity', 'data']),
    failures: new Map(),
  };
}

it('names every kubeconfig that refers to a volume, whether or not it is a cluster of the scan', () => {
  const roots = [listVolume('prod', { volumeHandle: 'v1' }), listVolume('far', { volumeHandle: 'v1' }, 'elsewhere')];
  expect(Object.fromEntries(findDataInUse(ownership, roots))).toEqual({
    'volume/v1': [
      { source: 'prod', cluster: 'prod-9fz4w', reason: 'PersistentVolume orders in prod refers to it' },
      { source: 'far', cluster: undefined, reason: 'PersistentVolume orders in far refers to it' },
    ],
  });
});

it.each([
  [{ volumeHandle: DISK.toLowerCase() }, ['disk/d1']],
  [{ volumeHandle: 'group#f0a1b2c3#pvc-1###shop' }, ['storage-account/a1']],
  [{ driver: 'nfs.manila.csi.openstack.org', volumeAttributes: { shareName: 'media' } }, ['share/m1']],
  [{ driver: 'file.csi.azure.com', volumeAttributes: { shareName: 'media' } }, []],
  [{ volumeHandle: 's1' }, []],
])('matches %j by id and never by the name of the PersistentVolume', (csi, keys) => {
  expect([...findDataInUse(ownership, [listVolume('prod', csi)]).keys()]).toEqual(keys);
});

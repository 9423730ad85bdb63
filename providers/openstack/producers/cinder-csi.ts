// The Cinder CSI driver. It knows its cluster only by its own `--cluster`.
import type { Claim } from 'cloudreap/plugin';
import type { BaseRecord } from '../client/records.ts';
import type { Producer } from './producer.ts';
import { matchMetadata } from './shared/patterns.ts';

const CLUSTER_KEY = 'cinder.csi.openstack.org/cluster';
const DESCRIPTION = 'Created by OpenStack Cinder CSI driver';
const SNAPSHOT_NAME = /^snapshot-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export const cinderCsi: Producer = {
  name: 'cinder-csi',
  source: 'https://github.com/kubernetes/cloud-provider-openstack/tree/c453fb7/pkg/csi/cinder',
  sign: /Cinder CSI driver$/,
  mayHaveMade: (record, kind) =>
    kind === 'volume' ? isMadeByDriver(record) : kind === 'snapshot' && isSnapshot(record),
  claims: { volume: readCluster, snapshot: readCluster, backup: readCluster },
  // Releases before 2021 do not record the cluster on a snapshot.
  requiredTag: { type: 'metadata', key: CLUSTER_KEY, kinds: ['snapshot'] },
  storage: { driver: 'csi', hasMade: { volume: isMadeByDriver, snapshot: isSnapshot } },
};

function readCluster(record: BaseRecord): Claim[] {
  return matchMetadata(record, CLUSTER_KEY, 'controller');
}

function isMadeByDriver({ description, metadata }: BaseRecord): boolean {
  return description === DESCRIPTION || metadata?.[CLUSTER_KEY] !== undefined;
}

function isSnapshot(record: BaseRecord): boolean {
  return isMadeByDriver(record) || SNAPSHOT_NAME.test(record.name ?? '');
}

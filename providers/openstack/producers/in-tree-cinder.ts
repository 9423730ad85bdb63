// The Cinder volume plugin that was part of Kubernetes before the CSI driver replaced it.
import type { Claim } from 'cloudreap/plugin';
import type { Volume } from '../client/records.ts';
import type { Producer } from './producer.ts';
import { matchName } from './shared/patterns.ts';

/** This matches the part of a volume's name that follows the controller manager's `--cluster-name`. */
const NAME = /^dynamic-pvc-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export const inTreeCinder: Producer = {
  name: 'in-tree-cinder',
  source: 'https://github.com/kubernetes/kubernetes/tree/release-1.25/pkg/volume/cinder',
  claims: { volume: readName },
  storage: { driver: 'in-tree', hasMade: { volume: (volume) => readName(volume).length > 0 } },
};

function readName(volume: Volume): Claim[] {
  return matchName(volume, NAME, 'controller');
}

// Kubermatic. cloudreap does not tear its clusters down. Its servers have metadata; other resources have only a name.
import type { BaseRecord } from '../client/records.ts';
import type { Hint, Producer } from './producer.ts';
import { matchLabels } from './shared/patterns.ts';

export const kubermatic: Producer = {
  name: 'kubermatic',
  source: 'https://github.com/kubermatic/kubermatic/tree/2974df5/pkg/provider/cloud/openstack',
  readHints: (record, labels, kind) => [
    ...matchLabels(labels, /^kubernetes-cluster=(.+)$/s, 'Kubermatic'),
    ...(kind === 'server' ? [] : readName(record)),
  ],
};

function readName({ name }: BaseRecord): Hint[] {
  const cluster = /^kubernetes-(.+)$/s.exec(name ?? '')?.[1];
  return cluster === undefined ? [] : [{ cluster, evidence: 'its name matches the naming pattern of Kubermatic' }];
}

// kOps. cloudreap does not tear its clusters down. kOps truncates long tags, so only server metadata shows a cluster.
import type { Producer } from './producer.ts';
import { matchLabels } from './shared/patterns.ts';

export const kops: Producer = {
  name: 'kops',
  source: 'https://github.com/kubernetes/kops/tree/268927e/pkg/model/openstackmodel',
  readHints: (_record, labels) => matchLabels(labels, /^KubernetesCluster=(.+)$/s, 'kOps'),
};

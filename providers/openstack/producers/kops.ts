// kOps. cloudreap does not tear its clusters down. kOps truncates long tags, so only server metadata shows a cluster.
import type { Claim } from 'cloudreap/plugin';
import type { BaseRecord } from '../client/records.ts';
import type { Producer } from './producer.ts';
import { claimIfKnown, matchLabels } from './shared/patterns.ts';

/**
 * The name is `kubernetes.<cluster>-<fingerprint>`, with dashes for its dots and underscores for its colons. See
 * https://github.com/kubernetes/kops/blob/master/upup/pkg/fi/cloudup/openstacktasks/sshkey.go
 */
const KEY_PAIR = /^kubernetes-(.+)-(?:[0-9a-f]{2}_){15}[0-9a-f]{2}$/;
/** Each dash doubles the readings of a name. Past this many, only the name with all its dashes is tried. */
const MAX_DASHES = 8;

export const kops: Producer = {
  name: 'kops',
  source: 'https://github.com/kubernetes/kops/tree/268927e/pkg/model/openstackmodel',
  readHints: (_record, labels) => matchLabels(labels, /^KubernetesCluster=(.+)$/s, 'kOps'),
  claims: { 'key-pair': readKeyPair },
};

/** Any dash may have been a dot, so every reading is claimed, and only the one that names a known cluster counts. */
function readKeyPair({ name }: BaseRecord): Claim[] {
  const dashed = KEY_PAIR.exec(name ?? '')?.[1] ?? '';
  const [first = '', ...words] = dashed.split('-');
  const readings =
    words.length > MAX_DASHES
      ? [dashed]
      : words.reduce((starts, word) => starts.flatMap((start) => [`${start}-${word}`, `${start}.${word}`]), [first]);
  return readings.flatMap((cluster) => claimIfKnown(cluster, `name ${name}`));
}

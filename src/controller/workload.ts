// Keeps a cluster's record up to date from its own Kubernetes API.
import { mergeAnswers, type Referrer } from '../core/ask/answer.ts';
import type { Roots } from '../core/prune/roots.ts';
import { pluralize } from '../core/words.ts';
import { MissingSecret, readSecret } from '../kubernetes/secret.ts';
import { toFoundKubeconfig } from '../kubernetes/teardown-kubeconfigs.ts';
import { messageOf, withLifetime } from '../plugin/index.ts';
import { updateInfra } from './finalizers.ts';
import { RECORD } from './names.ts';
import { formatPath, isDeleting, type WholeSubject } from './objects.ts';
import { type ClusterRecord, encodeRecord, readRecord, stampRecord } from './record.ts';
import { enqueue, type Work } from './work.ts';

export const READ_TIMEOUT_MS = 60_000;

interface Reading extends Pick<Recorded, 'lacksKubeconfig'> {
  roots?: Roots;
  referrers: Referrer[];
  failure?: string;
}

export interface Recorded {
  record: ClusterRecord;
  /** Why the record is out of date or incomplete. */
  failure?: string;
  lacksKubeconfig?: boolean;
}

/** Reads the cluster and stores what it says. If it does not answer, the record is left as it is. */
export async function refreshRecord(subject: WholeSubject, work: Work, timeoutMs = READ_TIMEOUT_MS): Promise<Recorded> {
  const isDying = isDeleting(subject.cluster);
  return enqueue(work, isDying ? 'lastReads' : 'reads', async () => {
    const reading = await readWorkload(subject, work, timeoutMs);
    const stored = await storeRecord(subject, work, (before) => {
      const record = addReading(before, reading, isDying);
      return reading.failure === undefined ? stampRecord(record, work.api.client.now()) : record;
    });
    return {
      record: stored.record,
      failure: reading.failure ?? stored.failure,
      lacksKubeconfig: reading.lacksKubeconfig,
    };
  });
}

/** Applies `change` to the latest stored record, and writes the result if it differs. */
export async function storeRecord(
  { infra, cluster }: WholeSubject,
  { api, signal }: Work,
  change: (record: ClusterRecord) => ClusterRecord,
): Promise<Recorded> {
  let result: Recorded | undefined;
  await updateInfra(
    api,
    infra,
    (fresh) => {
      const before = readRecord({ infra: fresh, cluster });
      const record = change(before);
      const { text, omitted } = encodeRecord(record);
      const failure = `the record has no room for ${pluralize(omitted, 'object')}, whose volumes will be kept`;
      result = { record, failure: omitted ? failure : undefined };
      return text === encodeRecord(before).text ? undefined : { annotations: { [RECORD]: text } };
    },
    signal,
  );
  if (!result) throw new Error(`the ${infra.kind} no longer exists`);
  return result;
}

async function readWorkload({ cluster }: WholeSubject, work: Work, timeoutMs: number): Promise<Reading> {
  const { namespace, name } = cluster.metadata;
  const secretName = `${name}-kubeconfig`;
  const referrers: Referrer[] = [];
  try {
    return await withLifetime(work.signal, timeoutMs, async (signal) => {
      // Like Cluster API itself, this trusts no other CA than the one in the kubeconfig.
      const source = {
        name: `the Secret ${namespace}/${secretName}`,
        expected: name,
        where: 'a Secret',
        trustsOnlyCa: true,
      };
      const secret = await readSecret(work.api.client, namespace, secretName, signal);
      const kubeconfig = toFoundKubeconfig(source, () => secret.document('value'), work.runtime);
      const roots = await kubeconfig.read('own', (referrer) => referrers.push(referrer), signal);
      // Cluster API writes its cluster's name on each Node.
      const other = roots.nodes.flatMap((node) =>
        node.cluster ? `${node.cluster.namespace}/${node.cluster.name}` : [],
      );
      if (other.length && !other.includes(formatPath(cluster)))
        return { referrers: [], failure: `${source.name} is for the cluster ${other[0]}` };
      const [failure] = roots.failures.values();
      if (roots.read.has('identity')) return { roots, referrers, failure };
      return { referrers: referrers.filter(({ retains }) => retains), failure };
    });
  } catch (error) {
    work.signal.throwIfAborted();
    if (error instanceof MissingSecret) return { referrers, failure: error.message, lacksKubeconfig: true };
    // Without the Nodes, nothing shows whose these objects are. They may then keep a resource, but not delete one.
    return { referrers: referrers.filter(({ retains }) => retains), failure: messageOf(error) };
  }
}

function addReading(record: ClusterRecord, { roots, referrers, failure }: Reading, isDying: boolean): ClusterRecord {
  // Another uid means a new cluster under the old name, which must not delete the old one's volumes.
  const isAnother = roots?.uid !== undefined && record.uid !== undefined && roots.uid !== record.uid;
  const earlier = isAnother ? { ...record, referrers: [], nodes: [], isComplete: false, cloud: undefined } : record;
  const listed = (roots?.nodes ?? []).flatMap(({ providerId }) => providerId ?? []);
  // Cluster API removes the Nodes of a cluster that is being deleted, and their machines have to be looked for later.
  const nodes = isDying || !listed.length ? [...earlier.nodes, ...listed] : listed;
  return {
    ...earlier,
    ...mergeAnswers(earlier, { referrers, isComplete: failure === undefined }),
    uid: roots?.uid ?? earlier.uid,
    nodes: [...new Set(nodes)].sort(),
  };
}

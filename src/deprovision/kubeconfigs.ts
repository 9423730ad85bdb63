// Finds the cluster's admin kubeconfig among the Secrets in the Job's namespace.
import type { Kubeconfig } from '../engine/guards/ports.ts';
import type { Document } from '../files/document.ts';
import { toFoundKubeconfig } from '../kubernetes/teardown-kubeconfigs.ts';
import type { Runtime } from '../targets/runtime.ts';
import type { Subject } from './misplaced-settings.ts';
import type { Namespace } from './namespace.ts';

// The installer's Secret has the first label. Hive adds the second to it, and to an adopted cluster's too. See
// uploadAdminKubeconfig in https://github.com/openshift/hive/blob/master/pkg/installmanager/installmanager.go and
// updateSecretOwnership in pkg/controller/clusterdeployment/clusterdeployment_controller.go.
const TYPE_LABEL = 'hive.openshift.io/secret-type';
const DEPLOYMENT_LABEL = 'hive.openshift.io/cluster-deployment-name';
const KEY = 'kubeconfig';

/**
 * A namespace can hold the Secrets of several clusters. Returning too many is harmless, because each kubeconfig is
 * later checked against the cluster's id.
 */
export async function findAdminKubeconfigs(
  namespace: Namespace,
  { cluster, deployment }: Subject,
  runtime: Runtime,
  signal: AbortSignal,
): Promise<Kubeconfig[]> {
  const toKubeconfig = (name: string, load: () => Promise<Document>): Kubeconfig =>
    toFoundKubeconfig({ name, expected: cluster, where: 'a Secret' }, load, runtime);
  const secrets = await namespace.listSecrets(signal);
  if (!secrets)
    return [
      toKubeconfig('the admin kubeconfig', () =>
        Promise.reject(new Error('this login is not allowed to list Secrets')),
      ),
    ];
  const admin = secrets.filter(
    ({ data, labels }) => data.has(KEY) && (labels[TYPE_LABEL] === 'kubeconfig' || DEPLOYMENT_LABEL in labels),
  );
  const named = admin.filter(({ labels }) => labels[DEPLOYMENT_LABEL] === deployment);
  return (named.length ? named : admin).map((secret) => toKubeconfig(secret.where, () => secret.document(KEY)));
}

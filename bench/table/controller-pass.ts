import { writeFileSync } from 'node:fs';
import { kubeconfigFor, startKubernetes } from '../../simulators/kubernetes/server.ts';
import { Front, listen } from '../../simulators/shared/server.ts';
import { SimulatedManagement } from '../../test/controller/management.ts';
import { clusterPair, FINALIZER, secret } from '../../test/controller/objects.ts';
import type { Cost, Stage } from './stage.ts';

const NAME = 'shop';

/** One pass records a Cluster API cluster. The next, which is measured, cleans up after its deletion. */
export async function cleanUpAfterCluster(stage: Stage): Promise<Cost> {
  const { cloud } = stage;
  const estate = await cloud.addUpstreamCluster(NAME, Math.ceil(stage.size / 50));
  const workload = await startKubernetes(estate.workload);
  const management = new SimulatedManagement();
  const front = new Front(management);
  // Nothing else changes an object during a pass, so a watch has nothing to report.
  front.middleware.push(({ url }, next) => (url.searchParams.has('watch') ? new Promise(() => {}) : next()));
  const server = await listen(front);
  const { cluster, infra } = clusterPair(`${NAME}/${NAME}`, estate.kind, estate.spec);
  const value = kubeconfigFor({ server: workload.url });
  management.create(...estate.login, cluster, infra, secret(`${NAME}/${NAME}-kubeconfig`, { value }));
  const KUBECONFIG = stage.toPath('management');
  writeFileSync(KUBECONFIG, kubeconfigFor({ server: server.url }));
  const { flags, env } = cloud.controller;
  const pass = () =>
    stage.runBare(['controller', '--once', '--lease-namespace', 'cloudreap', ...flags], { ...env, KUBECONFIG });
  try {
    await pass();
    workload.front.middleware.push(async () => 'cut');
    await estate.removeMachines();
    management.delete(cluster, infra);
    management.patch(infra, { metadata: { finalizers: [FINALIZER] } });
    return await stage.expectDeletion(/^pvc-extra-/, /^(ci|loose)-/, pass);
  } finally {
    await Promise.all([workload.close(), server.close()]);
  }
}

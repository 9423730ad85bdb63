// The management cluster of the page on Cluster API. It has one running cluster, in a project of its own.
import { annotated, upstreamNode } from '../../simulators/kubernetes/objects.ts';
import { kubeconfigFor, SimulatedKubernetes } from '../../simulators/kubernetes/server.ts';
import { SimulatedOpenStack } from '../../simulators/openstack/index.ts';
import { seedPersistentVolume, seedSite } from '../../simulators/openstack/producers.ts';
import { Front, type Simulator } from '../../simulators/shared/server.ts';
import { CINDER, openStackService, provisioned } from '../controller/clouds.ts';
import { SimulatedManagement } from '../controller/management.ts';
import { clusterPair, FINALIZER, secret, SHADOW } from '../controller/objects.ts';

/** Writes `management.kubeconfig`, and gives the cluster's cloud. */
export async function startManagement(
  origin: string,
  serve: (simulator: Simulator | Front) => Promise<string>,
  writeFile: (name: string, text: string) => void,
): Promise<Simulator> {
  const cloud = new SimulatedOpenStack();
  const seed = cloud.seed();
  const { subnet } = seedSite(seed, { network: 'team-net', subnet: 'team-subnet', router: 'team-router' });
  const name = 'kube_service_demo_web_front';
  const bind = (volume: string, policy: string) => {
    const made = provisioned(CINDER, seedPersistentVolume(seed, 'demo', volume).id, policy);
    return annotated({ ...made, metadata: { name: volume } }, made.metadata.annotations);
  };
  const workload = new SimulatedKubernetes([
    upstreamNode('demo-md-0', `openstack:///${seed.server({ name: 'demo-md-0' }).id}`, 'team1', 'demo'),
    openStackService('front', seed.loadBalancer(subnet, { name, tags: [name] })),
    bind('pvc-3c1f9a07', 'Delete'),
    bind('pvc-9b2f41c0', 'Retain'),
  ]);

  const env = cloud.env(origin);
  const auth = { auth_url: env.OS_AUTH_URL, username: 'demo', password: env.OS_PASSWORD, project_name: 'demo' };
  const spec = { identityRef: { name: 'login', cloudName: 'openstack' } };
  const { cluster, infra } = clusterPair('team1/demo', 'OpenStackCluster', spec, SHADOW);
  // A dry run removes no finalizer, so this one is there for the page's last step.
  infra.metadata.finalizers.push(FINALIZER);
  const management = new SimulatedManagement();
  management.create(
    cluster,
    infra,
    secret('team1/login', { 'clouds.yaml': JSON.stringify({ clouds: { openstack: { auth } } }) }),
    secret('team1/demo-kubeconfig', { value: kubeconfigFor({ server: await serve(workload) }) }),
  );
  const front = new Front(management);
  // Nothing changes during a command, so a watch only has to stay open.
  front.middleware.push(({ url }, next) => (url.searchParams.has('watch') ? new Promise(() => {}) : next()));
  writeFile('management.kubeconfig', kubeconfigFor({ server: await serve(front) }));
  return cloud;
}

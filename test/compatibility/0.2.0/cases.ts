// The commands and configs with which release 0.2.0 wrote the files in test/fixtures/0.2.0.
import { stringify } from 'yaml';
import { SimulatedNamespace } from '../../../simulators/kubernetes/namespace.ts';
import { SimulatedKubernetes } from '../../../simulators/kubernetes/server.ts';
import { ALIAS, PRODUCTION, PRODUCTION_ALIAS, PROVIDERS, RUNNING, STOPPED } from './scenes.ts';
import type { World } from './world.ts';

export interface PlanCase {
  name: string;
  providers?: string[];
  usesSockets?: boolean;
  /** The config that the plan was made with. It is not there when the plan is applied. */
  config?: object;
  argv(world: World): string[];
}

const words = (line: string) => line.split(' ');
const PRUNE_PRODUCTION = `prune --cluster-id ${PRODUCTION} --older-than 1h --kubeconfig ${PRODUCTION}.kubeconfig`;
const KEEP_GOLDEN = { keep: [{ name: 'pvc-golden*' }] };

const PLANS: PlanCase[] = [
  { name: 'plan', argv: () => words(`destroy --cluster-id ${RUNNING}`) },
  {
    name: 'plan-alias-include-keep',
    config: KEEP_GOLDEN,
    argv: ({ bastion }) => words(`destroy --cluster-id ${RUNNING} --alias ${ALIAS} --include ${bastion}`),
  },
  { name: 'plan-keep-data', argv: () => words(`destroy --cluster-id ${RUNNING} --keep-data`) },
  { name: 'plan-tags', argv: () => words('destroy --tag stack=review-41 --tag team') },
  { name: 'plan-marks', config: { marks: ['ci-job'] }, argv: () => words('destroy --cluster-id e2e-41') },
  {
    name: 'plan-connection',
    providers: ['openstack'],
    argv: () => words('destroy --metadata metadata.json --skip key-manager --rate network=0.5 --concurrency network=1'),
  },
  {
    name: 'batch-ids-keep',
    config: KEEP_GOLDEN,
    argv: () => words(`destroy --cluster-id ${RUNNING} --cluster-id ${STOPPED}`),
  },
  { name: 'batch-select-keep-data', argv: () => words('destroy --select ci-* --older-than 8h --keep-data') },
  {
    name: 'batch-select-running',
    providers: ['openstack'],
    argv: () => words('destroy --select ci-* --state running,stopped'),
  },
  { name: 'prune', providers: ['openstack', 'azure'], argv: () => words('prune --older-than 1h') },
  {
    name: 'prune-kind-keep',
    providers: ['openstack'],
    usesSockets: true,
    config: { keep: [{ kind: 'port', name: '*-b7x2k-0' }] },
    argv: () => words(`${PRUNE_PRODUCTION} --kind port --kind load-balancer --kind floating-ip`),
  },
  {
    name: 'prune-kubeconfig',
    providers: ['openstack', 'vsphere'],
    usesSockets: true,
    argv: () => words(PRUNE_PRODUCTION),
  },
  {
    name: 'prune-alias-data',
    providers: ['openstack'],
    usesSockets: true,
    argv: () => [
      ...words(`${PRUNE_PRODUCTION} --alias ${PRODUCTION_ALIAS} --data`),
      ...[RUNNING, STOPPED].flatMap((id) => ['--kubeconfig', `${id}.kubeconfig`]),
    ],
  },
  { name: 'prune-unowned', providers: ['openstack'], argv: () => words('prune --unowned --kind floating-ip') },
];

export const PLAN_CASES = PLANS.flatMap((plan) =>
  (plan.providers ?? PROVIDERS).map((provider) => ({ ...plan, provider })),
);

/** The login of the environment, as the entry `hive` of a clouds.yaml. */
function formatCloudsYaml({ env }: World) {
  const auth = {
    auth_url: env.OS_AUTH_URL,
    username: env.OS_USERNAME,
    password: env.OS_PASSWORD,
    project_name: env.OS_PROJECT_NAME,
    user_domain_name: env.OS_USER_DOMAIN_NAME,
    project_domain_name: env.OS_PROJECT_DOMAIN_NAME,
  };
  return stringify({ clouds: { hive: { auth, region_name: env.OS_REGION_NAME } } });
}

const METADATA = {
  clusterName: 'ci-a',
  infraID: RUNNING,
  openstack: { cloud: 'hive', identifier: { openshiftClusterID: RUNNING } },
};

/** Writes the files and starts the servers that a plan refers to. */
export async function preparePlan(world: World, { name, usesSockets }: PlanCase) {
  for (const id of usesSockets ? Object.keys(world.kubernetes) : []) await world.serveCluster(id);
  if (name !== 'plan-connection') return;
  world.write('metadata.json', METADATA);
  world.write('clouds.yaml', formatCloudsYaml(world));
}

export function writeConfig(world: World, config: object, sweep?: object) {
  const target = { name: 'ci', provider: world.provider, ...world.settings, sweep };
  world.write('config.json', { targets: [target], ...config });
}

/** The sweep's state and journal go to the folder `state`. */
export function writeSweepConfig(world: World, { prune, ...config }: Record<string, object> = {}) {
  writeConfig(
    world,
    { state: { dir: 'state' }, ...config },
    {
      select: ['ci-*'],
      ttl: '8h',
      grace: '10m',
      prune: { select: ['prod-*'], olderThan: '1h', limits: { percent: 50 }, ...prune },
    },
  );
}

/** Sets up a sweep that reads the production cluster's API server, and a Hive hub that has no objects. */
export async function prepareKubernetesSweep(world: World) {
  const hub = new SimulatedKubernetes();
  Object.assign(hub, { uid: 'uid-of-the-hub' });
  // The simulator defines a kind when it gets the first object of that kind.
  for (const kind of ['ClusterDeployment', 'ClusterProvision', 'ClusterDeprovision']) {
    const [first] = hub.put([{ apiVersion: 'hive.openshift.io/v1', kind, metadata: { name: 'first' } }]);
    hub.remove(first);
  }
  await world.serve('hub.kubeconfig', hub);
  const production = await world.serveCluster(PRODUCTION);
  writeSweepConfig(world, {
    prune: { kubeconfigs: [`${PRODUCTION}.kubeconfig`] },
    live: [{ hive: { kubeconfig: 'hub.kubeconfig' } }],
  });
  return { hub, production };
}

/** Sets up a sweep with two webhooks, of which the second answers with `status`. */
export async function prepareNotifyingSweep(world: World, status: number) {
  const first = await world.serveWebhook(200);
  const second = await world.serveWebhook(status);
  const notify = ['FIRST_HOOK', 'SECOND_HOOK'].map((env) => ({ url: { env }, events: ['marked'] }));
  writeSweepConfig(world, { notify });
  return { first, second, env: { FIRST_HOOK: first.url, SECOND_HOOK: second.url } };
}

export const JOB_RECORD = 'cloudreap-deprovision-ci-a';

/** Sets up the namespace of Hive's Job for the running cluster on OpenStack. */
export async function prepareJob(world: World, configMaps: Record<string, Record<string, string>>) {
  const namespace = new SimulatedNamespace('pool');
  namespace.secret('credentials', { 'clouds.yaml': formatCloudsYaml(world) });
  namespace.secret('ci-a-metadata-json', { 'metadata.json': JSON.stringify(METADATA) });
  for (const [name, data] of Object.entries(configMaps)) namespace.configMap(name, data);
  await world.serve('hub.kubeconfig', namespace);
  const env = {
    KUBECONFIG: `${world.dir}/hub.kubeconfig`,
    CLOUDREAP_TERMINATION_LOG: `${world.dir}/termination-log`,
    CLUSTERDEPLOYMENT_NAMESPACE: 'pool',
    CREDS_SECRET_NAME: 'credentials',
  };
  const runJob = () => world.runPlain(['deprovision', '--metadata-json-secret-name', 'ci-a-metadata-json'], env);
  return { namespace, runJob };
}

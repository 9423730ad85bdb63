// The simulated OpenStack project in which the manual's examples run. Each page starts with a fresh one.
import { mkdirSync, copyFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { providers } from '../../providers/index.ts';
import { SimulatedNamespace } from '../../simulators/kubernetes/namespace.ts';
import { csi, openshift, persistentVolume, service } from '../../simulators/kubernetes/objects.ts';
import { kubeconfigFor } from '../../simulators/kubernetes/server.ts';
import { SimulatedOpenStack } from '../../simulators/openstack/index.ts';
import {
  providerIds,
  seedCluster,
  seedLeakedPort,
  seedPersistentVolume,
  seedService,
  seedSite,
} from '../../simulators/openstack/producers.ts';
import { Front, json, listen, type Simulator } from '../../simulators/shared/server.ts';
import { simulatedKube } from '../prune/support.ts';
import { scratchDir } from '../support/cli.ts';
import { inProcess } from '../support/in-process.ts';
import { startManagement } from './management.ts';

export const NOW = Date.parse('2030-01-14T09:00:00Z');
const HOUR = 3_600_000;
const ORIGIN = 'https://cloud.example.com';

/** The sweep whose notice a cluster's owner receives. */
const OPERATOR_CONFIG = {
  targets: [
    { name: 'ci', provider: 'openstack', cloud: 'ci', sweep: { select: ['ci-nightly-*'], ttl: '5d', grace: '24h' } },
  ],
  notify: [{ url: { file: 'webhook-url' } }],
  owners: { tags: ['owner'] },
};

async function serve(simulator: Simulator | Front): Promise<string> {
  const server = await listen(simulator instanceof Front ? simulator : new Front(simulator));
  onTestFinished(() => server.close());
  return server.url;
}

async function startWebhook(): Promise<{ url: string; readLastText: () => string }> {
  let lastText = '';
  const url = await serve({
    classify: () => ({ service: 'webhook', write: true }),
    handle({ body }) {
      lastText = JSON.parse(body).text;
      return json(200, {});
    },
  });
  // Slack does not show the zero-width spaces that prevent links.
  return { url, readLastText: () => lastText.replaceAll('\u200b', '') };
}

export async function startScene(page = '') {
  vi.useFakeTimers({ toFake: ['Date'], now: NOW, shouldAdvanceTime: true, advanceTimeDelta: 1 });
  onTestFinished(() => void vi.useRealTimers());
  const cloud = new SimulatedOpenStack({ trunkRule: 'ovn' });
  const seedAt = (hours: number) => cloud.seed({ ageMs: hours * HOUR });
  const team = seedSite(seedAt(2000), { network: 'team-net', subnet: 'team-subnet', router: 'team-router' });
  seedAt(984).volume({ name: 'scratch-disk', size: 200 });

  // A CI job never deleted this cluster. Its worker's port and trunk lack the installer's tag.
  const nightlySeed = seedAt(144);
  const nightly = seedCluster(nightlySeed, 'ci-nightly-x7k2p', {
    site: team,
    masters: 1,
    workers: 1,
    untaggedWorkers: true,
  });
  nightly.masters[0].server.metadata.owner = 'ana';
  nightlySeed.attach(
    seedPersistentVolume(nightlySeed, 'ci-nightly-x7k2p', 'pvc-7c9e6679', 100),
    nightly.workers[0].server,
  );

  // A failed teardown left a load balancer's address, a volume and an image of this one.
  const failedSeed = seedAt(72);
  failedSeed.image({ name: 'ci-4127-b4m9q-rhcos', tags: ['openshiftClusterID=ci-4127-b4m9q'] });
  seedPersistentVolume(failedSeed, 'ci-4127-b4m9q', 'pvc-3d5a8e12', 50);
  seedService(failedSeed, 'ci-4127-b4m9q', team.subnet, 'shop', 'web');

  // Somebody started a server of their own on this cluster's network, which blocks its teardown.
  const reviewSeed = seedAt(30);
  const review = seedCluster(reviewSeed, 'review-88-t5n2w', { masters: 1, workers: 0, trunks: false });
  reviewSeed.server({ name: 'debug-box', ports: [reviewSeed.port(review.network, { name: 'debug-box-0' })] });

  // This cluster is in use. It has an orphaned port, and the load balancer of a Service that was deleted.
  const stagingSeed = seedAt(480);
  const staging = seedCluster(stagingSeed, 'staging-m4n5q', { masters: 1, workers: 2 });
  staging.masters[0].server.metadata.owner = 'platform';
  seedLeakedPort(stagingSeed, 'staging-m4n5q', staging.network, 'staging-m4n5q-worker-0-b7x2k');
  seedService(stagingSeed, 'staging-m4n5q', staging.subnet, 'shop', 'web');
  seedService(stagingSeed, 'staging-m4n5q', staging.subnet, 'shop', 'summer-sale');
  const volume = seedPersistentVolume(stagingSeed, 'staging-m4n5q', 'pvc-9b2f41c0', 100);
  stagingSeed.attach(volume, staging.workers[0].server);
  const kube = await simulatedKube([
    ...openshift('staging-m4n5q', providerIds(staging)),
    service('shop/web'),
    persistentVolume(volume.name, csi('cinder.csi.openstack.org', volume.id), 'Bound'),
  ]);

  // A Terraform stack, which is no cluster.
  seedAt(50).securityGroup({ name: 'review-41-web', tags: ['stack=review-41'] });
  seedAt(50).server({ name: 'review-41-web', tags: ['stack=review-41'] });

  // Output is wrapped before this path is replaced, so its length must not depend on the machine's TMPDIR.
  const home = scratchDir('/tmp');
  function writeFile(name: string, text: string) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  }
  const login = cloud.env(ORIGIN);
  const auth = {
    auth_url: login.OS_AUTH_URL,
    username: login.OS_USERNAME,
    password: login.OS_PASSWORD,
    project_name: login.OS_PROJECT_NAME,
    user_domain_name: 'Default',
    project_domain_name: 'Default',
  };
  const clouds = JSON.stringify({ clouds: { ci: { auth } } });
  const metadata = JSON.stringify({
    clusterName: 'ci-nightly',
    infraID: 'ci-nightly-x7k2p',
    openstack: { cloud: 'ci' },
  });
  writeFile('.config/openstack/clouds.yaml', clouds);
  writeFile('install/metadata.json', metadata);
  copyFileSync(kube.kubeconfig, join(home, 'staging.kubeconfig'));

  // Hive's hub has the Secrets of a ClusterDeployment, and another Kubernetes cluster can store a sweep's state.
  const hub = new SimulatedNamespace('ci-nightly');
  hub.secret('openstack-creds', { 'clouds.yaml': clouds });
  hub.secret('openstack-certs', {});
  hub.secret('ci-nightly-metadata-json', { 'metadata.json': metadata });
  writeFile('hub.kubeconfig', kubeconfigFor({ server: await serve(hub) }));
  writeFile('ops.kubeconfig', kubeconfigFor({ server: await serve(new SimulatedNamespace('cloudreap')) }));

  const webhook = await startWebhook();
  writeFile('operator/config.yaml', JSON.stringify(OPERATOR_CONFIG));
  writeFile('operator/webhook-url', webhook.url);
  const front = new Front(page.includes('cluster-api') ? await startManagement(ORIGIN, serve, writeFile) : cloud);
  return {
    home,
    writeFile,
    webhook,
    providers: providers.map((entry) => inProcess(entry, front)),
  };
}

// On each cloud a cluster beside a neighbour, served over TLS, with what Hive would hold about it.
import { readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { AzureCloud } from '../../simulators/azure/cloud.ts';
import { addCluster } from '../../simulators/azure/cluster.ts';
import { serveAzure } from '../../simulators/azure/serve.ts';
import { SimulatedOpenStack } from '../../simulators/openstack/index.ts';
import { seedCluster } from '../../simulators/openstack/producers.ts';
import { getSharedCertificate } from '../../simulators/shared/certificate.ts';
import { Front, listen } from '../../simulators/shared/server.ts';
import { seedCluster as seedVms } from '../../simulators/vsphere/seed.ts';
import { LOGIN, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import type { Platform } from './hive-job.ts';

export const [ID, NEIGHBOUR] = ['pool-a-x7k2p', 'pool-a-x7k2p-b2c4d'];
export const RED_HAT_BUNDLE = '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem';

export interface HiveCloud {
  platform: Platform;
  front: Front;
  password: string;
  credentials: Record<string, string>;
  certificates?: Record<string, string | Buffer>;
  trustedBundle?: string;
  /** Its section of metadata.json. */
  section: object;
  /** Of the legacy form. */
  flags: string[];
  /** What leads a Job to a simulator. */
  env?: Record<string, string>;
  settings?: object;
  ids(): Promise<string[]> | string[];
  /** What was there before the cluster. */
  others: string[];
}

export const metadataOf = ({ platform, section }: Pick<HiveCloud, 'platform' | 'section'>) =>
  JSON.stringify({ clusterName: 'pool-a', infraID: ID, [platform]: section });

async function overTls(front: Front) {
  const { ca, ...certificate } = getSharedCertificate();
  const server = await listen(front, certificate);
  onTestFinished(() => server.close());
  return { ca, url: server.url };
}

export function openStackLogin({ authUrl, username, password, project }, entry = {}) {
  const domains = { user_domain_name: 'Default', project_domain_name: 'Default' };
  const auth = { auth_url: authUrl, username, password, project_name: project, ...domains };
  return {
    platform: 'openstack' as const,
    password,
    credentials: { 'clouds.yaml': stringify({ clouds: { other: {}, hive: { auth, ...entry } } }) },
    section: { cloud: 'hive', identifier: { openshiftClusterID: ID } },
    flags: ['--cloud', 'hive'],
  };
}

export async function onOpenStack(entry: object = { cacert: RED_HAT_BUNDLE }) {
  const sim = new SimulatedOpenStack();
  const [front, seed] = [new Front(sim), sim.seed({ ageMs: 86_400_000 })];
  const { ca, url } = await overTls(front);
  const ids = () => [...sim.snapshot().keys()].sort();
  const neighbour = seedCluster(seed, NEIGHBOUR, { masters: 1, workers: 0 });
  const others = ids();
  const cluster = seedCluster(seed, ID, { masters: 1, workers: 1, untaggedWorkers: true });
  const user = {
    authUrl: `${url}/identity/v3`,
    username: 'demo',
    password: sim.user('demo').password,
    project: 'demo',
  };
  return {
    ...openStackLogin(user, entry),
    front,
    certificates: { 'ca.crt': ca },
    ids,
    others,
    seed,
    cluster,
    neighbour,
    ca,
  };
}

export async function onAzure() {
  const cloud = new AzureCloud();
  const { url, front, caFile, env, ...served } = await serveAzure(cloud);
  onTestFinished(() => served.close());
  const ids = () => [...cloud.snapshot().keys()].sort();
  addCluster(cloud, { id: NEIGHBOUR, workers: 1 });
  const others = ids();
  addCluster(cloud, { id: ID, workers: 1 });
  const principal = {
    subscriptionId: env.AZURE_SUBSCRIPTION_ID,
    tenantId: env.AZURE_TENANT_ID,
    clientId: env.AZURE_CLIENT_ID,
    clientSecret: env.AZURE_CLIENT_SECRET,
  };
  const groups = ['--azure-resource-group-name', '', '--azure-base-domain-resource-group-name', ''];
  return {
    platform: 'azure' as const,
    front,
    password: principal.clientSecret,
    credentials: { 'osServicePrincipal.json': JSON.stringify(principal) },
    trustedBundle: readFileSync(caFile, 'utf8'),
    section: { cloudName: 'AzurePublicCloud', armEndpoint: '', resourceGroupName: '', baseDomainResourceGroupName: '' },
    flags: ['--azure-cloud-name', 'AzurePublicCloud', ...groups],
    env: { AZURE_AUTHORITY_HOST: url },
    settings: { azure: { armEndpoint: url } },
    ids,
    others,
    state: cloud,
  };
}

export async function onVsphere() {
  const sim = new SimulatedVCenter();
  const front = new Front(sim);
  const { ca, url } = await overTls(front);
  const ids = () => [...sim.state.snapshot().keys()].sort();
  await seedVms(sim.state, NEIGHBOUR, { vms: 1, volumes: 1 });
  const others = ids();
  await seedVms(sim.state, ID, { vms: 2, volumes: 1 });
  const { host } = new URL(url);
  const revocations = '-----BEGIN X509 CRL-----\nMIIB\n-----END X509 CRL-----\n';
  return {
    platform: 'vsphere' as const,
    front,
    password: LOGIN.password,
    credentials: { username: `${LOGIN.username}\n`, password: `${LOGIN.password}\n` } as Record<string, string>,
    certificates: {
      '.cacert': revocations + ca,
      '108f4d17.r1': revocations,
      'ca.der': Buffer.from([0x30, 0x82, 0, 0xff]),
    },
    section: { VCenters: [{ vCenter: host, username: 'SET_BY_DEPROVISION', password: 'SET_BY_DEPROVISION' }] },
    flags: ['--vsphere-vcenters', host],
    ids,
    others,
    host,
    state: sim.state,
  };
}

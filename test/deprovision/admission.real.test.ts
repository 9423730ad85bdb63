// Jobs as Hive makes them, through the shipped policy on a real kube-apiserver. The test plays the kubelet.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { until } from '../daemon/process.ts';
import { type ApiServer, runTool, startApiServer } from '../lab/kubernetes/api-server.ts';
import type { Backend } from '../providers/openstack/support/backend.ts';
import { ClusterBuilder } from '../providers/openstack/support/cluster-builder.ts';
import { inventory } from '../providers/openstack/support/inventory.ts';
import { onLab } from '../providers/openstack/support/lab.ts';
import { expectExit } from '../prune/support.ts';
import { scratchDir } from '../support/cli.ts';
import {
  type HiveCloud,
  ID,
  metadataOf,
  NEIGHBOUR,
  onAzure,
  onOpenStack,
  onVsphere,
  openStackLogin,
  RED_HAT_BUNDLE,
} from './clouds.ts';
import { CERTIFICATES, CREDENTIALS, type Form, jobOf, type Platform, uninstallerIn } from './hive-job.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const [LABEL, POOL_LABEL] = ['cloudreap-deprovision', 'hive.openshift.io/cluster-pool-name'];
const LIVE = { [LABEL]: 'live' };

let api: ApiServer;
let manifests: string;
let count = 0;

const create = (...items: object[]) =>
  api.kubectl(['create', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
const containerOf = (job) => job.spec.template.spec.containers[0];

async function newNamespace(labels: object) {
  const name = `cluster-${++count}`;
  await create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } }, ...uninstallerIn(name));
  return name;
}

async function admitted(job: object, ...flags: string[]) {
  return JSON.parse(await api.kubectl(['create', '-o', 'json', '-f', '-', ...flags], JSON.stringify(job)));
}

const jobIn = (namespace: string, platform: Platform = 'openstack', form: Form = 'metadata') =>
  jobOf({ name: 'pool-a', namespace, platform, form, infraId: ID });

/** A change to a policy takes a moment to apply. */
async function untilImageIs(image: string, labels: object = LIVE) {
  const job = jobIn(await newNamespace(labels));
  await until(async () => containerOf(await admitted(job, '--dry-run=server')).image === image, 300);
}

beforeAll(async () => {
  api = await startApiServer();
  manifests = (await runTool('kustomize', ['build', join(ROOT, 'deploy/hive')])).stdout.replace(
    'name-your-pools-here',
    'ci',
  );
  await api.kubectl(['apply', '--warnings-as-errors', '--validate=strict', '-f', '-'], manifests);
  await untilImageIs('cloudreap');
  await untilImageIs('cloudreap', { [POOL_LABEL]: 'ci' });
});
afterAll(() => api?.stop());

/** Does what Hive does for a deleted cluster. `run` starts the stored Job's container. */
async function deleteCluster(cloud: HiveCloud, form: Form, labels: object = LIVE) {
  const namespace = await newNamespace(labels);
  const object = (kind: string, name: string, data: object) => ({
    apiVersion: 'v1',
    kind,
    metadata: { name, namespace },
    data,
  });
  const secret = (name: string, data: Record<string, string | Buffer>) =>
    object(
      'Secret',
      name,
      Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value).toString('base64')])),
    );
  await create(
    secret(CREDENTIALS, cloud.credentials),
    secret(CERTIFICATES, cloud.certificates ?? {}),
    secret('pool-a-metadata-json', { 'metadata.json': metadataOf(cloud) }),
    object('ConfigMap', 'hive-trusted-cabundle', { 'ca-bundle.crt': cloud.trustedBundle ?? '' }),
    ...(cloud.settings
      ? [object('ConfigMap', 'cloudreap-settings', { 'settings.yaml': JSON.stringify(cloud.settings) })]
      : []),
  );
  const { platform, flags, certificates } = cloud;
  const job = await admitted(
    jobOf({ name: 'pool-a', namespace, platform, form, infraId: ID, flags, hasCertificates: !!certificates }),
  );
  const token = (
    await api.kubectl(['create', 'token', job.spec.template.spec.serviceAccountName, '-n', namespace])
  ).trim();
  const {
    command: [program, script],
    args,
    env,
  } = containerOf(job);
  expect(program).toBe('node');
  const options = {
    cwd: '/',
    env: {
      ...Object.fromEntries(env.map(({ name, value }) => [name, value])),
      ...cloud.env,
      KUBECONFIG: api.kubeconfig(token),
      CLOUDREAP_TERMINATION_LOG: join(scratchDir(), 'termination-log'),
    },
  };
  return async function run() {
    const result = await new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
      const child = execFile(
        process.execPath,
        [script.replace('/app/', ROOT), ...args],
        options,
        (_error, stdout, stderr) => resolve({ code: child.exitCode, stdout, stderr }),
      );
    });
    const selector = 'app.kubernetes.io/managed-by=cloudreap,app.kubernetes.io/component=deprovision';
    const { items } = JSON.parse(await api.kubectl(['get', 'configmaps', '-A', '-l', selector, '-o', 'json']));
    const record = items.find(({ metadata }) => metadata.namespace === namespace).data;
    for (const hidden of [cloud.password, token]) expect(JSON.stringify([result, record])).not.toContain(hidden);
    return { ...result, record };
  };
}

async function inLab({ member, fixtures, front, authUrl }: Backend) {
  const make = new ClusterBuilder(member, fixtures);
  const ids = async () => [...(await inventory(member)).keys()].sort();
  await make.cluster(NEIGHBOUR, { masters: 1, workers: 0 });
  const others = await ids();
  const cluster = await make.cluster(ID, { masters: 1, workers: 1, trunk: true });
  return {
    ...openStackLogin({ ...member.credentials, authUrl }, { cacert: RED_HAT_BUNDLE }),
    front,
    ids,
    others,
    make,
    cluster,
  };
}

async function expectRemoved(cloud: HiveCloud, form: Form, labels?: object) {
  const result = await (await deleteCluster(cloud, form, labels))();
  expectExit(result, 0);
  expect(result.record).toMatchObject({ cluster: ID, outcome: 'destroyed' });
  expect(await cloud.ids()).toEqual(cloud.others);
}

describe.each(['metadata', 'legacy'] as const)('the %s form removes a cluster beside a neighbour', (form) => {
  it('on the lab', () => onLab(async (backend) => expectRemoved(await inLab(backend), form)));
  it('on Azure, in a pool', async () => expectRemoved(await onAzure(), form, { [POOL_LABEL]: 'ci' }));
  it('on vSphere', async () => expectRemoved(await onVsphere(), form));
});

it('a blocked cluster on the lab fails its Job, and the ConfigMap names the blocker', () =>
  onLab(async (backend) => {
    const cloud = await inLab(backend);
    const intruder = await cloud.make.server('finance-db', [await cloud.make.port('finance', cloud.cluster.network)]);
    const run = await deleteCluster(cloud, 'metadata');
    for (const result of [await run(), await run()]) {
      expectExit(result, 3);
      expect(result.record).toMatchObject({
        outcome: 'blocked',
        summary: expect.stringContaining('server finance-db'),
      });
    }
    expect((await cloud.ids()).join()).toContain(intruder.id);
  }));

it.each(['shadow', 'Live', ''])('the label "%s" makes a shadow run, also in a chosen pool', async (value) => {
  const cloud = await onOpenStack();
  const result = await (await deleteCluster(cloud, 'metadata', { [LABEL]: value, [POOL_LABEL]: 'ci' }))();
  expectExit(result, 3);
  expect(result.record.outcome).toBe('shadow');
  expect(cloud.front.log.filter(({ write }) => write)).toEqual([]);
});

it("admission keeps the arguments, the account and Hive's hash", async () => {
  const job = jobIn(await newNamespace(LIVE), 'azure', 'legacy');
  const { image: _image, command: _command, env, ...rest } = containerOf(job);
  const stored = await admitted(job);
  expect(stored.metadata).toMatchObject(job.metadata);
  expect(stored.spec.template.spec.serviceAccountName).toBe('cluster-uninstaller');
  expect(containerOf(stored)).toMatchObject({
    ...rest,
    env: expect.arrayContaining(env),
    securityContext: { readOnlyRootFilesystem: true },
  });
});

describe('admission leaves alone', () => {
  async function expectUnchanged(job: object) {
    const container = containerOf(await admitted(job));
    expect(container).toMatchObject(containerOf(job));
    expect(container.securityContext).toBeUndefined();
  }

  it.each(['metadata', 'legacy'] as const)('a Job for AWS in the %s form', async (form) =>
    expectUnchanged(jobIn(await newNamespace(LIVE), 'aws', form)),
  );
  it.each([{}, { [POOL_LABEL]: 'prod' }, { [POOL_LABEL]: 'ci', [LABEL]: 'off' }])(
    'a namespace with the labels %j',
    async (labels) => expectUnchanged(jobIn(await newNamespace(labels))),
  );
  it('an install Job', async () => {
    const job = jobIn(await newNamespace(LIVE));
    await expectUnchanged({ ...job, metadata: { ...job.metadata, labels: { 'hive.openshift.io/install': 'true' } } });
  });
  it('every Job, once the policy is deleted', async () => {
    await api.kubectl(['delete', '-f', '-'], manifests);
    await untilImageIs('hive');
    await expectUnchanged(jobIn(await newNamespace({ [POOL_LABEL]: 'ci' })));
  });
});

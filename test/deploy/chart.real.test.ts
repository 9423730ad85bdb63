import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { providers } from '../../providers/index.ts';
import { loadConfig } from '../../src/config/config.ts';
import { type ApiServer, runTool, startApiServer } from '../lab/kubernetes/api-server.ts';
import { CHART, installChart, parseObjects, renderChart } from '../lab/kubernetes/chart.ts';
import { MONITORING_DEFINITIONS } from '../lab/kubernetes/monitoring.ts';
import { MAIN, scratchDir } from '../support/cli.ts';

const config = readFileSync('deploy/base/config.yaml', 'utf8');
const MONITORED = { serviceMonitor: { enabled: true, labels: { team: 'a' } }, prometheusRule: { enabled: true } };
const MODES = {
  cronjob: { mode: 'cronjob', config },
  daemon: { mode: 'daemon', config, ...MONITORED },
  controller: { mode: 'controller', ...MONITORED },
};
/** Sets every value that all the modes share. */
const CUSTOMISED = {
  image: { repository: 'registry.example.com:5000/ops/cloudreap', digest: `sha256:${'a'.repeat(64)}` },
  imagePullSecrets: [{ name: 'pull' }],
  serviceAccount: { name: 'reaper', annotations: { team: 'a' } },
  resources: { limits: { memory: '1Gi' } },
  extraArgs: ['--log-level=debug'],
  extraEnv: [{ name: 'NO_PROXY', value: '10.0.0.0/8' }],
  extraVolumes: [{ name: 'ca', configMap: { name: 'ca' } }],
  extraVolumeMounts: [{ name: 'ca', mountPath: '/etc/ca' }],
  podLabels: { team: 'true' },
  podAnnotations: { note: 'a: b\n# c' },
  nodeSelector: { pool: 'ops' },
  tolerations: [{ key: 'ops', operator: 'Exists' }],
  affinity: {
    podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone', labelSelector: {} }] },
  },
  priorityClassName: 'ops',
};

const render = async (values: object, release?: object) => parseObjects(await renderChart(values, release));
const findKind = (objects, kind: string) => objects.find((object) => object.kind === kind);
const findPod = (objects) =>
  (findKind(objects, 'Deployment') ?? findKind(objects, 'CronJob').spec.jobTemplate).spec.template;

describe('the chart', () => {
  it.each(Object.entries({ defaults: {}, ...MODES }))('passes helm lint with the values of %s', async (_, values) => {
    const { stdout } = await runTool('helm', ['lint', '--strict', CHART, '--values', '-'], JSON.stringify(values));
    expect(stdout).toContain('0 chart(s) failed');
  });

  it.each([
    [{ mode: 'deamon' }, "at '/mode'"],
    [{ mode: 'controller', controller: { dryRun: true } }, "'dryRun' not allowed"],
    [{ mode: 'controller', controller: { replicas: 'two' } }, "at '/controller/replicas'"],
    [{ mode: 'controller', controller: { namespaces: ['a\n- --once'] } }, "at '/controller/namespaces/0'"],
    [{ config, image: { repository: 'cloudreap:0.2.0' } }, "at '/image/repository'"],
    [{ config, podLabels: { 'app.kubernetes.io/name': 'other' } }, 'app.kubernetes.io/name'],
    [{ config: { targets: [] } }, 'want string'],
    [{}, 'needs a config'],
    [{ config: 'config.yaml' }, 'pass --set-file config=FILE'],
    [{ config: `#${'x'.repeat(500_000)}` }, 'larger than 500 kB'],
    [{ config: Buffer.from(config, 'utf16le').toString() }, 'save it as UTF-8'],
    [{ config: 'targets: []' }, 'state: { kubernetes: {} }'],
    [{ config: 'state: { dir: /tmp }' }, 'state: { kubernetes: {} }'],
    [{ mode: 'daemon', config: 'state: { kubernetes: {} }' }, 'needs a schedule'],
    [{ mode: 'controller', config }, 'does not read config'],
    [{ config, controller: { keepRules: 'keep: []' } }, 'does not apply to the mode cronjob'],
    [{ config, serviceMonitor: { enabled: true } }, 'serves no metrics'],
    [{ config, serviceAccount: { create: false } }, 'serviceAccount.name must'],
  ])('refuses bad values (%#)', async (values, message) => {
    await expect(renderChart(values)).rejects.toThrow(message);
  });

  it('mounts the config as it was saved, with ids that look like numbers or templates', async () => {
    const rules = 'keep: [{ cluster: 012345 }, { name: "{{ .Release.Name }} é" }]\n';
    const text = `\ufeff${config}${rules}`.replaceAll('\n', '\r\n');
    const path = join(scratchDir(), 'config.yaml');
    writeFileSync(path, text);
    const { stdout } = await runTool('helm', ['template', CHART, '--set-file', `config=${path}`]);
    expect(findKind(parseObjects(stdout), 'ConfigMap').data['config.yaml']).toBe(text);
    const { keep } = await loadConfig(path, { env: {}, cwd: '/', providers });
    expect(keep[0]).toEqual({ cluster: '012345' });
  });

  it('gives the controller its settings and keep rules, and no cloud credentials', async () => {
    const keepRules = 'keep: [{ name: precious }]';
    const controller = { namespaces: ['a', '1'], watchFilter: 'x', capvNamespace: 'capv', keepRules };
    const objects = await render({ mode: 'controller', controller });
    const { containers, volumes } = findPod(objects).spec;
    expect(containers[0].args.join(' ')).toBe(
      'controller --namespace=a --namespace=1 --watch-filter=x --capv-namespace=capv --keep-rules=/etc/cloudreap/config/config.yaml --listen 0.0.0.0:9464',
    );
    const { metadata, data } = findKind(objects, 'ConfigMap');
    expect([volumes, data]).toEqual([
      [{ name: 'config', configMap: { name: metadata.name } }],
      { 'config.yaml': keepRules },
    ]);
    expect([containers[0].env, containers[0].envFrom]).toEqual([undefined, undefined]);
  });

  it.each(['daemon', 'controller'])("scrapes the %s's pods, with rules that promtool accepts", async (mode) => {
    const objects = await render(MODES[mode]);
    const [{ spec: monitor }, service] = [findKind(objects, 'ServiceMonitor'), findKind(objects, 'Service')];
    expect(service.metadata.labels).toMatchObject(monitor.selector.matchLabels);
    expect(findPod(objects).metadata.labels).toMatchObject(service.spec.selector);
    expect(monitor.endpoints[0].port).toBe(service.spec.ports[0].name);
    const path = join(scratchDir(), 'rules.yaml');
    writeFileSync(path, stringify(findKind(objects, 'PrometheusRule').spec));
    expect((await runTool('promtool', ['check', 'rules', path])).stdout).toMatch(/SUCCESS: [1-9]/);
  });

  it('gives the releases in two namespaces their own cluster roles', async () => {
    const names = ['cloudreap', 'ops', 'ci'].map(async (namespace) => {
      return findKind(await render(MODES.controller, { namespace }), 'ClusterRole').metadata.name;
    });
    expect(new Set(await Promise.all(names)).size).toBe(3);
  });

  it('leaves out the account and the roles if you bring your own', async () => {
    const objects = await render({ config, rbac: { create: false }, serviceAccount: { create: false, name: 'mine' } });
    expect(objects.map(({ kind }) => kind)).toEqual(['ConfigMap', 'CronJob']);
    expect(findPod(objects).spec.serviceAccountName).toBe('mine');
  });
});

describe('on a real API server', () => {
  let api: ApiServer;
  beforeAll(async () => {
    api = await startApiServer();
    await api.kubectl(['apply', '-f', 'deploy/base/namespace.yaml']);
    await api.kubectl(
      ['apply', '-f', '-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items: MONITORING_DEFINITIONS }),
    );
    await api.kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
  });
  afterAll(() => api?.stop());

  it.each(Object.entries(MODES))(
    'the mode %s is accepted, and its pod meets the restricted standard',
    async (_, mode) => {
      const apply = ['apply', '--dry-run=server', '--warnings-as-errors', '--validate=strict', '-f', '-'];
      expect(await api.kubectl(apply, await renderChart(mode))).toMatch(/(cronjob.batch|deployment.apps)\S+ created/);
      const customised = await renderChart({ ...mode, ...CUSTOMISED }, { release: 'x'.repeat(53) });
      expect(await api.kubectl(apply, customised)).toContain('serviceaccount/reaper created');
      const { metadata, spec } = findPod(parseObjects(customised));
      expect([metadata.annotations, spec.tolerations]).toEqual([CUSTOMISED.podAnnotations, CUSTOMISED.tolerations]);
      expect(spec.containers[0]).toMatchObject({
        image: `${CUSTOMISED.image.repository}@${CUSTOMISED.image.digest}`,
        args: expect.arrayContaining(CUSTOMISED.extraArgs),
        env: expect.arrayContaining(CUSTOMISED.extraEnv),
        volumeMounts: expect.arrayContaining(CUSTOMISED.extraVolumeMounts),
      });
    },
  );

  /** Lists all that the API server allows the token in a namespace, apart from what it allows every login. */
  async function listRights(token: string, namespace: string) {
    const review = { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectRulesReview', spec: { namespace } };
    const path = '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews';
    const reply = await api.kubectl(['--token', token, 'create', '--raw', path, '-f', '-'], JSON.stringify(review));
    return JSON.parse(reply)
      .status.resourceRules.flatMap(({ resources, resourceNames, verbs }) =>
        resources.map((resource) => `${[resource, ...(resourceNames ?? [])].join('/')}: ${verbs.join(' ')}`),
      )
      .filter((right) => !right.startsWith('selfsubject'))
      .sort();
  }

  const STATE = ['configmaps: get create update', 'leases: get create update'];
  const UID = 'namespaces/kube-system: get';
  const HIVE = ['clusterdeployments: list', 'clusterdeprovisions: list', 'clusterprovisions: list', UID];
  const CLUSTER_API = ['clusters: list', 'machinepools: list', 'machines: list', UID];
  const CONTROLLER = [
    '*: get',
    'azureclusteridentities: get patch',
    'azureclusters: get list watch patch',
    'clusters: get list watch',
    'events: create',
    'machinepools: list',
    'machines: list',
    'namespaces: get list watch',
    'openstackclusteridentities: get',
    'openstackclusters: get list watch patch',
    'secrets: get patch',
    'vsphereclusteridentities: get',
    'vsphereclusters: get list watch patch',
  ];
  const withLive = (sources: string) => ({ config: `${config}live: [${sources}]` });

  // Each case upgrades the release of the one before, so it also shows that the earlier rights are taken away.
  it.each([
    ['a CronJob', MODES.cronjob, STATE, []],
    ['the controller', MODES.controller, ['leases: get create update'], CONTROLLER],
    ['the daemon', MODES.daemon, STATE, []],
    ['the controller after the daemon', MODES.controller, ['leases: get create update'], CONTROLLER],
    ['a Hive source', withLive('{ file: ids }, { hive: {} }'), STATE, HIVE],
    [
      "Hive's Secrets",
      { ...withLive('{ hive: {} }'), rbac: { readHiveSecrets: true } },
      STATE,
      [...HIVE, 'secrets: get'],
    ],
    ['a Cluster API source', withLive('{ clusterApi: {} }'), STATE, CLUSTER_API],
    [
      'sources in other clusters',
      withLive('{ hive: { kubeconfig: a } }, { clusterApi: { kubeconfig: b } }'),
      STATE,
      [],
    ],
    ['state in another cluster', { config: 'state: { kubernetes: { kubeconfig: a } }' }, [], []],
  ])('an install or upgrade grants exactly the rights for %s', async (_, values, own, everywhere) => {
    const token = await installChart(api, values);
    await expect.poll(() => listRights(token, 'default'), { timeout: 60_000 }).toEqual(everywhere);
    await expect
      .poll(() => listRights(token, 'cloudreap'), { timeout: 60_000 })
      .toEqual([...own, ...everywhere].sort());
  });

  it("starts the controller with the pod's arguments and token, and it has every metric that the alerts name", async () => {
    const values = { mode: 'controller', controller: { namespaces: ['a'], watchFilter: 'x', keepRules: 'keep: []' } };
    const token = await installChart(api, values);
    const dir = scratchDir();
    writeFileSync(join(dir, 'config.yaml'), values.controller.keepRules);
    const { args, readinessProbe } = findPod(await render(values)).spec.containers[0];
    const localArgs = args.map((arg) =>
      arg.replace('/etc/cloudreap/config', dir).replace('0.0.0.0:9464', '127.0.0.1:0'),
    );
    const child = spawn(process.execPath, [MAIN, ...localArgs], { env: { KUBECONFIG: api.kubeconfig(token) } });
    onTestFinished(() => void child.kill('SIGKILL'));
    const [line] = await once(createInterface(child.stderr), 'line');
    expect(line).toContain('listening');
    const get = (path: string) => fetch(new URL(path, JSON.parse(line).url));
    const readMetrics = async () => (await get('/metrics')).text();
    await expect.poll(readMetrics, { timeout: 120_000 }).toMatch(/^cloudreap_controller_leader 1$/m);
    expect((await get(readinessProbe.httpGet.path)).status).toBe(200);
    const metrics = await readMetrics();
    for (const name of readFileSync('deploy/alerts/controller.yaml', 'utf8').match(/cloudreap_\w+/g)!)
      expect(metrics).toContain(`# TYPE ${name} `);
  });

  it('grants the rights for the state in the namespace that the config names', async () => {
    const token = await installChart(api, { config: 'state: { kubernetes: { namespace: default } }' }, 'ops');
    await expect.poll(() => listRights(token, 'default'), { timeout: 60_000 }).toEqual(STATE);
    expect(await listRights(token, 'ops')).toEqual([]);
  });

  it('gives the pods a changed config, which the service account cannot change', async () => {
    await installChart(api, MODES.daemon);
    const token = await installChart(api, { ...MODES.daemon, config: `${config}# changed` });
    const mounted = 'jsonpath={.spec.template.spec.volumes[0].configMap.name}';
    const name = await api.kubectl(['get', 'deployment', 'cloudreap', '-o', mounted]);
    const stored = JSON.parse(await api.kubectl(['get', 'configmap', name, '-o', 'json']));
    expect(stored.data['config.yaml']).toContain('# changed');
    const emptied = JSON.stringify({ ...stored, data: {} });
    await expect(api.kubectl(['--token', token, 'replace', '-f', '-'], emptied)).rejects.toThrow('immutable');
  });
});

// Judges cloudreap on what real controllers made. All tests share one replay, so those that change it come last.
import { aroundAll, expect, it } from 'vitest';
import { startKubernetes } from '../../simulators/kubernetes/server.ts';
import type { Backend } from '../providers/openstack/support/backend.ts';
import { type Kind, list } from '../providers/openstack/support/inventory.ts';
import { onLab } from '../providers/openstack/support/lab.ts';
import { command, expectExit } from '../prune/support.ts';
import { scratchDir } from '../support/cli.ts';
import { type ApiServerName, type IdMap, recording } from './recording.ts';
import { compareWithRecording, replay } from './replay.ts';

const API_SERVERS: ApiServerName[] = ['openshift', 'workload', 'management'];
/** It is generous because a run that is cut short leaves its project on the lab. */
const TIMEOUT_MS = 1_800_000;

let lab: Backend;
let ids: IdMap;
const kubeconfigs = new Map<ApiServerName, string>();

aroundAll(
  (runTests) =>
    onLab(async (backend) => {
      lab = backend;
      ids = await replay(backend);
      // The cloud's names hold the uids of Services and claims, which only a simulated API server lets us choose.
      const servers = await Promise.all(
        API_SERVERS.map(async (name) => {
          const objects = recording.objects.flatMap(({ server, object }) => (server === name ? object : []));
          const server = await startKubernetes(ids.translate(objects));
          kubeconfigs.set(name, server.kubeconfig);
          return server;
        }),
      );
      await runTests().finally(() => Promise.all(servers.map((server) => server.close())));
    }),
  TIMEOUT_MS,
);

function run(words: string, ...asked: ApiServerName[]) {
  const argv = [...words.split(' '), ...asked.flatMap((name) => ['--kubeconfig', kubeconfigs.get(name)])];
  const env = { ...lab.member.env(lab.authUrl), XDG_STATE_HOME: scratchDir() };
  return command(argv, { env, providers: [lab.provider] });
}

async function listNames(...kinds: Kind[]) {
  const items = await Promise.all(kinds.map((kind) => list(lab.member, kind)));
  return items.flat().map(({ name }) => name);
}

it('replays the recording', async () => {
  const { replayed, recorded } = await compareWithRecording(lab.member, ids);
  expect(replayed).toEqual(recorded);
});

it("keeps a waiting machine's port and root volume, with and without kubeconfigs", async () => {
  const prune = 'prune --cluster-id team1-shop --older-than 0 --dry-run';
  for (const { report } of [await run(prune), await run(prune, 'workload', 'management')]) {
    const waiting = report.resources.filter(({ name }) => /-wait\d/.test(name));
    expect(waiting.map(({ name, state }) => `${name} ${state}`).sort()).toEqual([
      'shop-md-0-b2c4d-wait7-0 stays',
      'shop-md-0-b2c4d-wait7-root stays',
      'shop-md-0-b2c4d-wait8-0 stays',
    ]);
  }
});

it('reports the floating IP that Cluster API leaked', async () => {
  const { report } = await run('audit --cluster-id team1-shop --older-than 0', 'workload', 'management');
  const addresses = await list(lab.member, 'floatingIp');
  const idle = addresses.find((one) => !one.port_id && one.description.endsWith('cluster team1-shop'));
  expect(report.orphans.filter(({ type }) => type === 'address')).toMatchObject([{ id: idle.id }]);
});

it("judges what has the controllers' own name, but not a volume that the neighbour may own", async () => {
  const { report } = await run(
    'prune --cluster-id team1-shop --older-than 0 --data --dry-run',
    'workload',
    'management',
  );
  const judged = report.resources.filter(({ name }) => /^(listener_0_)?kube_service_|^pvc-/.test(name));
  expect(judged.map(({ kind, name, state }) => `${kind} ${name} ${state}`).sort()).toEqual([
    'listener listener_0_kube_service_shop_web_guest planned',
    'listener listener_0_kube_service_shop_web_on-api planned',
    `load-balancer kube_service_shop_${'n'.repeat(63)}_${'s'.repeat(63)} planned`,
    'service-tag kube_service_shop_web_guest planned',
    'service-tag kube_service_shop_web_on-api planned',
  ]);
  expect(report.notes).toEqual([
    expect.stringMatching(/^skipped volume pvc-d70620ef.*team2-shop may also use the controller name/),
  ]);
});

it("takes deleted Services' groups off the nodes' ports, and deletes them with their load balancers", async () => {
  const before = await listNames('securityGroup', 'loadBalancer');
  const prune = 'prune --cluster-id prod-9fz4w --older-than 0 --kind security-group,load-balancer,floating-ip --yes';
  expectExit(await run(prune, 'openshift'), 0);
  const after = await listNames('securityGroup', 'loadBalancer');
  const deleted = before.filter((name) => !after.includes(name));
  expect(deleted.map((name) => name.replace(/^lb-sg-.{36}/, 'lb-sg')).sort()).toEqual([
    'kube_ingress_prod-9fz4w_app_lost',
    'kube_ingress_prod-9fz4w_app_lost',
    ...['gone', 'half', 'old', 'reserved'].map((name) => `kube_service_prod-9fz4w_app_${name}`),
    ...['gone', 'old', 'reserved'].map((name) => `lb-sg-app-${name}`),
  ]);
});

it('writes no tag on the security groups that Cluster API manages', async () => {
  expectExit(await run('extend team2-bare --for 2d'), 3);
  const groups = (await list(lab.member, 'securityGroup')).filter(({ name }) => name.includes('team2-bare'));
  expect(groups.map(({ tags }) => tags)).toEqual([[], []]);
});

it('destroys a machine that failed to boot, whatever the suffix of its port', async () => {
  const listMachines = async () =>
    (await listNames('server', 'volume', 'port')).filter((name) => name.includes('f5g6h'));
  expect(await listMachines()).toEqual(expect.arrayContaining(['shop-md-0-f5g6h-err44', 'shop-md-0-f5g6h-err44-root']));
  expectExit(await run('destroy --cluster-id team2-shop --yes'), 0);
  expect(await listMachines()).toEqual([]);
});

it("suggests no command for a neighbour's data, when asked about a cluster that never existed", async () => {
  const { report } = await run('audit --cluster-id team9-shop --fail-on-leaks');
  expect(report.gaps).toEqual([]);
  expect(JSON.stringify(report)).not.toMatch(/--(include|alias)/);
});

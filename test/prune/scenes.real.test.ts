// A real kube-apiserver, read with the shipped role alone.
import { fileURLToPath } from 'node:url';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import {
  claim,
  csi,
  idleDeployment,
  ingress,
  openshift,
  persistentVolume,
  upstreamCluster,
  upstreamMachine,
  upstreamNode,
  openStackServer,
  clusterVersion,
} from '../../simulators/kubernetes/objects.ts';
import { providerIds } from '../../simulators/openstack/producers.ts';
import { startApiServer } from '../lab/kubernetes/api-server.ts';
import { putObjects } from '../lab/kubernetes/objects.ts';
import { onLab } from '../providers/openstack/support/lab.ts';
import { onAzure, onOpenStack, onVsphere } from './scenes.ts';
import { expectExit, ID, runningCluster } from './support.ts';

vi.setConfig({ testTimeout: 1_800_000 });

async function realKube() {
  const api = await startApiServer();
  onTestFinished(() => api.stop());
  await api.kubectl(['apply', '-f', fileURLToPath(new URL('../../deploy/prune/rbac.yaml', import.meta.url))]);
  const token = await api.kubectl(['create', 'token', 'cloudreap-prune', '--namespace', 'default']);
  return { api, kubeconfig: api.kubeconfig(token.trim()), put: (objects) => putObjects(api, objects) };
}

const expectScene = async (scene) => scene(await realKube());

describe('a running cluster loses its orphans and nothing else', () => {
  it('on the lab', () => expectScene((kube) => onLab((backend) => onOpenStack(backend, kube))));
  it('on Azure', () => expectScene(onAzure));
  it('on vSphere', () => expectScene(onVsphere));
});

it('reads every page, and takes a missing definition and a refused list for gaps', async () => {
  const [site, kube] = [await runningCluster(), await realKube()];
  const [{ port }, volume, last] = [site.leakPort(), site.leakVolume(), site.leakVolume()];
  const plan = async (code: number) => {
    const result = await site.run(['prune', '--dry-run', '--data', '--kubeconfig', kube.kubeconfig]);
    expectExit(result, code);
    return [port, volume, last].map((one) => result.entry(one).state);
  };
  const objects = openshift(ID, providerIds(site.cluster));
  const many = Array.from({ length: 520 }, (_, index) =>
    persistentVolume(`a-${index}`, csi('other', `handle-${index}`)),
  );
  await kube.put([
    ...objects.filter(({ kind }) => kind !== 'Machine'),
    ...many,
    persistentVolume('z', csi('cinder', last.id)),
  ]);
  expect(await plan(1)).toEqual(['held', 'planned', 'stays']);

  await kube.put([
    ...objects,
    clusterVersion('Completed'),
    upstreamCluster('other/c'),
    upstreamMachine('other/m', 'c'),
    openStackServer('other/m'),
  ]);
  await kube.put([
    ingress('shop/web'),
    claim('shop/data'),
    idleDeployment('shop/idle', { emptyDir: {} }),
    upstreamNode('gone', 'openstack:///gone', 'a', 'b'),
  ]);
  expect(await plan(0)).toEqual(['planned', 'planned', 'stays']);

  const withoutVolumes = [{ op: 'replace', path: '/rules/8/resources', value: ['pods', 'persistentvolumeclaims'] }];
  await kube.api.kubectl([
    'patch',
    'clusterrole',
    'cloudreap-prune',
    '--type=json',
    '-p',
    JSON.stringify(withoutVolumes),
  ]);
  await vi.waitFor(async () => expect(await plan(1)).toEqual(['planned', 'held', 'held']), { timeout: 30_000 });
});

// A real OpenStack and a real kube-apiserver.
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { annotated, csi, openshift, persistentVolume, service } from '../../simulators/kubernetes/objects.ts';
import { startApiServer } from '../lab/kubernetes/api-server.ts';
import { putObjects } from '../lab/kubernetes/objects.ts';
import { ClusterBuilder } from '../providers/openstack/support/cluster-builder.ts';
import { inventory, show } from '../providers/openstack/support/inventory.ts';
import { onLab } from '../providers/openstack/support/lab.ts';
import { command, expectExit, ID } from '../prune/support.ts';
import { scratchDir } from '../support/cli.ts';

it('destroy --dir keeps what is retained, deletes what has the default name, and keeps again on a rerun', async () => {
  const api = await startApiServer();
  onTestFinished(() => api.stop());
  await api.kubectl(['create', 'serviceaccount', 'admin', '--namespace', 'default']);
  await api.kubectl([
    'create',
    'clusterrolebinding',
    'admin',
    '--clusterrole=cluster-admin',
    '--serviceaccount=default:admin',
  ]);
  const token = await api.kubectl(['create', 'token', 'admin', '--namespace', 'default']);
  const dir = scratchDir();
  mkdirSync(join(dir, 'auth'));
  copyFileSync(api.kubeconfig(token.trim()), join(dir, 'auth', 'kubeconfig'));
  writeFileSync(join(dir, 'metadata.json'), JSON.stringify({ clusterName: 'prod', infraID: ID, openstack: {} }));

  await onLab(async ({ member, fixtures, provider, authUrl }) => {
    const make = new ClusterBuilder(member, fixtures);
    const { network, masters } = await make.cluster(ID, { workers: 0 });
    const [retained, disposable, neighbours, balancer] = await Promise.all([
      make.persistentVolume(ID),
      make.persistentVolume('kubernetes'),
      make.persistentVolume('kubernetes'),
      make.service(ID, 'front', network),
    ]);
    const bind = ({ name, id }: typeof retained, persistentVolumeReclaimPolicy: string) =>
      persistentVolume(name, { ...csi('cinder.csi.openstack.org', id), persistentVolumeReclaimPolicy });
    await putObjects(api, [
      ...openshift(
        ID,
        masters.map(({ server }) => [server.name, `openstack:///${server.id}`] as const),
      ),
      bind(retained, 'Retain'),
      bind(disposable, 'Delete'),
      annotated(service('web/front'), { 'loadbalancer.openstack.org/keep-floatingip': 'true' }),
    ]);
    const destroy = () =>
      command(['destroy', '--dir', dir, '--yes'], { env: member.env(authUrl), providers: [provider] });
    const listLeft = async () =>
      [...(await inventory(member)).values()].flatMap(({ id, name }) => (name === 'default' ? [] : id)).sort();
    const kept = [retained.id, neighbours.id, balancer.floatingIp.id].map(String).sort();

    expectExit(await destroy(), 0);
    expect(await listLeft()).toEqual(kept);
    expect((await show(member, 'volume', retained.id)).metadata['cloudreap-keep']).toBe('retained');

    await api.stop();
    const rerun = await destroy();
    expectExit(rerun, 0);
    expect([rerun.entry(retained).verdict, rerun.entry(balancer.floatingIp).verdict]).toEqual(['kept', 'kept']);
    expect(await listLeft()).toEqual(kept);
  });
});

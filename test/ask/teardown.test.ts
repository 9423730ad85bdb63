// A teardown asks the cluster's own Kubernetes API first, on every cloud and by every way in.
import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect } from 'vitest';
import {
  infrastructure,
  node,
  persistentVolume,
  service,
  snapshotContent,
} from '../../simulators/kubernetes/objects.ts';
import { buildRefusal, TOKEN } from '../../simulators/kubernetes/server.ts';
import { connect } from '../../src/index.ts';
import { AZURE } from '../guards/table-azure.ts';
import { OPENSTACK } from '../guards/table-openstack.ts';
import { CLOUDS, expectExit, ID, type Result } from '../guards/table-site.ts';
import { VSPHERE } from '../guards/table-vsphere.ts';
import { expectSchema } from '../report/schemas.ts';
import { inProcess } from '../support/in-process.ts';
import { ApiServer, check, checkEachKill, KEEP_TAG, killAfter, loadEverything, Scene } from './support.ts';

const NEIGHBOUR = 'prod-9fz4w';
const IN_DIR = ['--dir', 'install'];
const UNKNOWN = expect.stringContaining("reclaim policies of the cluster's volumes are unknown");

const byId = ({ kubeconfig }: Scene) => ['--cluster-id', ID, '--kubeconfig', kubeconfig];
const bySelect = ({ kubeconfig }: Scene) => ['--select', 'ci-*', '--state', 'running', '--kubeconfig', kubeconfig];

function useConfig({ site, kubeconfig }: Scene, sweep = {}): void {
  site.configure({ sweep: { ttl: '8h', prune: { select: ['prod-*'], kubeconfigs: [kubeconfig] }, ...sweep } });
}

async function applyAfterApiIsGone(scene: Scene, flags: string[]): Promise<Result> {
  const { site, api } = scene;
  expectExit(await site.run(['destroy', ...flags, '--dry-run', '--save-plan', 'plan.json', ...site.listFlags()]), 0);
  api.state = 'refusing';
  return site.run(['apply', 'plan.json', '--yes']);
}

const WAYS: Record<string, (scene: Scene) => Promise<Result>> = {
  '--dir': (scene) => scene.destroy(IN_DIR),
  '--kubeconfig': (scene) => scene.destroy(byId(scene)),
  '--select': (scene) => scene.destroy(bySelect(scene)),
  '--config'(scene) {
    useConfig(scene);
    return scene.site.run(['destroy', '--cluster-id', ID, '--yes', ...scene.site.configFlags]);
  },
  'a sweep'(scene) {
    useConfig(scene);
    return scene.site.sweepTwice();
  },
  'a saved plan': (scene) => applyAfterApiIsGone(scene, byId(scene)),
  'a saved --select': (scene) => applyAfterApiIsGone(scene, bySelect(scene)),
};

beforeAll(loadEverything);

describe.each(CLOUDS)('on $title', (cloud) => {
  for (const [way, run] of Object.entries(WAYS)) {
    check(`${way} keeps and tags a Retain volume, and deletes a Delete one under the default name`, async () => {
      const scene = new Scene(cloud);
      scene.endApiWithMachines();
      scene.expectDone(await run(scene));
      const again = await scene.site.run(['destroy', '--cluster-id', ID, '--yes', ...scene.site.listFlags()]);
      scene.expectDone(again);
      expect(again.writes).toEqual([]);
    });
  }

  for (const [way, controllerName] of [
    ['found', 'kubernetes'],
    ['given', 'shop'],
  ]) {
    checkEachKill(
      `with a ${way} kubeconfig, the same command finishes a run that was killed at any write`,
      async () => {
        for (let writes = 0, wasKilled = true; wasKilled; writes++) {
          const scene = new Scene(cloud, controllerName);
          const flags = way === 'found' ? IN_DIR : byId(scene);
          scene.endApiWithMachines();
          wasKilled = await killAfter(scene, flags, writes);
          scene.expectDone(await scene.destroy(flags));
        }
      },
    );
  }

  check('a dry run says what is kept and why, and writes nothing', async () => {
    const scene = new Scene(cloud);
    const result = await scene.destroy([...IN_DIR, '--dry-run']);
    expectExit(result, 0);
    expectSchema('plan', result.report);
    expect(result.writes).toEqual([]);
    expect(result.report.resources.filter(({ name }) => /^pvc-(orders|cache)$/.test(name))).toMatchObject([
      { name: 'pvc-cache', state: 'planned', evidence: [expect.stringContaining('PersistentVolume pvc-cache')] },
      { name: 'pvc-orders', verdict: 'kept', state: 'stays', remedy: 'use --delete-retained to delete it' },
    ]);
  });

  check('--delete-retained deletes both', async () => {
    const scene = new Scene(cloud);
    const result = await scene.destroy([...IN_DIR, '--delete-retained']);
    expect([scene.exists(scene.retained), scene.exists(scene.disposable), result.code]).toEqual([false, false, 0]);
  });

  check('nothing is deleted while the keep tag cannot be written', async () => {
    const scene = new Scene(cloud);
    const { middleware } = scene.site.simulation.front;
    middleware.push(async (exchange, next) =>
      exchange.write && exchange.body.includes(KEEP_TAG) ? buildRefusal(403, 'Forbidden') : next(),
    );
    const result = await scene.destroy(IN_DIR);
    expectExit(result, 1);
    expect(scene.cluster.listDeleted()).toEqual([]);
    expect(result.report.resources.find(({ name }) => name === 'pvc-orders')).toMatchObject({
      state: 'held',
      reason: expect.stringContaining('its keep tag could not be written'),
    });
    middleware.pop();
    scene.expectDone(await scene.destroy(IN_DIR));
  });

  check("a volume with another cluster's id, or that nothing refers to, is left as it is", async () => {
    const scene = new Scene(cloud);
    scene.site.addCluster({ id: NEIGHBOUR, power: 'running' });
    const others = [
      scene.addVolume('imported', NEIGHBOUR, 'Delete'),
      scene.addVolume('imported-too', NEIGHBOUR, 'Retain'),
      scene.addVolume('unknown', 'kubernetes'),
      // CNS lists only what a CSI driver has registered.
      ...(cloud === VSPHERE
        ? []
        : [scene.addVolume('static', undefined, 'Delete'), scene.addVolume('own', undefined, 'Retain')]),
    ];
    scene.expectDone(await scene.destroy(IN_DIR));
    expect(others.filter((id) => !scene.exists(id) || scene.site.project.readTag(id, KEEP_TAG))).toEqual([]);
  });

  check("another cluster's kubeconfig is refused if given, and deletes nothing of that cluster if found", async () => {
    const scene = new Scene(cloud);
    const neighbour = scene.site.addCluster({ id: NEIGHBOUR, power: 'running' });
    const api = scene.serve(neighbour);
    const theirs = scene.addVolume('theirs', 'kubernetes', 'Delete', api);
    api.writeKubeconfig(scene.kubeconfig);
    // A name can be overwritten, and the Nodes still show whose it is.
    for (const name of [NEIGHBOUR, ID]) {
      api.cluster.put([infrastructure(name)]);
      const given = await scene.destroy(byId(scene));
      expectExit(given, 2);
      expect(given.output).toContain(NEIGHBOUR);
      expect(given.writes).toEqual([]);
    }
    const found = await scene.destroy(IN_DIR);
    expect(found.report.notes).toContainEqual(UNKNOWN);
    expect([scene.exists(theirs), neighbour.listDeleted()]).toEqual([true, []]);
  });
});

describe('a kubeconfig that does not answer', () => {
  check('gets ten seconds once if it was found, and the plan says that reclaim policies are unknown', async () => {
    const scene = new Scene(OPENSTACK);
    scene.api.state = 'hanging';
    const start = Date.now();
    const plan = await scene.destroy([...IN_DIR, '--dry-run']);
    expect(Math.floor((Date.now() - start) / 5000)).toBe(2);
    expectExit(plan, 0);
    expect(plan.report.notes).toContainEqual(UNKNOWN);
    const result = await scene.destroy(IN_DIR);
    expectExit(result, 0);
    expect(result.report.notes).toContainEqual(UNKNOWN);
    expect([scene.cluster.listLeft(), scene.exists(scene.disposable)]).toEqual([[], true]);
  });

  check('still keeps what it had listed as retained when its ten seconds ran out', async () => {
    const scene = new Scene(OPENSTACK);
    scene.api.cluster.put([snapshotContent('slow', randomUUID())]);
    scene.api.front.middleware.push(async ({ url }, next) =>
      url.pathname.endsWith('/volumesnapshotcontents') ? new Promise<never>(() => {}) : next(),
    );
    const result = await scene.destroy(IN_DIR);
    expect(result.report.notes).toContainEqual(UNKNOWN);
    expect(scene.site.project.readTag(scene.retained, KEEP_TAG)).toBe('retained');
    expect([scene.cluster.listLeft(), scene.exists(scene.disposable), result.code]).toEqual([[], true, 0]);
  });

  for (const way of ['--kubeconfig', '--select', '--config', 'a sweep']) {
    check(`holds back the whole of a running cluster under ${way}`, async () => {
      const scene = new Scene(OPENSTACK);
      scene.api.state = 'refusing';
      const result = await WAYS[way](scene);
      expectExit(result, 1);
      expect(result.writes).toEqual([]);
    });
  }

  check('holds back the data of a cluster that has no machines and was never asked', async () => {
    const scene = new Scene(OPENSTACK);
    scene.cluster.removeMachines();
    scene.api.state = 'refusing';
    expectExit(await scene.destroy(byId(scene)), 1);
    expect([scene.cluster.listLeft(), scene.exists(scene.retained)]).toEqual([[scene.cluster.volume], true]);
    expectExit(await scene.destroy([...byId(scene), '--delete-retained']), 0);
    expect(scene.exists(scene.retained)).toBe(false);
  });

  check('counts as silent if it may not list PersistentVolumes', async () => {
    const scene = new Scene(OPENSTACK);
    scene.api.front.middleware.push(async ({ url }, next) =>
      url.pathname.endsWith('/persistentvolumes') ? buildRefusal(403, 'Forbidden') : next(),
    );
    const result = await scene.destroy(byId(scene));
    expectExit(result, 1);
    expect(result.writes).toEqual([]);
  });
});

check('a found kubeconfig runs no program and reads no file', async () => {
  const scene = new Scene(OPENSTACK);
  const witness = join(scene.site.dir, 'ran');
  for (const user of [{ exec: { command: 'touch', args: [witness] } }, { tokenFile: scene.kubeconfig, token: TOKEN }]) {
    scene.api.writeKubeconfig(scene.kubeconfig, user);
    const { report, output } = await scene.destroy([...IN_DIR, '--dry-run']);
    expect(report.notes).toContainEqual(expect.stringContaining('is refused in a kubeconfig from an install folder'));
    expect(output).not.toContain(TOKEN);
  }
  expect([existsSync(witness), scene.api.front.log]).toEqual([false, []]);
});

check("an API server that only has the cluster's name keeps what it retains, and causes no deletion", async () => {
  const scene = new Scene(OPENSTACK);
  const namesake = new ApiServer([infrastructure(ID), node('elsewhere', 'openstack:///elsewhere')]);
  namesake.writeKubeconfig(scene.kubeconfig);
  scene.bind('pvc-orders', scene.retained, 'Retain', namesake);
  scene.bind('pvc-cache', scene.disposable, 'Delete', namesake);
  const given = await scene.destroy(byId(scene));
  expect([given.code, given.writes]).toEqual([1, []]);
  expectExit(await scene.destroy(IN_DIR), 0);
  expect([scene.exists(scene.retained), scene.exists(scene.disposable)]).toEqual([true, true]);
});

check('a policy that becomes Retain after the plan was saved, or during the run, is obeyed', async () => {
  const scene = new Scene(OPENSTACK);
  const { site, cluster } = scene;
  const late = scene.addVolume('late', ID, 'Delete');
  expectExit(await scene.destroy([...IN_DIR, '--dry-run', '--save-plan', 'plan.json']), 0);
  scene.bind('pvc-first', cluster.volume, 'Retain');
  site.simulation.front.middleware.push((exchange, next) => {
    if (OPENSTACK.deletesMachine(exchange, cluster.machines[0].id)) scene.bind('pvc-late', late, 'Retain');
    return next();
  });
  expectExit(await site.run(['apply', 'plan.json', '--yes']), 0);
  expect([cluster.volume, late].map((id) => site.project.readTag(id, KEEP_TAG))).toEqual(['retained', 'retained']);
  expect(cluster.listLeft()).toEqual([cluster.volume]);
});

check('a volume that can be neither tagged nor deleted is named with the flag that a rerun needs', async () => {
  const scene = new Scene(OPENSTACK);
  scene.site.simulation.front.middleware.push(async ({ write, url }, next) =>
    write && url.pathname.includes(scene.disposable) ? buildRefusal(403, 'Forbidden') : next(),
  );
  const result = await scene.destroy(IN_DIR);
  expectExit(result, 1);
  expect(scene.cluster.listLeft()).toEqual([]);
  expect(result.report.notes).toContainEqual(expect.stringContaining(`--include ${scene.disposable}`));
});

check('a saved plan is applied on a machine that lacks the kubeconfig', async () => {
  const scene = new Scene(OPENSTACK);
  expectExit(await scene.destroy([...byId(scene), '--dry-run', '--save-plan', 'plan.json']), 0);
  rmSync(scene.kubeconfig);
  scene.expectDone(await scene.site.run(['apply', 'plan.json', '--yes']));
});

check('clusters that go side by side each get their own answer, and do not wait for the other API server', async () => {
  const scene = new Scene(OPENSTACK);
  const second = scene.site.addCluster({ id: 'ci-b-m4n5q', power: 'running' });
  const api = scene.serve(second);
  scene.bind('data', second.volume, 'Retain', api);
  scene.endApiWithMachines();
  const other = api.writeKubeconfig(join(scene.site.dir, 'second'));
  scene.expectDone(await scene.destroy([...bySelect(scene), '--kubeconfig', other]));
  expect(second.listLeft()).toEqual([second.volume]);
});

check('a sweep finishes a cluster whose volume has the keep tag, and leaves that volume alone afterwards', async () => {
  const scene = new Scene(OPENSTACK);
  useConfig(scene);
  scene.site.project.setTag(scene.retained, KEEP_TAG, 'retained');
  scene.endApiWithMachines();
  scene.expectDone(await scene.site.sweepTwice());
  const later = await scene.site.sweepTwice();
  scene.expectDone(later);
  expect(later.report.clusters).toMatchObject([{ id: ID, state: 'kept' }]);
});

check('a sweep with deleteRetained deletes a Retain volume', async () => {
  const scene = new Scene(OPENSTACK);
  useConfig(scene, { deleteRetained: true });
  expectExit(await scene.site.sweepTwice(), 0);
  expect(scene.exists(scene.retained)).toBe(false);
});

check('the library asks the kubeconfigs in its options', async () => {
  const scene = new Scene(OPENSTACK);
  const { front, env } = scene.site.simulation;
  const connection = await connect({ provider: inProcess(OPENSTACK.entry, front), env });
  const options = { cluster: ID, kubeconfigs: [scene.kubeconfig] };
  const { resources } = await connection.plan({ ...options, deleteRetained: true });
  expect(resources.find(({ id }) => id === scene.retained).state).toBe('planned');
  await expect(connection.destroy({ ...options, deleteRetained: 'false' as any })).rejects.toThrow('true or false');
  const report = await connection.destroy(options);
  await connection.close();
  scene.expectDone({ code: report.exitCode, output: JSON.stringify(report) });
});

check("on Azure, a retained disk in the cluster's resource group blocks that group and nothing else", async () => {
  const scene = new Scene(AZURE);
  const { cluster } = scene;
  scene.bind('data', cluster.volume, 'Retain');
  scene.endApiWithMachines();
  for (let run = 0; run < 2; run++) {
    expectExit(await scene.destroy(IN_DIR), 3);
    expect(cluster.listLeft().map((id) => id.split('/').at(-1))).toEqual([`${ID}-rg`, `pvc-${ID}`]);
  }
});

check("on Azure, a Service's address under the default name is deleted wherever it lies", async () => {
  const scene = new Scene(AZURE);
  const [{ metadata }] = scene.api.cluster.put([service('shop/front')]);
  const nameFor = (uid: string) => `kubernetes-${`a${uid.replaceAll('-', '')}`.slice(0, 32)}`;
  const addresses = [metadata.uid, randomUUID()].map((uid) =>
    scene.site.project.addServiceAddress(nameFor(uid), 'kubernetes'),
  );
  scene.expectDone(await scene.destroy(IN_DIR));
  expect(addresses.map((id) => scene.exists(id))).toEqual([false, true]);
});

check('on vSphere, a retained disk file, which takes no tag and is never deleted, holds nothing back', async () => {
  const scene = new Scene(VSPHERE);
  const volumePath = '[LocalDS_0] kubevols/kubernetes-dynamic-pvc-1.vmdk';
  scene.site.project.attachFile(volumePath, scene.cluster.machines[0].id);
  scene.api.cluster.put([persistentVolume('in-tree', { vsphereVolume: { volumePath } })]);
  const result = await scene.destroy(IN_DIR);
  scene.expectDone(result);
  expect(result.report.resources.find(({ id }) => id === volumePath)).toMatchObject({ state: 'stays' });
});

check('on vSphere, a cluster with in-tree volumes and no CSI migration has answered', async () => {
  const scene = new Scene(VSPHERE);
  const volumePath = '[LocalDS_0] kubevols/kubernetes-dynamic-pvc-1.vmdk';
  scene.api.cluster.put([persistentVolume('in-tree', { vsphereVolume: { volumePath } })]);
  scene.expectDone(await scene.destroy(byId(scene)));
});

describe('on Azure, the storage account of a retained share is kept', () => {
  const secretName = 'azure-storage-account-f0123456789-secret';
  const server = 'f0123456789.privatelink.file.core.windows.net';
  const fileCsi = (more: object) => ({ csi: { driver: 'file.csi.azure.com', volumeHandle: 'any-text', ...more } });
  const sources = {
    'its handle': fileCsi({ volumeHandle: 'team#f0123456789#pvc-1###shop' }),
    'an attribute': fileCsi({ volumeAttributes: { storageAccount: 'f0123456789' } }),
    'its server': fileCsi({ volumeAttributes: { server } }),
    'the Secret in an attribute': fileCsi({ volumeAttributes: { secretName } }),
    'the Secret for mounting': fileCsi({ nodeStageSecretRef: { name: secretName, namespace: 'shop' } }),
    "an in-tree volume's Secret": { azureFile: { secretName, shareName: 'files' } },
    "an NFS volume's server": { nfs: { server, path: '/exports/files' } },
  };
  for (const [way, source] of Object.entries(sources)) {
    check(`when the PersistentVolume names it by ${way}`, async () => {
      const scene = new Scene(AZURE);
      const { id } = scene.site.project.addShare(ID);
      scene.api.cluster.put([persistentVolume('files', source)]);
      scene.expectDone(await scene.destroy(IN_DIR));
      expect(scene.site.project.readTag(id, KEEP_TAG)).toBe('retained');
    });
  }
});

describe('on vSphere, where the CSI syncer erases labels while a VM of the cluster exists', () => {
  function startSyncer({ site, cluster, retained }: Scene): void {
    site.simulation.front.middleware.push((exchange, next) => {
      if (cluster.machines.some(({ id }) => VSPHERE.deletesMachine(exchange, id)))
        site.project.setTag(retained, KEEP_TAG);
      return next();
    });
  }

  checkEachKill('the keep tag is written again, wherever the run is killed', async () => {
    for (let writes = 0, wasKilled = true; wasKilled; writes++) {
      const scene = new Scene(VSPHERE);
      startSyncer(scene);
      scene.endApiWithMachines();
      wasKilled = await killAfter(scene, IN_DIR, writes);
      scene.expectDone(wasKilled ? await scene.destroy(IN_DIR) : { code: 0, output: 'the run was not killed' });
    }
  });

  check("a retained volume blocks the cluster's storage policy, which vCenter would refuse to delete", async () => {
    const scene = new Scene(VSPHERE);
    scene.bind('data', scene.cluster.volume, 'Retain');
    const result = await scene.destroy(IN_DIR);
    expectExit(result, 3);
    const blocked = result.report.resources.filter(({ state }) => state === 'blocked').map(({ kind }) => kind);
    expect(blocked.sort()).toEqual(['storage-policy', 'tag', 'tag-attachment', 'tag-category']);
    expect(scene.site.project.readTag(scene.cluster.volume, KEEP_TAG)).toBe('retained');
  });
});

describe('a volume that a second cluster has imported', () => {
  const importVolume = ({ site, disposable }: Scene) => site.project.addController(disposable, 'reports');

  for (const controllerName of ['shop', ID]) {
    check(`is kept although the cluster, whose controllers are called ${controllerName}, refers to it`, async () => {
      const scene = new Scene(VSPHERE, controllerName);
      importVolume(scene);
      await scene.destroy(IN_DIR);
      expect(scene.exists(scene.disposable)).toBe(true);
    });
  }

  check('is kept by the rerun of a teardown that had already tagged it', async () => {
    const scene = new Scene(VSPHERE, 'shop');
    scene.endApiWithMachines();
    for (let writes = 0; scene.api.state === 'up'; writes++) await killAfter(scene, IN_DIR, writes);
    expect(scene.site.project.readTag(scene.disposable, 'cloudreap-cluster')).toBe(ID);
    importVolume(scene);
    expectExit(await scene.destroy(IN_DIR), 3);
    expect(scene.exists(scene.disposable)).toBe(true);
  });
});

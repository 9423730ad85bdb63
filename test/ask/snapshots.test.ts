// A VolumeSnapshotContent's deletion policy is obeyed as a PersistentVolume's reclaim policy is.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect } from 'vitest';
import { snapshotContent } from '../../simulators/kubernetes/objects.ts';
import { buildRefusal } from '../../simulators/kubernetes/server.ts';
import { AZURE } from '../guards/table-azure.ts';
import type { Cloud, Snapshot } from '../guards/table-cloud.ts';
import { OPENSTACK } from '../guards/table-openstack.ts';
import { expectExit, ID } from '../guards/table-site.ts';
import { VSPHERE } from '../guards/table-vsphere.ts';
import { expectSchema } from '../report/schemas.ts';
import { check, checkEachKill, KEEP_TAG, killAfter, loadEverything, Scene } from './support.ts';

const IN_DIR = ['--dir', 'install'];

const byId = ({ kubeconfig }: Scene) => ['--cluster-id', ID, '--kubeconfig', kubeconfig];

function record(scene: Scene, { handle }: Snapshot, deletionPolicy: string, isImported = false): void {
  const source = isImported ? { snapshotHandle: handle } : { volumeHandle: 'its-volume' };
  const content = snapshotContent(`snapcontent-${handle.slice(-12)}`, handle);
  scene.api.cluster.put([{ ...content, spec: { deletionPolicy, source }, ...(isImported && { status: undefined }) }]);
}

function snapshotVolume(scene: Scene, controllerName: string, type?: 'backup') {
  const id = scene.addVolume('snapshotted', controllerName, 'Delete');
  return { id, snapshot: scene.site.project.addSnapshot(id, type) };
}

const snapshotShare = (scene: Scene) => scene.site.project.addShare(ID);

interface Case {
  title: string;
  cloud: Cloud;
  add(scene: Scene, controllerName: string): { id: string; snapshot: Snapshot };
  /** What becomes of the volume of a retained snapshot. A tagged one has the keep tag in the snapshot's place. */
  volume: 'blocked' | 'deleted' | 'tagged';
}

const CASES: Case[] = [
  { title: 'a Cinder snapshot', cloud: OPENSTACK, add: snapshotVolume, volume: 'blocked' },
  {
    title: 'a Cinder backup',
    cloud: OPENSTACK,
    add: (scene, controllerName) => snapshotVolume(scene, controllerName, 'backup'),
    volume: 'deleted',
  },
  { title: 'a Manila snapshot', cloud: OPENSTACK, add: snapshotShare, volume: 'tagged' },
  { title: "an Azure disk's snapshot", cloud: AZURE, add: snapshotVolume, volume: 'deleted' },
  { title: "an Azure share's snapshot", cloud: AZURE, add: snapshotShare, volume: 'tagged' },
  { title: 'a vSphere snapshot', cloud: VSPHERE, add: snapshotVolume, volume: 'tagged' },
];

beforeAll(loadEverything);

describe.each(CASES)('$title', ({ cloud, add, volume }) => {
  function setUp(controllerName: string, policy: string, isImported = false) {
    const scene = new Scene(cloud);
    const { id, snapshot } = add(scene, controllerName);
    record(scene, snapshot, policy, isImported);
    scene.endApiWithMachines();
    const expectKept = ({ code, output }: { code: number; output: string }): void => {
      const tag = scene.site.project.readTag(volume === 'tagged' ? id : snapshot.id, KEEP_TAG);
      expect([scene.exists(snapshot.id), scene.exists(id), tag, code], output).toEqual([
        true,
        volume !== 'deleted',
        'retained',
        volume === 'blocked' ? 3 : 0,
      ]);
      expect(scene.cluster.listLeft(), output).toEqual([]);
    };
    return { scene, expectKept, listLeft: () => [id, snapshot.id].filter((one) => scene.exists(one)) };
  }

  checkEachKill('with the policy Retain is kept, wherever the run is killed', async () => {
    for (let writes = 0, wasKilled = true; wasKilled; writes++) {
      const { scene, expectKept } = setUp('kubernetes', 'Retain');
      wasKilled = await killAfter(scene, byId(scene), writes);
      expectKept(await scene.destroy(byId(scene)));
    }
  });

  check('is kept by a saved plan after the API server is gone, also if it was imported', async () => {
    const { scene, expectKept } = setUp(ID, 'Retain', true);
    const plan = await scene.destroy([...IN_DIR, '--dry-run', '--save-plan', 'plan.json']);
    expectExit(plan, volume === 'blocked' ? 3 : 0);
    expect(plan.report.resources.map(({ reason }) => reason)).toContainEqual(
      expect.stringContaining('has the deletion policy Retain'),
    );
    expectSchema('saved-plan', JSON.parse(readFileSync(join(scene.site.dir, 'plan.json'), 'utf8')));
    scene.api.state = 'refusing';
    expectKept(await scene.site.run(['apply', 'plan.json', '--yes']));
    expectKept(await scene.destroy(IN_DIR));
  });

  checkEachKill('is deleted with the policy Delete, wherever the run is killed', async () => {
    for (let writes = 0, wasKilled = true; wasKilled; writes++) {
      const { scene, listLeft } = setUp('kubernetes', 'Delete');
      wasKilled = await killAfter(scene, byId(scene), writes);
      scene.expectDone(await scene.destroy(byId(scene)));
      expect(listLeft()).toEqual([]);
    }
  });

  check('is deleted with --delete-retained', async () => {
    const { scene, listLeft } = setUp('kubernetes', 'Retain');
    expectExit(await scene.destroy([...IN_DIR, '--delete-retained']), 0);
    expect(listLeft()).toEqual([]);
  });

  check('is held back while a given kubeconfig has never answered', async () => {
    const { scene, listLeft } = setUp(ID, 'Retain');
    scene.cluster.removeMachines();
    scene.api.state = 'refusing';
    expectExit(await scene.destroy(byId(scene)), 1);
    expect(listLeft()).toHaveLength(2);
  });
});

// An Azure share's snapshot is no resource of its own, so only an object can show that it exists.
describe.each(CASES.filter(({ cloud, add }) => cloud !== AZURE || add !== snapshotShare))(
  '$title',
  ({ cloud, add, volume }) => {
    check('is kept if no object records it and Velero has backed up with CSI snapshots', async () => {
      const scene = new Scene(cloud);
      const { snapshot } = add(scene, ID);
      const other = scene.addVolume('other', ID, 'Delete');
      const disposable = scene.site.project.addSnapshot(other);
      record(scene, disposable, 'Delete');
      const backup = { apiVersion: 'velero.io/v1', kind: 'Backup', metadata: { namespace: 'velero', name: 'nightly' } };
      const listPlanned = async (flags: string[] = []): Promise<boolean[]> => {
        const { report } = await scene.destroy([...IN_DIR, '--dry-run', ...flags]);
        return [snapshot, disposable].map((one) =>
          report.resources.some((entry) => entry.id.endsWith(one.id.slice(-11)) && entry.state === 'planned'),
        );
      };
      scene.api.cluster.put([{ ...backup, status: { phase: 'Completed' } }]);
      expect(await listPlanned()).toEqual([true, true]);
      scene.api.cluster.put([{ ...backup, status: { phase: 'Completed', csiVolumeSnapshotsAttempted: 1 } }]);
      expect(await listPlanned(['--delete-retained'])).toEqual([true, true]);
      expectExit(
        await scene.destroy([...IN_DIR, '--dry-run', '--save-plan', 'plan.json']),
        volume === 'blocked' ? 3 : 0,
      );
      scene.api.state = 'refusing';
      expectExit(await scene.site.run(['apply', 'plan.json', '--yes']), volume === 'blocked' ? 3 : 0);
      expect([snapshot.id, disposable.id, other].map((one) => scene.exists(one))).toEqual([true, false, false]);
    });
  },
);

check('a backup keeps its other metadata when it is tagged', async () => {
  const scene = new Scene(OPENSTACK);
  const { snapshot } = snapshotVolume(scene, ID, 'backup');
  scene.site.project.setTag(snapshot.id, 'team', 'shop');
  record(scene, snapshot, 'Retain');
  scene.expectDone(await scene.destroy(IN_DIR));
  expect(['team', KEEP_TAG].map((key) => scene.site.project.readTag(snapshot.id, key))).toEqual(['shop', 'retained']);
});

check('the snapshot of a share that the user keeps is kept with it, under any controller name', async () => {
  const scene = new Scene(OPENSTACK);
  const { id, snapshot } = scene.site.project.addShare('kubernetes');
  scene.bind('pvc-files', id, 'Delete');
  scene.site.project.setTag(id, KEEP_TAG, 'true');
  record(scene, snapshot, 'Delete');
  scene.expectDone(await scene.destroy(IN_DIR));
  expect(scene.exists(snapshot.id)).toBe(true);
});

check('an imported snapshot under the default name is not deleted, whatever its policy', async () => {
  for (const policy of ['Delete', 'Retain']) {
    const scene = new Scene(AZURE);
    const { snapshot } = snapshotVolume(scene, 'kubernetes');
    record(scene, snapshot, policy, true);
    expectExit(await scene.destroy([...IN_DIR, '--delete-retained']), 0);
    expect(scene.exists(snapshot.id)).toBe(true);
  }
});

check('a snapshot whose handle is not recorded yet is kept by its name', async () => {
  const scene = new Scene(AZURE);
  const { snapshot } = snapshotVolume(scene, ID);
  const spec = { deletionPolicy: 'Retain', volumeSnapshotRef: { uid: snapshot.id.slice(-36) } };
  scene.api.cluster.put([{ ...snapshotContent('new', ''), spec }]);
  scene.expectDone(await scene.destroy(IN_DIR));
  expect(scene.site.project.readTag(snapshot.id, KEEP_TAG)).toBe('retained');
});

check('a kubeconfig that may not list VolumeSnapshotContents counts as silent', async () => {
  const scene = new Scene(OPENSTACK);
  record(scene, snapshotVolume(scene, ID).snapshot, 'Retain');
  scene.api.front.middleware.push(async ({ url }, next) =>
    url.pathname.endsWith('/volumesnapshotcontents') ? buildRefusal(403, 'Forbidden') : next(),
  );
  const result = await scene.destroy(byId(scene));
  expect([result.code, result.writes]).toEqual([1, []]);
});

describe("beside a neighbour's kubeconfig", () => {
  function addNeighbour(scene: Scene) {
    const api = scene.serve(scene.site.addCluster({ id: 'prod-9fz4w', power: 'running' }));
    scene.endApiWithMachines();
    return { api, flags: [...byId(scene), '--kubeconfig', api.writeKubeconfig(join(scene.site.dir, 'neighbour'))] };
  }

  checkEachKill('a rerun deletes a snapshot that takes no tags, after a kill at any write', async () => {
    for (let writes = 0, wasKilled = true; wasKilled; writes++) {
      const scene = new Scene(VSPHERE);
      const { flags } = addNeighbour(scene);
      scene.site.project.addSnapshot(scene.disposable);
      wasKilled = await killAfter(scene, flags, writes);
      scene.expectDone(await scene.destroy(flags));
    }
  });

  check('a snapshot that the neighbour uses is still kept by a rerun that cannot reach the neighbour', async () => {
    const scene = new Scene(OPENSTACK);
    const { api, flags } = addNeighbour(scene);
    const { id, snapshot } = snapshotShare(scene);
    scene.bind('pvc-files', id, 'Delete');
    api.cluster.put([snapshotContent('imported', snapshot.handle)]);
    expectExit(await scene.destroy(flags), 3);

    api.state = 'refusing';
    expectExit(await scene.destroy(flags), 1);
    expect(scene.exists(snapshot.id)).toBe(true);
  });
});

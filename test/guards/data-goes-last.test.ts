import { describe, expect, it } from 'vitest';
import { seedCluster, seedPersistentVolume, seedRegistry } from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import { seedCluster as seedOnVsphere } from '../../simulators/vsphere/seed.ts';
import { ID as AZURE_ID, Scene, timed } from '../providers/azure/scene.ts';
import { destroy, ID as VSPHERE_ID, startInMemory } from '../providers/vsphere/site.ts';
import { ID, openProject, SMALL } from './openstack-project.ts';

describe('a machine that cannot be deleted leaves the data', () => {
  it('on OpenStack', async () => {
    const { seed, front, runJson, exists } = openProject();
    const { server } = seedCluster(seed, ID, SMALL).workers[0];
    const data = [seedPersistentVolume(seed, ID, 'pvc-idle'), seedRegistry(seed, ID, 2)];
    front.middleware.push(async (exchange, next) =>
      exchange.method === 'DELETE' && exchange.url.pathname.endsWith(server.id) ? json(403, {}) : next(),
    );
    const { code, entry } = await runJson(['destroy', '--cluster-id', ID, '--yes']);
    expect([code, data.map(exists)]).toEqual([1, [true, true]]);
    expect(entry(data[0])).toMatchObject({ state: 'left', reason: `it is waiting for server ${server.name}` });
  });

  it(
    'on Azure, where one delete of the group would take both',
    timed(async () => {
      const scene = new Scene();
      const { workers, volumes, group } = scene.dead;
      scene.refuse(({ method, url }) => method === 'DELETE' && url.pathname.includes(`${AZURE_ID}-worker`));
      expect((await scene.destroy()).code).toBe(1);
      expect(volumes.length).toBeGreaterThan(0);
      expect([group.id, workers[0].id, ...volumes].filter((id) => !scene.has(id))).toEqual([]);
    }),
  );

  it('on vSphere', async () => {
    const site = await startInMemory();
    const { vms, volumes } = await seedOnVsphere(site.seeder, VSPHERE_ID);
    site.front.middleware.push(async (exchange, next) =>
      exchange.body.includes('Destroy_Task') && exchange.body.includes(`>${vms[0]}<`) ? json(400, {}) : next(),
    );
    expect((await destroy(site)).code).toBe(1);
    const left = await site.snapshot();
    expect(volumes.length).toBeGreaterThan(0);
    expect([vms[0], ...volumes].filter((id) => !left.has(id))).toEqual([]);
  });
});

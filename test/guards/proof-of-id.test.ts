// Beside a stranger's server that mentions the id, a rerun goes ahead only if an installer's mark still shows the id.
import { describe, expect, it } from 'vitest';
import { seedCluster, seedPersistentVolume, seedSite } from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import { expectExit } from '../prune/support.ts';
import { ID, openProject, SMALL } from './openstack-project.ts';

const DESTROY = ['destroy', '--cluster-id', ID, '--yes'];

function besideAStranger() {
  const project = openProject();
  const { seed } = project;
  seedCluster(seed, ID, SMALL);
  const { network } = seedSite(seed, { network: 'team', subnet: 'team', router: 'team' });
  seed.server({ name: 'monitor', ports: [seed.port(network)], metadata: { watches: ID } });
  return { ...project, volume: seedPersistentVolume(seed, ID, 'pvc-orders') };
}

describe('the last resource with the id', () => {
  it('stays while volumes cannot be listed, so that a rerun deletes them', async () => {
    const { front, runJson, volume, exists } = besideAStranger();
    front.middleware.push(async ({ url }, next) => (url.pathname.endsWith('/volumes/detail') ? json(403, {}) : next()));
    expectExit(await runJson(DESTROY), 1);

    front.middleware.pop();
    expectExit(await runJson(DESTROY), 0);
    expect(exists(volume)).toBe(false);
  });

  it('is reported as waiting for a delete that failed, not as failed, if a check put it off before', async () => {
    const { front, seed, runJson, volume } = besideAStranger();
    const wanted = seedPersistentVolume(seed, ID, 'pvc-wanted');
    let listings = 0;
    front.middleware.push(async ({ method, url }, next) => {
      if (url.pathname.endsWith('/volumes/detail') && ++listings === 2) wanted.metadata['cloudreap-keep'] = 'true';
      return method === 'DELETE' && url.pathname.endsWith(volume.id) ? json(403, {}) : next();
    });
    const { code, report } = await runJson(DESTROY);
    const inState = (wantedState: string) => report.resources.filter(({ state }) => state === wantedState);
    expect([code, inState('failed').map(({ id }) => id)]).toEqual([1, [volume.id]]);
    expect(inState('left')).toMatchObject([{ reason: 'it is waiting for volume pvc-orders' }]);
  });
});

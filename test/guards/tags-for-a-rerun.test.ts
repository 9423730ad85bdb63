// A run writes some tags only for the sake of a later run. It must not drop them because something else went wrong.
import { describe, expect, it } from 'vitest';
import { seedCluster } from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import type { Resource } from '../../src/plugin/index.ts';
import { expectExit } from '../prune/support.ts';
import { cli } from '../support/cli.ts';
import { MemoryCloud, thing, uses } from '../support/memory-cloud.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';
import { ID, openProject, SMALL } from './openstack-project.ts';

describe('the tag that lets a rerun of --select resume', () => {
  it('is not given up on, so that deletes start without it, when three checks of the guards fail', () =>
    onVirtualClock(async () => {
      const { seed, front, runJson } = openProject();
      seedCluster(seed, ID, SMALL);
      // The scans alternate between planning and checking the guards, so this fails the first three checks.
      let scans = 0;
      front.middleware.push(async ({ method, url }, next) =>
        method === 'GET' && url.pathname.endsWith('/routers') && [2, 4, 6].includes(++scans) ? json(403, {}) : next(),
      );
      const result = await runJson(['destroy', '--select', 'ci-*', '--state', 'running', '--yes']);
      const writes = front.log.filter(({ write }) => write).map(({ method, url }) => `${method} ${url.pathname}`);
      expect(writes).toEqual([]);
      expectExit(result, 1);
      expect(JSON.stringify(result.report.resources)).toContain(
        'a final check stopped this step: could not list router',
      );
    }));
});

describe('the tag on suspected data that was listed late', () => {
  it('is written although the same scan shows that the cluster is being rebuilt', async () => {
    // As on Azure, the name is the id, so only its date shows that the network has been created again.
    const network = thing('network/net', { of: ID, role: 'network', createdAt: '2026-01-01T00:00:00Z' });
    const server = thing('server/worker', { of: ID, role: 'machine', links: uses(network.key, 'volume/pvc') });
    const cloud = new MemoryCloud([
      network,
      server,
      thing('volume/pvc', { holdsData: true, purpose: { type: 'data' } }),
    ]);
    cloud.unreadable.add('volume');
    cloud.behaviour.network = {
      async remove() {
        cloud.resources.set(network.key, { ...network, createdAt: '2026-01-15T11:00:00Z' });
        cloud.unreadable.clear();
        return 'gone';
      },
    };
    const written: string[] = [];
    const write = async ({ key }: Resource, tag: string, value: string) => void written.push(`${key} ${tag}=${value}`);
    cloud.behaviour.volume = { labeller: { write, erase: async () => {} } };

    const { code, stdout } = await onVirtualClock(() =>
      cli(['destroy', '--cluster-id', ID, '--yes'], { providers: [cloud.entry] }),
    );
    expect([code, stdout]).toEqual([3, expect.stringContaining('is recreating its resources')]);
    expect(written).toEqual([`volume/pvc cloudreap-suspected=${ID}`]);
  });
});

describe('the record of an unkeep', () => {
  it('is missed with exit 1 if one resource refuses it and the others are deleted meanwhile', async () => {
    const { seed, front, cloud, runJson } = openProject();
    const metadata = { openshiftClusterID: ID };
    const [first, second] = ['a', 'b'].map((name) =>
      seed.server({ name: `${ID}-master-${name}`, metadata: { ...metadata } }),
    );
    first.metadata['cloudreap-keep'] = 'whole-cluster';
    front.middleware.push(async ({ write, body }, next) => {
      if (!write || !String(body).includes('false')) return next();
      if (cloud.snapshot().has(second.id)) cloud.tables.server.delete(second);
      return json(403, {});
    });
    expectExit(await runJson(['unkeep', ID]), 1);
  });
});

// A run writes some tags only for the sake of a later run. It must not drop them because something else went wrong.
import { describe, expect, it } from 'vitest';
import { seedCluster } from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import { expectExit } from '../prune/support.ts';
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
      expect(JSON.stringify(result.report.resources)).toContain('could not be listed again');
    }));
});

import { expect, it } from 'vitest';
import { shared } from '../../simulators/azure/parts.ts';
import { ID, LIVE, Scene, timed } from '../providers/azure/scene.ts';

it(
  'leaves no tag on a borrowed network when a --select is killed as its group goes',
  timed(async () => {
    const scene = new Scene({ borrows: true });
    const argv = ['destroy', '--select', ID, '--state', 'running', '--yes'];
    const life = new AbortController();
    scene.front.middleware.push(async ({ method, url }, next) => {
      const reply = await next();
      if (method === 'DELETE' && /\/resourcegroups\/[^/]+$/i.test(url.pathname)) life.abort(new Error('killed'));
      return reply;
    });
    await scene.run(argv, { signal: life.signal });
    await new Promise((resolve) => setTimeout(resolve, 600_000));
    expect([life.signal.aborted, scene.has(scene.dead.group.id)]).toEqual([true, false]);

    expect((await scene.run(argv)).code).toBe(0);
    expect(scene.cloud.get(scene.hub).body.tags).toEqual({ team: 'network', ...shared(LIVE) });
  }),
);

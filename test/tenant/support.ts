import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openstack } from '../../providers/openstack/entry.ts';
import { SimulatedOpenStack } from '../../simulators/openstack/index.ts';
import { seedCluster } from '../../simulators/openstack/producers.ts';
import { Front } from '../../simulators/shared/server.ts';
import { command, DAY } from '../prune/support.ts';
import { cli, scratchDir } from '../support/cli.ts';
import { inProcess } from '../support/in-process.ts';

export const [A, B, C] = ['ci-a-x7k2p', 'ci-b-m4n5q', 'ci-c-9fz4w'];
export const ORIGIN = 'http://127.0.0.1:5000';

/** A simulated OpenStack, and a member of its project `demo`. */
export function tenant(settings = {}) {
  const cloud = new SimulatedOpenStack(settings);
  const front = new Front(cloud);
  const dir = scratchDir();
  const as = (user: string, project = user) => ({
    env: { ...cloud.env(ORIGIN, { user, project }), XDG_STATE_HOME: dir },
    providers: [inProcess(openstack, front)],
    cwd: dir,
  });
  const seedIn = (project = 'demo', ageMs = DAY) => cloud.seed({ project, ageMs });
  return {
    cloud,
    front,
    dir,
    as,
    seedIn,
    seed: seedIn(),
    run: (argv: string[], io = {}) => command(argv, { ...as('demo'), ...io }),
    text: (argv: string[], io = {}) => cli(argv, { ...as('demo'), ...io }),
    dead: (id: string, seed = seedIn(), shape = {}) => seedCluster(seed, id, { masters: 0, workers: 0, ...shape }),
    running: (id: string, seed = seedIn()) => seedCluster(seed, id, { masters: 1, workers: 0 }),
    exist: (...things: { id: string }[]) => things.map(({ id }) => cloud.snapshot().has(id)),
    writes: () => front.log.filter(({ write }) => write),
    /** Gives the flags that name it. */
    config({ target = {}, ...top }: Record<string, any>) {
      const path = join(dir, 'config.yaml');
      writeFileSync(path, JSON.stringify({ targets: [{ name: 'ci', provider: 'openstack', ...target }], ...top }));
      return ['--config', path];
    },
  };
}

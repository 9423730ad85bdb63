// A simulated OpenStack project that commands reach with no socket.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openstack } from '../../providers/openstack/entry.ts';
import { SimulatedOpenStack } from '../../simulators/openstack/index.ts';
import { Front } from '../../simulators/shared/server.ts';
import { command, DAY } from '../prune/support.ts';
import { cli, scratchDir } from '../support/cli.ts';
import { inProcess } from '../support/in-process.ts';

export const ID = 'ci-a-x7k2p';
export const SMALL = { masters: 1, workers: 1, trunks: false };

export function openProject() {
  const cloud = new SimulatedOpenStack();
  const front = new Front(cloud);
  const dir = scratchDir();
  const io = { env: cloud.env('https://cloud.test'), providers: [inProcess(openstack, front)] };
  return {
    cloud,
    front,
    /** Later commands see changes to it. */
    env: io.env,
    seed: cloud.seed({ ageMs: DAY }),
    run: (argv: string[]) => cli(argv, io),
    /** Runs a command for JSON, which has to fit its schema. */
    runJson: (argv: string[]) => command(argv, io),
    exists: ({ id }: { id: string }) => cloud.snapshot().has(id),
    /** Writes a config with one target, `ci`, and returns the flags that name it. */
    withConfig(top: object, target: object = {}) {
      const file = join(dir, 'config.json');
      const targets = [{ name: 'ci', provider: 'openstack', ...target }];
      writeFileSync(file, JSON.stringify({ targets, state: { dir }, ...top }));
      return ['--config', file];
    },
  };
}

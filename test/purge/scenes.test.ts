import { beforeAll, it } from 'vitest';
import { openstack } from '../../providers/openstack/entry.ts';
import { simulatedBackend } from '../providers/openstack/support/backend.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';
import { expectScene, SCENES } from './scenes.ts';

// These are loaded ahead, since the virtual clock would take a slow import for a hang.
beforeAll(() =>
  Promise.all([openstack.load(), import('../../src/cli/context.ts'), import('../../src/cli/commands/purge/run.ts')]),
);

it.each(Object.entries(SCENES))('%s', (_title, scene) =>
  onVirtualClock(async () => expectScene(scene, await simulatedBackend())),
);

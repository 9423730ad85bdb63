import { describe, it } from 'vitest';
import { simulatedBackend } from '../providers/openstack/support/backend.ts';
import { ON_AZURE, ON_OPENSTACK, ON_VSPHERE } from './scenes.ts';

describe('on OpenStack', () => {
  it.each(Object.entries(ON_OPENSTACK))('%s', async (_title, expectScene) =>
    expectScene(await simulatedBackend({ buildMs: 0, deleteMs: {} })),
  );
});

describe.each(Object.entries({ Azure: ON_AZURE, vSphere: ON_VSPHERE }))('on %s', (_cloud, scenes) => {
  it.each(Object.entries(scenes))('%s', (_title, expectScene) => expectScene());
});

import { it, vi } from 'vitest';
import { onLab } from '../providers/openstack/support/lab.ts';
import { ON_OPENSTACK } from './scenes.ts';

vi.setConfig({ testTimeout: 1_800_000 });

it.each(Object.entries(ON_OPENSTACK))('on the lab, %s', (_title, expectScene) =>
  onLab((backend) => expectScene(backend)),
);

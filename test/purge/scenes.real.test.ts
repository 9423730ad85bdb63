import { it, vi } from 'vitest';
import { onLab } from '../providers/openstack/support/lab.ts';
import { expectScene, SCENES } from './scenes.ts';

vi.setConfig({ testTimeout: 1_800_000 });

it.each(Object.entries(SCENES))('on the lab, %s', (_title, scene) => onLab((backend) => expectScene(scene, backend)));

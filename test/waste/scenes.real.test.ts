import { it } from 'vitest';
import { onLab } from '../providers/openstack/support/lab.ts';
import { expectOpenStackWaste } from './scenes.ts';

it('on the lab, an audit reports exactly the idle resources, and their sum', { timeout: 1_800_000 }, () =>
  onLab((backend) => expectOpenStackWaste(backend)),
);

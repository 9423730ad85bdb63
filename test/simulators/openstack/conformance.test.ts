import { describe, it } from 'vitest';
import { simulatedBackend } from '../../providers/openstack/support/backend.ts';
import { onVirtualClock } from '../../support/virtual-clock.ts';
import { cases } from './cases.ts';
import { probe } from './probe.ts';

describe('the simulator answers as OpenStack does', () => {
  for (const [name, assertAnswers] of cases) {
    it(name, ({ expect }) => onVirtualClock(async () => assertAnswers(probe(await simulatedBackend(), expect))));
  }
});

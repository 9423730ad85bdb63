import { describe, it } from 'vitest';
import { simulatedBackend } from '../../providers/openstack/support/backend.ts';
import { onVirtualClock } from '../../support/virtual-clock.ts';
import { cases } from './cases.ts';
import { probe } from './probe.ts';

describe.each(['ovs', 'ovn'] as const)('the simulator answers as OpenStack does, with %s', (trunkRule) => {
  for (const { name, release, assertAnswers } of cases.filter(({ driver = trunkRule }) => driver === trunkRule)) {
    it(name, ({ expect }) =>
      onVirtualClock(async () => assertAnswers(probe(await simulatedBackend({ trunkRule, release }), expect))),
    );
  }
});

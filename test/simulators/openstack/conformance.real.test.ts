import { describe, it, vi } from 'vitest';
import { onLab } from '../../providers/openstack/support/lab.ts';
import { cases } from './cases.ts';
import { probe } from './probe.ts';

vi.setConfig({ maxConcurrency: 4, testTimeout: 1_800_000 });

describe.concurrent('the lab answers as the simulator does', () => {
  for (const { name, driver, assertAnswers } of cases) {
    it(name, ({ expect }) => onLab((backend) => assertAnswers(probe(backend, expect)), driver));
  }
});

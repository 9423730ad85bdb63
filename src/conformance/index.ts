// `cloudreap/conformance`: what every provider must do, as checks that any test runner can run on its own simulator.
import { FACT_CHECKS } from './facts.ts';
import { REMOVAL_CHECKS } from './removal.ts';
import { Rig, type SimulatedCloud } from './rig.ts';

export type { SimulatedCloud } from './rig.ts';

export interface ConformanceCheck {
  name: string;
  /** Rejects with an assertion error that says what the provider does wrong. */
  run(): Promise<void>;
}

/** The checks delete, so `start` has to make a new simulated cloud each time. Never point it at a real one. */
export function conformanceChecks(start: () => SimulatedCloud | Promise<SimulatedCloud>): ConformanceCheck[] {
  return Object.entries({ ...FACT_CHECKS, ...REMOVAL_CHECKS }).map(([name, check]) => ({
    name,
    run: () => check(async (work) => Rig.use(await start(), work)),
  }));
}

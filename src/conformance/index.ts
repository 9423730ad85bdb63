// The entry point `cloudreap/conformance`. It gives the rules that every provider must follow as checks, which a
// plugin's author can run against their own simulator with any test runner.
import { FACT_CHECKS } from './facts.ts';
import { REMOVAL_CHECKS } from './removal.ts';
import { Rig, type SimulatedCloud } from './rig.ts';

export type { SimulatedCloud } from './rig.ts';

export interface ConformanceCheck {
  name: string;
  /** Rejects with an assertion error that says what the provider does wrong. */
  run(): Promise<void>;
}

/**
 * The checks delete resources, so `start` must create a new simulated cloud each time. Never point it at a real one.
 */
export function conformanceChecks(start: () => SimulatedCloud | Promise<SimulatedCloud>): ConformanceCheck[] {
  return Object.entries({ ...FACT_CHECKS, ...REMOVAL_CHECKS }).map(([name, check]) => ({
    name,
    run: () => check(async (work) => Rig.use(await start(), work)),
  }));
}

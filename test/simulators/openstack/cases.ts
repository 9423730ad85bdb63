// What OpenStack answers. The same cases run on the lab and on the simulator, so that the simulator cannot drift.
import { backupCases } from './backup-cases.ts';
import { computeCases } from './compute-cases.ts';
import { driverCases } from './driver-cases.ts';
import { identityCases } from './identity-cases.ts';
import { leftoverCases } from './leftover-cases.ts';
import { networkCases } from './network-cases.ts';
import { optionalServiceCases } from './optional-service-cases.ts';
import { secretCases } from './secret-cases.ts';
import { storageCases } from './storage-cases.ts';

const common = {
  ...networkCases,
  ...computeCases,
  ...storageCases,
  ...leftoverCases,
  ...backupCases,
  ...secretCases,
  ...optionalServiceCases,
  ...identityCases,
};

/** A case with no driver holds on either. Those for Open vSwitch run on the plain lab, so they state what Zed does. */
export const cases = ([undefined, 'ovs', 'ovn'] as const).flatMap((driver) =>
  Object.entries(driver ? driverCases[driver] : common).map(([name, assertAnswers]) => ({
    name,
    driver,
    release: driver === 'ovs' ? ('zed' as const) : ('2025.1' as const),
    assertAnswers,
  })),
);

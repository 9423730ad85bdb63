// What OpenStack answers. The same cases run on the lab and on the simulator, so that the simulator cannot drift.
import { computeCases } from './compute-cases.ts';
import { leftoverCases } from './leftover-cases.ts';
import { networkCases } from './network-cases.ts';
import { storageCases } from './storage-cases.ts';

export const cases = Object.entries({ ...networkCases, ...computeCases, ...storageCases, ...leftoverCases });

import type { Policy } from '../client/policies.ts';
import type { Listing } from './listings.ts';

/** Storage policies are listed once, for their own kind, for volumes and for the producers' rules. */
export const POLICIES: Listing<Policy> = {
  service: 'policies',
  scope: 'policies',
  read: ({ policies }, signal) => policies.readAll(signal),
};

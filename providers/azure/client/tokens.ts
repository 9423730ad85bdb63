import type { AccessToken } from '@azure/identity';
import { type Renewable, untilAborted } from 'cloudreap/plugin';

const RENEW_BEFORE_MS = 120_000;

export type Tokens = Renewable<AccessToken>;

/** Aborting `signal` ends only this caller's wait. A login in progress continues for the other callers. */
export function getCurrentToken(tokens: Tokens, signal: AbortSignal): Promise<AccessToken> {
  const { latest } = tokens;
  if (latest && latest.expiresOnTimestamp - Date.now() <= RENEW_BEFORE_MS) tokens.discard(latest);
  return untilAborted(tokens.get(signal), signal);
}

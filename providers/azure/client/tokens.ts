import type { AccessToken } from '@azure/identity';
import { type Renewable, untilAborted } from 'cloudreap/plugin';

const RENEW_BEFORE_MS = 120_000;

export type Tokens = Renewable<AccessToken>;

/** A login goes on for whoever else waits for it. */
export function getCurrentToken(tokens: Tokens, signal: AbortSignal): Promise<AccessToken> {
  const { latest } = tokens;
  if (latest && latest.expiresOnTimestamp - Date.now() <= RENEW_BEFORE_MS) tokens.discard(latest);
  return untilAborted(tokens.get(signal), signal);
}

import { createHash } from 'node:crypto';
import { LoginRefused } from '../plugin/index.ts';
import type { Login } from './platforms/platform.ts';

const PAUSE_MS = 10 * 60_000;

/**
 * Remembers the logins that a cloud has refused. Many clusters can share one, and repeating it for each of them would
 * lock the account. A corrected login differs from the refused one, so it is tried at once.
 */
export class Refusals {
  readonly #refused = new Map<string, { error: LoginRefused; until: number }>();

  /** Calls `logIn`, unless the same login was refused a short time ago. It then throws that error again. */
  async guard<Session>(
    { settings, metadata, env, files = new Map() }: Login,
    logIn: () => Promise<Session>,
  ): Promise<Session> {
    for (const [key, { until }] of this.#refused) if (until <= Date.now()) this.#refused.delete(key);
    const key = createHash('sha256')
      .update(JSON.stringify([settings.azureCloud, metadata, env, [...files.values()]]))
      .digest('hex');
    const earlier = this.#refused.get(key);
    if (earlier) throw earlier.error;
    return logIn().catch((error: unknown) => {
      if (error instanceof LoginRefused) this.#refused.set(key, { error, until: Date.now() + PAUSE_MS });
      throw error;
    });
  }
}

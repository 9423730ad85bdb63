import { beforeAll, it } from 'vitest';
import { providers } from '../../providers/index.ts';
import { expectExit } from '../prune/support.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';
import { tenant } from '../tenant/support.ts';

export const HOUR = 3_600_000;

// These are loaded ahead, since the virtual clock would take a slow import for a hang.
beforeAll(() =>
  Promise.all([
    ...providers.map((provider) => provider.load()),
    import('../../src/cli/context.ts'),
    ...['purge', 'apply', 'destroy', 'sweep', 'audit', 'history'].map(
      (name) => import(`../../src/cli/commands/${name}/run.ts`),
    ),
  ]),
);

export function itOnVirtualClock(title: string, work: () => Promise<void>) {
  // oxlint-disable-next-line vitest/expect-expect
  it(title, () => onVirtualClock(work));
}

/** A simulated project `demo`. `seed` creates resources that are a day old, and `young` ones that are a minute old. */
export function project(settings = {}) {
  const site = tenant(settings);
  return {
    ...site,
    young: site.seedIn('demo', 60_000),
    async purge(flags: string[] = [], exitCode = 0, io = {}) {
      const consent = flags.includes('--dry-run') ? [] : ['--yes'];
      const result = await site.run(['purge', '--project', 'demo', ...flags, ...consent], io);
      expectExit(result, exitCode);
      return result;
    },
    failListing(pattern: RegExp) {
      site.front.middleware.push(async (exchange, next) =>
        !exchange.write && pattern.test(exchange.url.pathname) ? { status: 403, body: '{}' } : next(),
      );
    },
    /** Changes the cloud once, just before the first write. */
    beforeFirstWrite(change: () => unknown) {
      let isDone = false;
      site.front.middleware.push((exchange, next) => {
        if (exchange.write && !isDone) change();
        isDone ||= exchange.write;
        return next();
      });
    },
  };
}

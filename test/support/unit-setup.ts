import { afterEach, vi } from 'vitest';
import { forgetSkippedTime, installSkippingClock } from './skip-waits.ts';

installSkippingClock({
  waitForImports: () => vi.dynamicImportSettled(),
  onSkip(ms) {
    // A test that sets the date has replaced the `Date` that includes the skipped time.
    if (vi.isFakeTimers()) vi.setSystemTime(Date.now() + ms);
  },
});
afterEach(forgetSkippedTime);

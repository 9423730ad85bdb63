import { afterEach } from 'vitest';
import { forgetSkippedTime, installSkippingClock } from './skip-waits.ts';

installSkippingClock();
afterEach(forgetSkippedTime);

import { it } from 'vitest';
import { onVirtualClock } from '../../support/virtual-clock.ts';
import { optionalServiceCases } from './optional-services.ts';
import { simulatedBackend } from './support/backend.ts';

it.each(Object.entries(optionalServiceCases))('%s', (_name, expectCase) =>
  onVirtualClock(async () => expectCase(await simulatedBackend())),
);

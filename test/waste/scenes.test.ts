import { describe, it } from 'vitest';
import { simulatedBackend } from '../providers/openstack/support/backend.ts';
import { expectAzureWaste, expectOpenStackWaste, expectVsphereWaste } from './scenes.ts';

describe('an audit reports exactly the idle resources, and their sum', () => {
  it('on OpenStack', async () => expectOpenStackWaste(await simulatedBackend({ buildMs: 0, deleteMs: {} })));
  it('on Azure', () => expectAzureWaste());
  it('on vSphere', () => expectVsphereWaste());
});

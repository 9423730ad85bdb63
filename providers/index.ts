import type { ProviderEntry } from 'cloudreap/plugin';
import { azure } from './azure/entry.ts';
import { openstack } from './openstack/entry.ts';
import { vsphere } from './vsphere/entry.ts';

/** An entry is a few lines. A provider's code and packages load only when it is used. */
export const providers: readonly ProviderEntry[] = [openstack, azure, vsphere];

import type { InfraObject } from '../objects.ts';
import { azure } from './azure.ts';
import { openstack } from './openstack.ts';
import type { Platform } from './platform.ts';
import { vsphere } from './vsphere.ts';

export const PLATFORMS: readonly Platform[] = [openstack, azure, vsphere];

export function getPlatform({ kind }: Pick<InfraObject, 'kind'>): Platform {
  const platform = PLATFORMS.find((one) => one.kind === kind);
  if (!platform) throw new Error(`the kind ${kind} is not supported`);
  return platform;
}

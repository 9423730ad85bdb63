// @module-tag long
import { openstack } from '../../providers/openstack/entry.ts';
import { checkPromises } from './harness/properties.ts';
import { build, specs } from './openstack/world.ts';

checkPromises({ entry: openstack, specs, build });

// @module-tag long
import { vsphere } from '../../providers/vsphere/entry.ts';
import { checkPromises } from './harness/properties.ts';
import { specs } from './vsphere/specs.ts';
import { build } from './vsphere/world.ts';

checkPromises({ entry: vsphere, specs, build, quickCases: 60 });

// @module-tag long
import { azure } from '../../providers/azure/entry.ts';
import { specs } from './azure/spec.ts';
import { buildUpstream } from './azure/upstream.ts';
import { build } from './azure/world.ts';
import { checkPromises } from './harness/properties.ts';

checkPromises({
  entry: azure,
  specs,
  build: (spec) => (spec.producer === 'openshift' ? build(spec) : buildUpstream(spec)),
  quickCases: 50,
});

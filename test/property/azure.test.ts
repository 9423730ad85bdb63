import { azureOverHost } from '../providers/azure/in-memory.ts';
import { specs } from './azure/spec.ts';
import { buildUpstream } from './azure/upstream.ts';
import { build } from './azure/world.ts';
import { checkPromises } from './harness/properties.ts';

checkPromises({
  entry: azureOverHost,
  specs,
  build: (spec) => (spec.producer === 'openshift' ? build(spec) : buildUpstream(spec)),
  quickCases: 50,
});

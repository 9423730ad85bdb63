import { describe, expect, it } from 'vitest';
import { ID, onOpenStack } from '../deprovision/clouds.ts';
import { jobFor } from '../deprovision/support.ts';
import { expectExit } from '../prune/support.ts';

type Job = Awaited<ReturnType<typeof jobFor>>;

const SHADOW = 'shadow: true\nkeepData: true\n';
const ELSEWHERE = 'pool-b-9fz4w';
const inKey =
  (key: string, text = SHADOW) =>
  (job: Job) =>
    job.namespace.configMap('cloudreap-settings', { [key]: text });
const inConfigMap = (name: string) => (job: Job) => job.namespace.configMap(name, { 'settings.yaml': SHADOW });
const inVariable = (name: string) => (job: Job) => Object.assign(job.env, { [name]: 'true' });

it.each<[string, (job: Job) => unknown, string]>([
  [
    'binaryData',
    (job) => {
      const utf16 = Buffer.from(`\ufeff${SHADOW}`, 'utf16le');
      job.namespace.configMap('cloudreap-settings', {}, { 'settings.yaml': utf16.toString('base64') });
    },
    'settings.yaml under binaryData',
  ],
  ["a key with the ClusterDeployment's name", inKey('cluster.pool-a.yaml'), `Rename it to cluster.${ID}.yaml`],
  ['a key with a wrong suffix', inKey('cluster.pool-a-x7k2q.yaml'), `Rename it to cluster.${ID}.yaml`],
  ['a key with a misspelt name', inKey('cluster.pol-a-x7k2p.yaml'), `Rename it to cluster.${ID}.yaml`],
  ['a key in upper case', inKey(`cluster.${ID.toUpperCase()}.yaml`), `Rename it to cluster.${ID}.yaml`],
  ["a cloud's section", inKey('settings.yaml', 'openstack: {shadow: true}'), 'shadow is an unknown key'],
  ['a second YAML document', inKey('settings.yaml', `timeout: 1h\n---\n${SHADOW}`), 'document'],
  [
    "a keep rule with the cluster's name",
    inKey('settings.yaml', 'keep: [{cluster: pool-a}]'),
    'would not match anything',
  ],
  ['a ConfigMap with a hash in its name', inConfigMap('cloudreap-settings-7h2m9k5c4d'), 'is not read'],
  ['a ConfigMap with another name', inConfigMap('cloudreap-config'), 'cloudreap-config is not read'],
  ['the record', inConfigMap('cloudreap-deprovision-pool-a'), 'is not read'],
  ['a Secret', (job) => job.namespace.secret('cloudreap-settings', { 'settings.yaml': SHADOW }), 'the Secret'],
  ['a misspelt variable', inVariable('CLOUDREAP_SHADDOW'), 'does not read the variable CLOUDREAP_SHADDOW'],
  ['a longer variable', inVariable('CLOUDREAP_SHADOW_RUN'), 'does not read the variable CLOUDREAP_SHADOW_RUN'],
  ['a variable in lower case', inVariable('cloudreap_shadow'), 'does not read the variable cloudreap_shadow'],
])('settings in %s fail the try, and nothing is deleted', async (_where, give, words) => {
  const job = await jobFor(await onOpenStack());
  give(job);
  expectExit(await job.run(), 2);
  expect(job.record().summary).toContain(words);
  expect(job.writes()).toEqual([]);
});

describe('a key for another cluster of the namespace does no harm', () => {
  it.each<[string, (job: Job) => void]>([
    [
      'while it has its metadata Secret',
      (job) => job.namespace.secret('pool-b-metadata-json', { 'metadata.json': `{"infraID": "${ELSEWHERE}"}` }),
    ],
    ['after it was deleted', (job) => job.namespace.configMap('cloudreap-deprovision-pool-b', { cluster: ELSEWHERE })],
  ])('%s', async (_when, give) => {
    const job = await jobFor(await onOpenStack());
    inKey(`cluster.${ELSEWHERE}.yaml`)(job);
    expectExit(await job.run(), 2);
    give(job);
    expectExit(await job.run(), 0);
  });
});

it("the variables of a Service named cloudreap, and a config's own, are not taken for settings", async () => {
  const job = await jobFor(await onOpenStack());
  const env = { CLOUDREAP_SERVICE_HOST: '10.0.0.1', CLOUDREAP_PORT: 'tcp://10.0.0.1:80', CLOUDREAP_KEY: 'abc' };
  expectExit(await job.run({ env }, [...job.args, '--dry-run']), 3);
});

it('a person who forgets --dry-run at a terminal is asked', async () => {
  const job = await jobFor(await onOpenStack());
  expectExit(await job.run({ answer: 'no' }), 2);
  expect(job.writes()).toEqual([]);
  expectExit(await job.run({ answer: ID }), 0);
});

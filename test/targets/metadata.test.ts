import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readMetadata } from '../../src/targets/metadata.ts';
import { ID, openProject } from '../guards/openstack-project.ts';
import { cli, scratchDir } from '../support/cli.ts';

const providers = [{ name: 'openstack' }, { name: 'azure' }];

function saved(content: string | Buffer) {
  const path = join(scratchDir(), 'metadata.json');
  writeFileSync(path, content);
  return path;
}

test('reads keys in any case, numbers as text, and past unknown fields', async () => {
  const text = '\ufeff{"InfraId": 12345, "aws": null, "extra": {"a": [1]}, "OpenStack": {"Cloud": "CI"}}\r\n';
  expect(await readMetadata(saved(Buffer.from(text, 'utf16le')), providers)).toEqual({
    cluster: '12345',
    provider: 'openstack',
    section: { cloud: 'CI' },
  });
});

test.each([
  ['{"infraID": "a-1",\n"aws": {"region": "r"}}', /line 2: the cluster is on AWS \("aws"\)/],
  ['{"infraID": "a-1", "newcloud": {}}', /does not name a supported cloud .*It has these sections: newcloud/],
  [
    '{"infraID": "a-1", "customFeatureSet": {}}',
    /does not name a supported cloud .*Specify the cluster's cloud with --provider/,
  ],
  ['{"infraID": "a-1", "openstack": {},\n"gcp": {}}', /line 2: the file names two clouds, openstack and gcp/],
  ['{"infraID": "a-1",\n"infraId": "b-1", "openstack": {}}', /line 2: infraId is set twice/],
  ['{"infraID": "a-1",\n"infraID": "b-1", "openstack": {}}', /line 2: a key appears twice/],
  ['{"infraID": "a-1", "openstack": {"identifier": {"openshiftClusterID": "b-1"}}}', /"a-1", but .* "b-1"/],
  ['{"clusterName": "a", "openstack": {}}', /the file has no infraID/],
  ['{\n"infraID": "", "openstack": {}}', /line 2: infraID must be a non-empty string/],
  ['{"infraID": "a-1", "openstack": "ci"}', /openstack must be a JSON object/],
  ['[]', /must contain a JSON object/],
  ['', /is empty/],
])('destroy exits 2 for %j', async (text, message) => {
  const path = saved(text);
  const { code, stderr } = await cli(['destroy', '--metadata', path, '--dry-run']);
  expect(stderr).toMatch(message);
  expect(stderr).toContain(path);
  expect(code).toBe(2);
});

test.each([
  ['openstack', { cloud: 'ci', identifier: { openshiftClusterID: 'shop-x7k2p' } }, { cloud: 'ci' }],
  [
    'azure',
    { armEndpoint: '', cloudName: 'AzurePublicCloud', region: 'westeurope', resourceGroupName: '' },
    { cloudname: 'AzurePublicCloud', resourcegroupname: '' },
  ],
])("reads the installer's one-line file for %s", async (provider, written, section) => {
  const common = { clusterName: 'shop', clusterID: '0b1c2d3e-0000-4000-8000-000000000001', infraID: 'shop-x7k2p' };
  const text = JSON.stringify({ ...common, [provider]: written, featureSet: '', customFeatureSet: null });
  expect(await readMetadata(saved(text), providers)).toMatchObject({ cluster: 'shop-x7k2p', provider, section });
});

test('a file with no platform section works with --provider, also through a saved plan', async () => {
  const { run, seed, exists } = openProject();
  const network = seed.network({ tags: [`openshiftClusterID=${ID}`] });
  const metadata = saved(JSON.stringify({ clusterName: 'ci-a', infraID: ID }));
  const plan = join(scratchDir(), 'plan.json');
  const planned = await run([
    'destroy',
    '--metadata',
    metadata,
    '--provider',
    'openstack',
    '--dry-run',
    '--save-plan',
    plan,
  ]);
  expect([planned.code, (await run(['apply', plan, '--yes'])).code, exists(network)]).toEqual([0, 0, false]);
});

test('--provider does not overrule the section of an unknown cloud', async () => {
  await expect(readMetadata(saved('{"infraID": "a-1", "newcloud": {}}'), providers, 'azure')).rejects.toThrow(
    /It has these sections: newcloud/,
  );
});

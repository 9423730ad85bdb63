// The fixtures were made from the build of 0.1.0, and never change.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, it } from 'vitest';
import { providers } from '../../providers/index.ts';
import { loadConfig } from '../../src/config/config.ts';
import { surfaceOf } from './surface.ts';

it('every command, flag, export, JSON field, config key, metric and route of 0.1.0 is there, and its plugin works', async () => {
  const promised = readFileSync('test/fixtures/0.1.0/surface.txt', 'utf8').trim().split('\n');
  const offered = new Set(await surfaceOf(resolve('.')));
  expect(promised).toContain('plugin destroyed, leaving m2 m3');
  // The changelog lists these as removed: cloud_service has replaced the label.
  expect(promised.filter((line) => !offered.has(line))).toEqual([
    'metric cloudreap_requests_total label service',
    'metric cloudreap_throttled_requests_total label service',
  ]);
});

it("the types of 0.1.0 fit today's", () => {
  const flags = ['--ignoreConfig', '--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
  const { status, stdout } = spawnSync('node_modules/.bin/tsc', [...flags, 'test/compatibility/types.ts'], {
    encoding: 'utf8',
  });
  expect([stdout, status]).toEqual(['', 0]);
});

it('the example config of 0.1.0 loads', async () => {
  const { targets } = await loadConfig('test/fixtures/0.1.0/config.example.yaml', { env: {}, cwd: '.', providers });
  expect(targets).toMatchObject([{ provider: 'openstack', sweep: { graceMs: expect.any(Number) } }]);
});

import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse } from 'yaml';

it("the chart has the package's version, since a release publishes both under one tag", () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(parse(readFileSync('deploy/chart/Chart.yaml', 'utf8'))).toMatchObject({ version, appVersion: version });
});

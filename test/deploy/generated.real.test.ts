// The kustomize bases and the alert rules are generated from the chart. To rewrite them, run this file with -u.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { type Document, parseAllDocuments, visit } from 'yaml';
import { CHART, renderChart } from '../lab/kubernetes/chart.ts';

const HEADING =
  '# Generated from deploy/chart. Do not edit it; see "The chart and the workflows" in docs/testing.md.\n';
const config = readFileSync('deploy/base/config.yaml', 'utf8');
const withSource = (type: string) => ({ config: `${config}live: [{ ${type}: {} }]\n` });

/**
 * Takes out what belongs to a Helm release. The selector of an existing Deployment cannot change, so it must not gain
 * the release's label. Kustomize sets the namespace, the image's tag and the ConfigMap's hash by itself.
 */
function detachFromRelease(document: Document) {
  const isService = document.get('kind') === 'Service';
  if (isService) document.setIn(['metadata', 'labels'], { 'app.kubernetes.io/name': 'cloudreap' });
  else document.deleteIn(['metadata', 'labels']);
  visit(document, {
    Pair: (_, { key }) =>
      ['namespace', 'app.kubernetes.io/instance'].includes(String(key)) ? visit.REMOVE : undefined,
    Scalar(_, scalar) {
      if (typeof scalar.value !== 'string' || !scalar.value.startsWith('cloudreap')) return;
      scalar.value = scalar.value.replace(/^(cloudreap):.*|^(cloudreap-config)-\w+/, '$1$2');
      scalar.type = 'PLAIN';
    },
  });
  return document
    .toString({ directives: false, lineWidth: 0 })
    .replace(/^# Source: .*\n/m, '')
    .replace(/\[ (.*) \]/g, '[$1]');
}

it.each([
  ['base/rbac.yaml', { config }, ['ServiceAccount', 'Role', 'RoleBinding']],
  ['cronjob/cronjob.yaml', { config }, ['CronJob']],
  ['deployment/deployment.yaml', { config, mode: 'daemon' }, ['Deployment']],
  ['deployment/service.yaml', { config, mode: 'daemon' }, ['Service']],
  ['components/hive-source/rbac.yaml', withSource('hive'), ['ClusterRole', 'ClusterRoleBinding']],
  ['components/cluster-api-source/rbac.yaml', withSource('clusterApi'), ['ClusterRole', 'ClusterRoleBinding']],
])('deploy/%s is what the chart renders', async (file, values, kinds) => {
  const documents = parseAllDocuments(await renderChart(values));
  const chosen = kinds.map((kind) => documents.find((document) => document.get('kind') === kind)!);
  await expect(HEADING + chosen.map(detachFromRelease).join('---\n')).toMatchFileSnapshot(`../../deploy/${file}`);
});

it.each([
  ['rules.yaml', 'daemon'],
  ['controller.yaml', 'controller'],
])('deploy/alerts/%s has the rules of the mode %s', async (file, mode) => {
  const rules = readFileSync(`${CHART}/alerts/${mode}.yaml`, 'utf8');
  await expect(HEADING + rules).toMatchFileSnapshot(`../../deploy/alerts/${file}`);
});

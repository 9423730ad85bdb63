// Renders and installs the Helm chart with the real Helm.
import { fileURLToPath } from 'node:url';
import { parseAllDocuments } from 'yaml';
import { type ApiServer, runTool } from './api-server.ts';

export const CHART = fileURLToPath(new URL('../../../deploy/chart', import.meta.url));

/** Gives the manifests of a release as YAML. */
export async function renderChart(values: object, { release = 'cloudreap', namespace = 'cloudreap' } = {}) {
  const args = ['template', release, CHART, '--namespace', namespace, '--values', '-'];
  return (await runTool('helm', args, JSON.stringify(values))).stdout;
}

export const parseObjects = (manifests: string) =>
  parseAllDocuments(manifests).flatMap((document) => document.toJS() ?? []);

/**
 * Installs or upgrades the release `cloudreap`, and gives a token that has only the chart's rights. The namespace is
 * created if it is missing.
 */
export async function installChart(api: ApiServer, values: object, namespace = 'cloudreap') {
  const where = ['--kubeconfig', api.adminKubeconfig, '--namespace', namespace, '--create-namespace'];
  await runTool(
    'helm',
    ['upgrade', '--install', 'cloudreap', CHART, ...where, '--values', '-'],
    JSON.stringify(values),
  );
  return (await api.kubectl(['create', 'token', 'cloudreap', '--namespace', namespace])).trim();
}

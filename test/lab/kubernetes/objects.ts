// Puts the simulator's objects into a real API server, with definitions that take any fields.
import type { KubeObject } from '../../../simulators/kubernetes/objects.ts';
import { pluralise } from '../../../simulators/kubernetes/server.ts';
import type { ApiServer } from './api-server.ts';

const list = (items: object[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
const isCustom = ({ apiVersion }: KubeObject) => !['v1', 'apps/v1', 'networking.k8s.io/v1'].includes(apiVersion);

function definitionOf({ apiVersion, kind, metadata }: KubeObject) {
  const [[group, version], plural] = [apiVersion.split('/'), pluralise(kind)];
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, for a test' } },
    spec: {
      group,
      scope: metadata.namespace ? 'Namespaced' : 'Cluster',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  };
}

/** Gives the objects as they are stored. */
export async function putObjects(api: ApiServer, objects: KubeObject[]): Promise<KubeObject[]> {
  const apply = async (items: object[]) =>
    JSON.parse(await api.kubectl(['apply', '-f', '-', '-o', 'json'], list(items)));
  const namespaces = [...new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []))];
  const definitions = new Map(objects.filter(isCustom).map((one) => [one.apiVersion + one.kind, definitionOf(one)]));
  // No controller runs, and a pod needs its namespace's service account.
  const homes = namespaces.flatMap((name) => [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace: name } },
  ]);
  if (homes.length + definitions.size) await apply([...homes, ...definitions.values()]);
  if (definitions.size) await api.kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
  const stored = await apply(objects);
  return stored.items ?? [stored];
}

// Hive's objects, and definitions of the fields that we read or that Hive requires. The server refuses any other.
const GROUP = 'hive.openshift.io';

const [text, flag] = [{ type: 'string' }, { type: 'boolean' }];
const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const fields = (required: object, optional = {}) => ({
  type: 'object',
  required: Object.keys(required),
  properties: { ...required, ...optional },
});
const reference = fields({}, { name: text });

const SHAPES = {
  ClusterDeployment: {
    spec: fields(
      { baseDomain: text, clusterName: text, platform: anything },
      {
        clusterMetadata: fields({ infraID: text, clusterID: text, adminKubeconfigSecretRef: reference }),
        clusterPoolRef: anything,
        installed: flag,
        powerState: text,
        preserveOnDelete: flag,
      },
    ),
    status: fields({}, { provisionRef: reference }),
  },
  ClusterProvision: {
    spec: fields(
      { attempt: { type: 'integer' }, clusterDeploymentRef: reference, podSpec: anything, stage: text },
      { infraID: text, prevInfraID: text },
    ),
  },
  ClusterDeprovision: { spec: fields({ infraID: text }), status: fields({}, { completed: flag }) },
};

export const HIVE_DEFINITIONS = Object.entries(SHAPES).map(([kind, shape]) => {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: fields({}, shape) };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}` },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
});

const object = (kind: string, name: string, spec: object, status?: object) => ({
  apiVersion: `${GROUP}/v1`,
  kind,
  metadata: { name, namespace: 'default' },
  spec,
  status,
});

export function deployment(name: string, infraID?: string, spec = {}, currentProvision?: string) {
  const clusterMetadata = infraID && { infraID, clusterID: name, adminKubeconfigSecretRef: { name } };
  const required = { baseDomain: 'example.com', clusterName: name, platform: {} };
  const status = currentProvision === undefined ? undefined : { provisionRef: { name: currentProvision } };
  return object('ClusterDeployment', name, { ...required, clusterMetadata, ...spec }, status);
}

export function provision(owner: string, attempt: number, infraID: string, prevInfraID?: string) {
  const required = {
    attempt,
    clusterDeploymentRef: { name: owner },
    stage: 'provisioning',
    podSpec: { containers: [] },
  };
  return object('ClusterProvision', `${owner}-${attempt}`, { ...required, infraID, prevInfraID });
}

export function deprovision(infraID: string, completed: boolean) {
  return object('ClusterDeprovision', infraID, { infraID }, completed ? { completed } : undefined);
}

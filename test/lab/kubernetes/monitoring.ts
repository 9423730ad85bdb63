// Definitions of the Prometheus Operator's kinds, with only the fields that the chart sets. The server refuses any other.
const text = { type: 'string' };
const texts = { type: 'object', additionalProperties: text };
const fields = (properties: object) => ({ type: 'object', properties });
const listOf = (properties: object) => ({ type: 'array', items: fields(properties) });

const SPECS = {
  ServiceMonitor: {
    selector: fields({ matchLabels: texts }),
    endpoints: listOf({ port: text, path: text, interval: text }),
  },
  PrometheusRule: {
    groups: listOf({
      name: text,
      rules: listOf({ alert: text, expr: text, for: text, labels: texts, annotations: texts }),
    }),
  },
};

export const MONITORING_DEFINITIONS = Object.entries(SPECS).map(([kind, spec]) => {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: fields({ spec: fields(spec) }) };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.monitoring.coreos.com` },
    spec: {
      group: 'monitoring.coreos.com',
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
});

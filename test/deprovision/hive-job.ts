// The uninstall Job as Hive makes it, after pkg/install/generate.go at c02e517.
export const [CREDENTIALS, CERTIFICATES] = ['cloud-credentials', 'cloud-certificates'];

export type Platform = 'openstack' | 'azure' | 'vsphere' | 'aws';
export type Form = 'metadata' | 'legacy';

const VOLUMES = {
  openstack: { openstack: '/etc/openstack', 'openstack-certificates': '/etc/openstack-ca' },
  azure: { azure: '/.azure' },
  vsphere: { 'vsphere-creds': '/vsphere-credentials', 'vsphere-certificates': '/vsphere-certificates' },
  aws: { 'aws-creds': '/etc/aws-creds', output: '/output' },
};

export interface Deprovision {
  name: string;
  namespace: string;
  platform: Platform;
  form: Form;
  infraId: string;
  /** Of the legacy form. */
  flags?: string[];
  hasCertificates?: boolean;
}

export function argumentsOf({ name, platform, form, infraId, flags = [] }: Deprovision) {
  const credsDir = platform === 'vsphere' ? [] : ['--creds-dir', Object.values(VOLUMES[platform])[0]];
  const common = ['--loglevel', 'debug', ...credsDir];
  if (form === 'metadata') return ['deprovision', '--metadata-json-secret-name', `${name}-metadata-json`, ...common];
  if (platform === 'aws') return ['aws-tag-deprovision', ...flags, ...common, `kubernetes.io/cluster/${infraId}=owned`];
  if (platform === 'azure') return ['deprovision', platform, ...common, infraId, ...flags];
  return ['deprovision', platform, ...flags, ...common, infraId];
}

export function environmentOf({ namespace, hasCertificates }: Deprovision) {
  return {
    CLUSTERDEPLOYMENT_NAMESPACE: namespace,
    SSL_CERT_DIR: '/etc/ssl/certs/:/output/hive-trusted-cabundle/',
    CREDS_SECRET_NAME: CREDENTIALS,
    ...(hasCertificates && { CERTS_SECRET_NAME: CERTIFICATES }),
  };
}

export function jobOf(deprovision: Deprovision) {
  const { name, namespace, platform } = deprovision;
  const labels = {
    'hive.openshift.io/uninstall': 'true',
    'hive.openshift.io/job-type': 'deprovision',
    'hive.openshift.io/cluster-deployment-name': name,
    'hive.openshift.io/cluster-deprovision-name': name,
  };
  const [bundle, empty] = ['hive-trusted-cabundle', Object.entries(VOLUMES[platform])];
  const container = {
    name: 'deprovision',
    image: 'hive',
    imagePullPolicy: 'Always',
    command: ['/usr/bin/hiveutil'],
    args: argumentsOf(deprovision),
    env: Object.entries(environmentOf(deprovision)).map(([variable, value]) => ({ name: variable, value })),
    volumeMounts: [[bundle, `/${bundle}`], ...empty].map(([volume, mountPath]) => ({ name: volume, mountPath })),
  };
  const volumes = [
    { name: bundle, configMap: { name: bundle, items: [{ key: 'ca-bundle.crt', path: 'ca-bundle.crt' }] } },
    ...empty.map(([volume]) => ({ name: volume, emptyDir: {} })),
  ];
  const pod = {
    restartPolicy: 'OnFailure',
    serviceAccountName: 'cluster-uninstaller',
    containers: [container],
    volumes,
  };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: `${name}-uninstall`, namespace, labels, annotations: { 'hive.openshift.io/jobhash': 'f00d' } },
    spec: {
      completions: 1,
      backoffLimit: 123_456,
      activeDeadlineSeconds: 3600,
      template: { metadata: { labels }, spec: pod },
    },
  };
}

/** After pkg/controller/utils/sa.go. */
export function uninstallerIn(namespace: string) {
  const name = 'cluster-uninstaller';
  const [metadata, apiVersion] = [{ name, namespace }, 'rbac.authorization.k8s.io/v1'];
  const verbs = ['create', 'delete', 'get', 'list', 'update'];
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    { apiVersion, kind: 'Role', metadata, rules: [{ apiGroups: [''], resources: ['secrets', 'configmaps'], verbs }] },
    {
      apiVersion,
      kind: 'RoleBinding',
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name },
      subjects: [{ kind: 'ServiceAccount', ...metadata }],
    },
  ];
}

// Follows https://github.com/kubernetes-sigs/cluster-api-provider-openstack/blob/e52de58/pkg/scope/provider.go
import { z } from 'zod';
import { decodeText } from '../../files/text.ts';
import { getAt } from '../../kubernetes/roots/words.ts';
import type { Secret } from '../../kubernetes/secret.ts';
import { labelSelector, matchesSelector } from '../../kubernetes/selector.ts';
import { extractCertificates } from '../../net/trust.ts';
import { isRecord, UsageError } from '../../plugin/index.ts';
import { INFRASTRUCTURE_API } from '../names.ts';
import {
  createNotAllowedError,
  joinNamespaceAndName,
  type Login,
  type Platform,
  UnusableIdentity,
} from './platform.ts';

const CLOUDS_KEY = 'clouds.yaml';
const CLOUDS_FILE = '/secret/clouds.yaml';
/**
 * The only keys that the infrastructure provider reads. The others are ignored here too. They include all that can name
 * a file, such as `cacert`, which is usually a path on the cluster's nodes.
 */
const CLOUD_KEY = /^(auth_type|region_name|endpoint_type)$/;
const AUTH_KEY =
  /^(auth_url|token|username|user_id|password|trust_id|default_domain|application_credential_(id|name|secret)|(project|domain|user_domain|project_domain)_(id|name))$/;

const clusterIdentity = z.object({
  spec: z.object({
    secretRef: z.object({ name: z.string(), namespace: z.string() }),
    namespaceSelector: labelSelector.optional(),
  }),
});

export const openstack: Platform = {
  kind: 'OpenStackCluster',
  provider: 'openstack',
  finalizer: `openstackcluster.${INFRASTRUCTURE_API}`,
  getClusterId: joinNamespaceAndName,
  // The provider deletes the bastion after the Machines, and counts a soft-deleted server as deleted. See
  // controllers/openstackcluster_controller.go and pkg/cloud/services/compute/instance.go.
  ignoresMachine: ({ name, status }, subject) =>
    status === 'SOFT_DELETED' ||
    [subject.cluster.metadata.name, joinNamespaceAndName(subject)].some((prefix) => name === `${prefix}-bastion`),

  async findIdentity({ infra, namespace }, { readIdentity }) {
    const { name, type, cloudName, region } = infra.spec.identityRef ?? {};
    if (!name || !cloudName) throw new UnusableIdentity('its identityRef has no name or no cloudName');
    const buildLogin = (secret: Secret): Promise<Login> => readLogin(secret, cloudName, region || undefined);
    if (!type || type === 'Secret') return { secret: { namespace: infra.metadata.namespace, name }, buildLogin };
    if (type !== 'ClusterIdentity') throw new UnusableIdentity(`the identity type ${type} is not supported`);
    const identity = { kind: 'OpenStackClusterIdentity', namespace: '', name };
    const { secretRef, namespaceSelector = {} } = (await readIdentity(identity, clusterIdentity)).spec;
    if (!namespace || !matchesSelector(namespaceSelector, namespace.metadata.labels))
      throw createNotAllowedError(identity, infra.metadata.namespace);
    return { secret: secretRef, buildLogin };
  },
};

async function readLogin(secret: Secret, cloud: string, region: string | undefined): Promise<Login> {
  const entry = getAt((await secret.document(CLOUDS_KEY)).value, 'clouds', cloud);
  if (!isRecord(entry) || !isRecord(entry.auth))
    throw new UsageError(`${secret.nameOf(CLOUDS_KEY)}: there is no cloud "${cloud}" with an auth section`);
  const pick = (values: object, keys: RegExp): object =>
    Object.fromEntries(Object.entries(values).filter(([key]) => keys.test(key)));
  const insecure = typeof entry.verify === 'string' && /^(false|no|off)$/i.test(entry.verify);
  const clouds = { [cloud]: { ...pick(entry, CLOUD_KEY), auth: pick(entry.auth, AUTH_KEY), insecure } };
  const cacert = secret.data.get('cacert');
  return {
    settings: { cloud, region },
    env: { OS_CLIENT_CONFIG_FILE: CLOUDS_FILE },
    files: new Map([[CLOUDS_FILE, Buffer.from(JSON.stringify({ clouds }))]]),
    authorities: cacert?.length ? extractCertificates(decodeText(cacert, secret.nameOf('cacert'))) : [],
  };
}

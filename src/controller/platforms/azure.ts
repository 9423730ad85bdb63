// Follows https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/69ec3a4/azure/scope/identity.go
import { z } from 'zod';
import { decodeText } from '../../files/text.ts';
import type { Secret } from '../../kubernetes/secret.ts';
import { isEmptySelector, labelSelector, matchesSelector } from '../../kubernetes/selector.ts';
import { INFRASTRUCTURE_API } from '../names.ts';
import type { AnyObject, WholeSubject } from '../objects.ts';
import { createNotAllowedError, type Login, type Platform, UnusableIdentity } from './platform.ts';

const SECRET_KEY = 'clientSecret';
const CERTIFICATE_FILE = '/secret/certificate';
const WITH_CERTIFICATE = 'ServicePrincipalCertificate';
/** Every other type logs in as the infrastructure provider's pod. Here it would log in as cloudreap's. */
const USABLE_TYPES = ['ServicePrincipal', 'ManualServicePrincipal', WITH_CERTIFICATE];

const allowedNamespaces = z.object({ list: z.array(z.string()).nullish(), selector: labelSelector.nullish() });
const clusterIdentity = z.object({
  spec: z.object({
    type: z.string(),
    tenantID: z.string(),
    clientID: z.string(),
    certPath: z.string().optional(),
    clientSecret: z.object({ name: z.string().optional(), namespace: z.string().optional() }).optional(),
    allowedNamespaces: allowedNamespaces.nullish(),
  }),
});

export const azure: Platform = {
  kind: 'AzureCluster',
  provider: 'azure',
  finalizer: `azurecluster.${INFRASTRUCTURE_API}`,
  getClusterId: ({ cluster }) => cluster.metadata.name,
  getScope: (subject) => `${subject.infra.spec.subscriptionID}/${getResourceGroup(subject)}`.toLowerCase(),
  // A disk has no cluster name, but the CSI driver creates it in its cluster's resource group by default.
  getResourceScope: ({ id }) =>
    /^\/subscriptions\/([^/]+)\/resourcegroups\/([^/]+)\//.exec(id.toLowerCase())?.slice(1).join('/'),

  async findIdentity(subject, { readIdentity, privateAzure, ownNamespace }) {
    const { spec, metadata } = subject.infra;
    if (!spec.identityRef?.name || !spec.subscriptionID)
      throw new UnusableIdentity('it has no identityRef or no subscriptionID');
    const { name, namespace } = spec.identityRef;
    const hold = { kind: 'AzureClusterIdentity', namespace: namespace || metadata.namespace, name };
    const identity = (await readIdentity(hold, clusterIdentity)).spec;
    if (!isAllowed(identity.allowedNamespaces, subject.namespace))
      throw createNotAllowedError(hold, metadata.namespace);
    const { name: secretName, namespace: secretNamespace } = identity.clientSecret ?? {};
    const usesFile = identity.type === WITH_CERTIFICATE && Boolean(identity.certPath);
    if (!USABLE_TYPES.includes(identity.type) || usesFile || !secretName || !secretNamespace)
      throw new UnusableIdentity(
        `the AzureClusterIdentity ${name} (${identity.type}) has no credentials in a Secret, and cloudreap never uses its own. Use a service principal with clientSecret`,
      );
    // A tenant can write an identity, and so could point it at a Secret with one of cloudreap's own logins.
    if (secretNamespace === ownNamespace && hold.namespace !== ownNamespace)
      throw new UnusableIdentity(`the AzureClusterIdentity ${name} refers to a Secret in cloudreap's own namespace`);

    const buildLogin = (secret: Secret): Login => {
      const bytes = secret.requireValue(SECRET_KEY);
      const proof =
        identity.type === WITH_CERTIFICATE
          ? { AZURE_CLIENT_CERTIFICATE_PATH: CERTIFICATE_FILE }
          : { AZURE_CLIENT_SECRET: decodeText(bytes, secret.nameOf(SECRET_KEY)) };
      return {
        settings: {
          // Naming the method keeps the provider from trying any other.
          azureLogin: 'environment',
          subscription: spec.subscriptionID,
          resourceGroup: getResourceGroup(subject),
          azureCloud: spec.azureEnvironment || undefined,
          armEndpoint: privateAzure?.armEndpoint,
        },
        env: {
          AZURE_TENANT_ID: identity.tenantID,
          AZURE_CLIENT_ID: identity.clientID,
          AZURE_AUTHORITY_HOST: privateAzure?.authorityHost,
          ...proof,
        },
        files: new Map([[CERTIFICATE_FILE, bytes]]),
      };
    };
    return { secret: { namespace: secretNamespace, name: secretName }, hold, buildLogin };
  },
};

function getResourceGroup({ infra }: WholeSubject): string {
  return infra.spec.resourceGroup || infra.metadata.name;
}

/** No value allows no namespace, and `{}` allows all. An empty list or an empty selector matches nothing. */
function isAllowed(allowed: z.output<typeof allowedNamespaces> | null | undefined, namespace?: AnyObject): boolean {
  if (!allowed || !namespace) return false;
  const { list, selector } = allowed;
  const { name, labels } = namespace.metadata;
  if ((!list && !selector) || list?.includes(name)) return true;
  return selector ? !isEmptySelector(selector) && matchesSelector(selector, labels) : false;
}

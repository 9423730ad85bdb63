// Follows https://github.com/kubernetes-sigs/cluster-api-provider-vsphere/blob/111a1ba/pkg/identity/identity.go
import { z } from 'zod';
import { decodeText } from '../../files/text.ts';
import type { Secret } from '../../kubernetes/secret.ts';
import { labelSelector, matchesSelector } from '../../kubernetes/selector.ts';
import { UsageError } from '../../plugin/index.ts';
import { INFRASTRUCTURE_API } from '../names.ts';
import {
  createNotAllowedError,
  joinNamespaceAndName,
  type Login,
  type Platform,
  UnusableIdentity,
} from './platform.ts';

const clusterIdentity = z.object({
  spec: z.object({
    secretName: z.string(),
    allowedNamespaces: z.object({ selector: labelSelector.default({}) }).nullish(),
  }),
  status: z.object({ ready: z.boolean().optional() }).optional(),
});

export const vsphere: Platform = {
  kind: 'VSphereCluster',
  provider: 'vsphere',
  finalizer: `vspherecluster.${INFRASTRUCTURE_API}`,
  getClusterId: joinNamespaceAndName,
  getScope: ({ infra }) => infra.spec.server ?? '',

  async findIdentity({ infra, namespace }, { readIdentity, capvNamespace }) {
    const { identityRef: { kind, name } = {}, server, thumbprint } = infra.spec;
    if (!name || !server)
      throw new UnusableIdentity('it has no identityRef or no server, and cloudreap never uses a login of its own');
    const buildLogin = (secret: Secret): Login => {
      const read = (key: string): string => decodeText(secret.requireValue(key), secret.nameOf(key));
      return {
        // Without a thumbprint, the infrastructure provider accepts any certificate. See pkg/session/session.go.
        settings: thumbprint ? { vcenterThumbprint: [thumbprint] } : { vcenterInsecure: true },
        metadata: { vcenters: [{ vcenter: server, username: read('username'), password: read('password') }] },
      };
    };
    if (kind === 'Secret') {
      // The provider deletes this Secret as it finishes. See controllers/vspherecluster_reconciler.go.
      const hold = { kind, namespace: infra.metadata.namespace, name };
      return { secret: hold, hold, buildLogin };
    }
    if (kind !== 'VSphereClusterIdentity') throw new UnusableIdentity(`the identity kind ${kind} is not supported`);
    const identity = { kind, namespace: '', name };
    const { spec, status } = await readIdentity(identity, clusterIdentity);
    const selector = spec.allowedNamespaces?.selector;
    if (!selector || !namespace || !matchesSelector(selector, namespace.metadata.labels))
      throw createNotAllowedError(identity, infra.metadata.namespace);
    if (!status?.ready) throw new UsageError(`the ${kind} ${name} is not ready`);
    return { secret: { namespace: capvNamespace, name: spec.secretName }, buildLogin };
  },
};

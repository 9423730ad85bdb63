// The API servers that a sweep asks: those that its config names, and Hive's admin kubeconfigs.
import { z } from 'zod';
import type { PruneRules } from '../core/sweep/prune.ts';
import type { ReadRoots } from '../engine/guards/ports.ts';
import { parseDocument } from '../files/document.ts';
import { KubernetesClient } from '../kubernetes/client.ts';
import { fromKubeconfig, type KubernetesAccess } from '../kubernetes/kubeconfig.ts';
import { Kubeconfigs } from '../kubernetes/roots/kubeconfigs.ts';
import type { RootSource } from '../kubernetes/roots/read.ts';
import { openKubernetes, type Setup } from './endpoint.ts';

const text = z.string().optional();
const deployment = z.object({
  metadata: z.object({ name: z.string(), namespace: z.string() }),
  spec: z.object({
    clusterMetadata: z
      .object({ infraID: text, adminKubeconfigSecretRef: z.object({ name: text }).optional() })
      .optional(),
    controlPlaneConfig: z.object({ apiURLOverride: text, apiServerIPOverride: text }).optional(),
  }),
});
const secret = z.object({ data: z.object({ kubeconfig: z.string() }) });

type KubeconfigRules = Pick<PruneRules, 'kubeconfigs' | 'hiveKubeconfigs'>;

export function withRoots<Result>(
  setup: Setup,
  rules: KubeconfigRules,
  clusters: readonly string[],
  signal: AbortSignal,
  work: (readRoots?: ReadRoots) => Promise<Result>,
): Promise<Result> {
  return withSources(setup, rules, clusters, signal, (sources) => {
    const kubeconfigs = new Kubeconfigs(sources, setup.runtime);
    return work(kubeconfigs.readRoots).finally(() => kubeconfigs.close());
  });
}

/** The hubs stay connected during the work, since a Secret is read only when its source is opened. */
export async function withSources<Result>(
  setup: Setup,
  { kubeconfigs: files, hiveKubeconfigs }: KubeconfigRules,
  clusters: readonly string[],
  signal: AbortSignal,
  work: (sources: readonly RootSource[]) => Promise<Result>,
): Promise<Result> {
  const sources = files.map(
    (login): RootSource => ({
      name: login.context === undefined ? login.kubeconfig : `${login.kubeconfig} (${login.context})`,
      open: (openSignal) => openKubernetes(login, setup, openSignal),
    }),
  );
  const hubs: KubernetesClient[] = [];
  try {
    for (const { hive } of hiveKubeconfigs ? setup.config.live : []) {
      if (!hive) continue;
      const hub = await openKubernetes(hive, setup, signal);
      hubs.push(hub);
      sources.push(...(await listHiveSources(hub, clusters, setup, signal)));
    }
    return await work(sources);
  } finally {
    await Promise.all(hubs.map((hub) => hub.close()));
  }
}

async function listHiveSources(
  hub: KubernetesClient,
  clusters: readonly string[],
  { runtime }: Setup,
  signal: AbortSignal,
): Promise<RootSource[]> {
  const wanted = new Set(clusters.map((id) => id.toLowerCase()));
  const deployments = await hub.list('/apis/hive.openshift.io/v1/clusterdeployments', deployment, signal);
  return deployments.flatMap(
    ({ metadata: { namespace }, spec: { clusterMetadata, controlPlaneConfig } }): RootSource[] => {
      const { infraID: expected = '', adminKubeconfigSecretRef: { name: secretName = '' } = {} } =
        clusterMetadata ?? {};
      if (!wanted.has(expected.toLowerCase())) return [];
      const name = `the Secret ${namespace}/${secretName}`;
      const open = async (openSignal: AbortSignal): Promise<KubernetesClient> => {
        const { data } = await hub.getRequired(
          `/api/v1/namespaces/${namespace}/secrets/${encodeURIComponent(secretName)}`,
          secret,
          openSignal,
        );
        const document = await parseDocument(Buffer.from(data.kubeconfig, 'base64').toString(), name);
        const access = await fromKubeconfig([{ ...document, path: name }], { isUntrusted: true, signal: openSignal });
        return new KubernetesClient(applyOverrides(access, controlPlaneConfig), runtime);
      };
      return [{ name, expected, open }];
    },
  );
}

function applyOverrides(
  access: KubernetesAccess,
  overrides: z.output<typeof deployment>['spec']['controlPlaneConfig'],
): KubernetesAccess {
  const { apiURLOverride: given, apiServerIPOverride: address } = overrides ?? {};
  const overrideUrl = given && (given.includes('://') ? given : `https://${given}`);
  const url = new URL(overrideUrl || access.server);
  const serverName = address ? (access.tls.serverName ?? url.hostname) : access.tls.serverName;
  if (address) url.hostname = address.includes(':') ? `[${address}]` : address;
  return { ...access, server: url.href.replace(/\/$/, ''), tls: { ...access.tls, serverName } };
}

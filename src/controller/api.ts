// Fresh reads and writes of the management cluster's objects. Nothing here uses the cache.
import { z } from 'zod';
import type { KubernetesClient } from '../kubernetes/client.ts';
import { type ApiKind, discoverPaths } from '../kubernetes/discovery.ts';
import { checkName } from '../kubernetes/secret.ts';
import { hasStatus, orNothing } from '../plugin/index.ts';
import { CLUSTER_API, CLUSTER_NAME_LABEL, INFRASTRUCTURE_API } from './names.ts';
import {
  type AnyObject,
  anyObject,
  type ClusterObject,
  clusterObject,
  type InfraObject,
  infraObject,
  isClusterOf,
  type Subject,
} from './objects.ts';
import type { ObjectName } from './platforms/platform.ts';

const MAX_CONFLICTS = 5;
export const CLUSTER_KIND: ApiKind = { group: CLUSTER_API, kind: 'Cluster', plural: 'clusters' };
export const NAMESPACE_KIND: ApiKind = { group: '', kind: 'Namespace', plural: 'namespaces' };
const SECRET_KIND: ApiKind = { group: '', kind: 'Secret', plural: 'secrets' };

/** A change to an object's metadata. An annotation that is null is removed. */
export interface MetadataChange {
  finalizers?: string[];
  annotations?: Record<string, string | null>;
}

/** Returns the API kind of a Secret, or of an infrastructure provider's object. */
export function toApiKind(kind: string): ApiKind {
  return kind === 'Secret' ? SECRET_KIND : { group: INFRASTRUCTURE_API, kind };
}

export function toObjectName({ kind, metadata: { namespace, name } }: InfraObject): ObjectName {
  return { kind, namespace, name };
}

export class ManagementApi {
  readonly client: KubernetesClient;
  /** If this is set, no write is sent. */
  readonly isDryRun: boolean;
  /** The paths of the collections that discovery has found, by group and kind. */
  readonly #paths = new Map<string, string>();

  constructor(client: KubernetesClient, isDryRun: boolean) {
    this.client = client;
    this.isDryRun = isDryRun;
  }

  /** Returns undefined if there is no such object. */
  get<Item>(object: ObjectName, schema: z.ZodType<Item>, signal: AbortSignal): Promise<Item | undefined> {
    return this.#get(toApiKind(object.kind), object, schema, signal);
  }

  /** Lists the objects in every namespace. */
  async list<Item>(kind: string, schema: z.ZodType<Item>, signal: AbortSignal): Promise<Item[]> {
    return (await this.#request(toApiKind(kind), '', signal, (path) => this.client.list(path, schema, signal))) ?? [];
  }

  /** Reads the subject again. It returns undefined if the infrastructure cluster no longer exists. */
  async reread(known: Subject, signal: AbortSignal): Promise<Subject | undefined> {
    const { namespace, uid } = known.infra.metadata;
    const infra = await this.get(toObjectName(known.infra), infraObject, signal);
    if (infra?.metadata.uid !== uid) return undefined;
    const readCluster = async (): Promise<ClusterObject | undefined> => {
      if (known.cluster) return this.#get(CLUSTER_KIND, known.cluster.metadata, clusterObject, signal);
      const list = (path: string): Promise<ClusterObject[]> => this.client.list(path, clusterObject, signal);
      return (await this.#request(CLUSTER_KIND, namespace, signal, list))?.find((one) => isClusterOf(one, infra));
    };
    const [cluster, space] = await Promise.all([
      readCluster(),
      this.#get(NAMESPACE_KIND, { namespace: '', name: namespace }, anyObject, signal),
    ]);
    return { infra, cluster: cluster && isClusterOf(cluster, infra) ? cluster : undefined, namespace: space };
  }

  /** Names a Machine, MachinePool or control plane of the cluster that still exists, if there is one. */
  async findRemainingObject(
    { metadata, spec, status }: ClusterObject,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const { namespace } = metadata;
    const query = new URLSearchParams({ labelSelector: `${CLUSTER_NAME_LABEL}=${metadata.name}`, limit: '1' });
    const page = z.object({ items: z.array(anyObject), metadata: z.object({ continue: z.string().optional() }) });
    for (const kind of ['Machine', 'MachinePool']) {
      const read = (path: string): Promise<z.output<typeof page>> =>
        this.client.getRequired(`${path}?${query.toString()}`, page, signal);
      const found = await this.#request({ group: CLUSTER_API, kind }, namespace, signal, read);
      if (found?.items.length || found?.metadata.continue) return `the ${kind} ${found.items[0]?.metadata.name}`;
    }
    // A hosted control plane runs the cloud controller without any Machine. Cluster API gives this reason only after
    // the control plane's object is gone. See `reconcileDelete` in
    // https://github.com/kubernetes-sigs/cluster-api/blob/ae7ff04/core/reconcilers/cluster/cluster_controller.go
    const { controlPlaneRef: reference } = spec;
    if (!reference?.name || status.deletingReason === 'WaitingForInfrastructureDeletion') return undefined;
    const controlPlane = await this.#get(reference, { namespace, name: reference.name }, anyObject, signal);
    return controlPlane && `the ${reference.kind} ${reference.name}`;
  }

  /**
   * Reads the object, and writes the change that `decide` returns for it, unless somebody else has written in between.
   * It then starts again. It resolves to the object as it is afterwards, or to undefined if there is none.
   */
  async update<Item extends AnyObject>(
    object: ObjectName,
    schema: z.ZodType<Item>,
    decide: (fresh: Item) => MetadataChange | undefined,
    signal: AbortSignal,
  ): Promise<Item | undefined> {
    for (let conflicts = 0; ; conflicts++) {
      const fresh = await this.get(object, schema, signal);
      const change = fresh && decide(fresh);
      if (!change || this.isDryRun) return fresh;
      const patch = { metadata: { ...change, resourceVersion: fresh.metadata.resourceVersion } };
      const send = (path: string): Promise<Item> => this.client.patch(`${path}/${object.name}`, patch, schema, signal);
      const written = await this.#request(toApiKind(object.kind), object.namespace, signal, send).catch(
        orNothing((error) => hasStatus(error, 404, 409) && conflicts < MAX_CONFLICTS),
      );
      if (written) return written;
    }
  }

  #get<Item>(
    kind: ApiKind,
    { namespace, name }: Pick<ObjectName, 'namespace' | 'name'>,
    schema: z.ZodType<Item>,
    signal: AbortSignal,
  ): Promise<Item | undefined> {
    return this.#request(kind, namespace, signal, (path) =>
      this.client.get(`${path}/${checkName(name)}`, schema, signal),
    );
  }

  /** Calls `send` with the collection's path. It returns undefined if the API server does not serve the kind. */
  async #request<Value>(
    kind: ApiKind,
    namespace: string,
    signal: AbortSignal,
    send: (path: string) => Promise<Value>,
  ): Promise<Value | undefined> {
    const key = `${kind.group} ${kind.kind}`;
    const path = this.#paths.get(key) ?? (await discoverPaths(this.client, [kind], signal)).get(kind);
    if (path === undefined) return undefined;
    this.#paths.set(key, path);
    const scoped = namespace
      ? path.replace(/[^/]+$/, (plural) => `namespaces/${checkName(namespace)}/${plural}`)
      : path;
    return send(scoped).catch((error: unknown) => {
      // An upgrade may have removed this version of the API.
      if (hasStatus(error, 404)) this.#paths.delete(key);
      throw error;
    });
  }
}

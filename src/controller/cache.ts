import type { z } from 'zod';
import type { KubernetesClient } from '../kubernetes/client.ts';
import type { ApiKind } from '../kubernetes/discovery.ts';
import { Informer } from '../kubernetes/informer.ts';
import type { Log } from '../plugin/index.ts';
import { CLUSTER_KIND, NAMESPACE_KIND, toApiKind } from './api.ts';
import {
  type AnyObject,
  anyObject,
  type ClusterObject,
  clusterObject,
  findOwnerName,
  type InfraObject,
  infraObject,
  isClusterOf,
  type Subject,
} from './objects.ts';
import { PLATFORMS } from './platforms/index.ts';

export interface CacheOptions {
  client: KubernetesClient;
  log: Log;
  /** Is called when an infrastructure cluster, its Cluster or its namespace changes. */
  onChange?(infra: InfraObject, isDeleted: boolean): void;
  onError?(error: unknown): void;
}

/** Watches every Cluster, infrastructure cluster and namespace of the management cluster. */
export class ClusterCache {
  readonly synced: Promise<unknown>;
  readonly #clusters: Informer<ClusterObject>;
  readonly #namespaces: Informer<AnyObject>;
  readonly #infra: ReadonlyMap<string, Informer<InfraObject>>;

  constructor({ client, log, onChange = () => {}, onError }: CacheOptions, signal: AbortSignal) {
    const watch = <Watched extends AnyObject>(
      kind: ApiKind,
      schema: z.ZodType<Watched>,
      handle: (object: Watched, isDeleted: boolean) => void,
    ): Informer<Watched> => new Informer({ client, log, kind, schema, onChange: handle, onError }, signal);
    this.#infra = new Map(PLATFORMS.map(({ kind }) => [kind, watch(toApiKind(kind), infraObject, onChange)]));
    this.#clusters = watch(CLUSTER_KIND, clusterObject, ({ metadata, spec }) => {
      const { kind = '', name = '' } = spec.infrastructureRef ?? {};
      const infra = this.#infra.get(kind)?.get(name, metadata.namespace);
      if (infra) onChange(infra, false);
    });
    this.#namespaces = watch(NAMESPACE_KIND, anyObject, ({ metadata }) => {
      for (const infra of this.listInfra(metadata.name)) onChange(infra, false);
    });
    this.synced = Promise.all([this.#clusters, this.#namespaces, ...this.#infra.values()].map(({ synced }) => synced));
  }

  get servesClusters(): boolean {
    return this.#clusters.path !== undefined;
  }

  listInfra(namespace?: string): InfraObject[] {
    return [...this.#infra.values()].flatMap((informer) => informer.list(namespace));
  }

  getSubject(infra: InfraObject): Subject {
    const { namespace, name } = infra.metadata;
    const owner = findOwnerName(infra);
    const likely = this.#clusters.get(owner ?? name, namespace);
    const isIts = (cluster: ClusterObject | undefined): boolean => cluster !== undefined && isClusterOf(cluster, infra);
    const candidates = owner !== undefined || isIts(likely) ? [likely] : this.#clusters.list(namespace);
    return { infra, cluster: candidates.find(isIts), namespace: this.#namespaces.get(namespace) };
  }
}

// Plays the part of Cluster API's controllers on a real API server.
import { kubeconfigFor, SimulatedKubernetes } from '../../simulators/kubernetes/server.ts';
import { Front, listen } from '../../simulators/shared/server.ts';
import type { ApiServer } from '../lab/kubernetes/api-server.ts';
import type { Estate } from './clouds.ts';
import {
  clusterPair,
  listDefinitions,
  machine,
  type Manifest,
  manifest,
  providerFinalizer,
  secret,
} from './objects.ts';

const toList = (items: readonly object[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

export async function installDefinitions(api: ApiServer, definitions: object[] = listDefinitions()): Promise<void> {
  await api.kubectl(['create', '-f', '-'], toList(definitions));
  await api.kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
}

export class RealCluster {
  readonly estate: Estate;
  readonly cluster: Manifest;
  readonly infra: Manifest;
  readonly #machine: Manifest;
  readonly #path: string;
  readonly #api: ApiServer;
  #stopWorkload = async () => {};

  constructor(api: ApiServer, path: string, estate: Estate) {
    this.#api = api;
    this.#path = path;
    this.estate = estate;
    ({ cluster: this.cluster, infra: this.infra } = clusterPair(path, estate.kind, estate.spec));
    this.#machine = machine(`${path}-md-0`, this.cluster.metadata.name);
  }

  /** Without a kubeconfig, the cluster's own API server is a simulated one. */
  async create(kubeconfig?: string): Promise<this> {
    const workload = kubeconfig ? undefined : await listen(new Front(new SimulatedKubernetes(this.estate.workload)));
    this.#stopWorkload = async () => workload?.close();
    const value = kubeconfig ?? kubeconfigFor({ server: workload.url });
    const objects = [
      manifest('Namespace', this.cluster.metadata.namespace),
      secret(`${this.#path}-kubeconfig`, { value }),
      ...this.estate.login,
      this.cluster,
      this.infra,
      this.#machine,
    ];
    await this.#api.kubectl(['create', '--validate=strict', '-f', '-'], toList(objects));
    return this;
  }

  async read(object = this.infra): Promise<Manifest | undefined> {
    const text = await this.#api.kubectl(
      ['get', '--ignore-not-found', '-o', 'json', '-f', '-'],
      JSON.stringify(object),
    );
    const found = text ? JSON.parse(text) : undefined;
    return found?.items ? found.items[0] : found;
  }

  async listFinalizers(): Promise<string[]> {
    return (await this.read())?.metadata.finalizers ?? [];
  }

  describe(): Promise<string> {
    return this.#api.kubectl(['describe', '-f', '-'], JSON.stringify(this.infra));
  }

  /** Deletes the cluster in Cluster API's order, up to the point at which the infrastructure provider takes over. */
  async delete(): Promise<void> {
    await this.#remove(this.cluster, secret(`${this.#path}-kubeconfig`, {}));
    await this.stop();
    await this.estate.removeMachines();
    await this.#remove(this.#machine, this.infra);
  }

  /** Ends the infrastructure provider's part. On vSphere and Azure, that lets go of the login. */
  async finishProvider(): Promise<void> {
    if (this.estate.kind !== 'OpenStackCluster') await this.#remove(this.estate.login[0]);
    const finalizers = (await this.listFinalizers()).filter((one) => one !== providerFinalizer(this.estate.kind));
    const patch = JSON.stringify({ metadata: { finalizers } });
    await this.#api.kubectl(['patch', '--type=merge', '--patch', patch, '-f', '-'], JSON.stringify(this.infra));
  }

  async stop(): Promise<void> {
    await this.#stopWorkload();
    this.#stopWorkload = async () => {};
  }

  #remove(...objects: Manifest[]): Promise<string> {
    return this.#api.kubectl(['delete', '--wait=false', '-f', '-'], toList(objects));
  }
}

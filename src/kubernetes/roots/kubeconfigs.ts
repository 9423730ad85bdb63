import PQueue from 'p-queue';
import type { Subject } from '../../core/prune/roots.ts';
import type { ReadRoots } from '../../engine/guards/ports.ts';
import type { Runtime } from '../../targets/runtime.ts';
import type { KubernetesClient } from '../client.ts';
import { readRoots, type RootSource } from './read.ts';

const MAX_CONCURRENT_SERVERS = 8;
const BASE_SUBJECTS: readonly Subject[] = ['identity', 'machines', 'infrastructure', 'services'];

/** The API servers that one run reads. It logs in to each of them only once. */
export class Kubeconfigs {
  readonly #sources: readonly RootSource[];
  readonly #runtime: Runtime;
  readonly #clients = new Map<RootSource, Promise<KubernetesClient>>();

  constructor(sources: readonly RootSource[], runtime: Runtime) {
    this.#sources = sources;
    this.#runtime = runtime;
  }

  /** Rejects if a kubeconfig or its login is invalid. It sends no request to an API server. */
  async logIn(signal: AbortSignal): Promise<void> {
    for (const source of this.#sources) await this.#open(source, signal);
  }

  /** This is undefined if there are no kubeconfigs. */
  get readRoots(): ReadRoots | undefined {
    if (!this.#sources.length) return undefined;
    const redact = (text: string): string => this.#runtime.secrets.redact(text);
    return ({ data, clusters }, signal) => {
      const ids = clusters?.map((id) => id.toLowerCase());
      const sources = this.#sources.filter(
        ({ expected }) => !expected || (ids?.includes(expected.toLowerCase()) ?? true),
      );
      const subjects: readonly Subject[] = data ? [...BASE_SUBJECTS, 'data', 'copies'] : BASE_SUBJECTS;
      const read = (source: RootSource): ReturnType<typeof readRoots> =>
        readRoots({ ...source, open: () => this.#open(source, signal) }, subjects, redact, signal);
      return new PQueue({ concurrency: MAX_CONCURRENT_SERVERS }).addAll(sources.map((source) => () => read(source)));
    };
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#clients.values()].map(async (client) => (await client).close()));
  }

  #open(source: RootSource, signal: AbortSignal): Promise<KubernetesClient> {
    const client = this.#clients.get(source) ?? source.open(signal);
    this.#clients.set(source, client);
    return client;
  }
}

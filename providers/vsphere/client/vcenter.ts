import { Batcher, type Host, resourceKey, startLifetime, withLifetime } from 'cloudreap/plugin';
import { Endpoint, type Login } from './endpoint.ts';
import { type Disk, type Entity, readEntities } from './inventory.ts';
import { Policies } from './policies.ts';
import { Rest } from './rest.ts';
import { Soap } from './soap.ts';
import { type CategoryRules, type Tag, TagReader } from './tags.ts';
import { Tasks } from './tasks.ts';
import { readVolumes, type Volume } from './volumes.ts';
import type { Ref } from './xml.ts';

const LOGOUT_MS = 5000;

/** The clients of one vCenter. The `reread` methods batch the reads of concurrent steps. */
export class VCenter {
  readonly name: string;
  readonly soap: Soap;
  readonly rest: Rest;
  readonly tasks: Tasks;
  readonly tags: TagReader;
  readonly policies: Policies;
  /** The ids of the folders in which this session has started to delete something. */
  readonly workedIn = new Set<string>();
  /**
   * The disks that this session detaches and CNS does not list, by file. No listing shows them once they are detached.
   */
  readonly detached = new Map<string, Disk & { goes: boolean }>();
  readonly #life = startLifetime();
  readonly #entities = this.#createBatcher((refs: Ref[], signal) => readEntities(this.soap, refs, signal));
  readonly #tags = this.#createBatcher((refs: Ref[], signal) => this.tags.listTagsOnObjects(refs, signal));
  readonly #volumes = this.#createBatcher((ids: string[], signal) => readVolumes(this.soap, signal, [...new Set(ids)]));
  readonly #queues = new Map<string, Promise<unknown>>();

  constructor(login: Login, host: Host, categoryRules: CategoryRules) {
    const endpoint = new Endpoint(login, host);
    this.name = endpoint.name;
    this.soap = new Soap(endpoint);
    this.rest = new Rest(endpoint);
    this.tasks = new Tasks(this.soap, this.#life.signal);
    this.tags = new TagReader(this.rest, categoryRules);
    this.policies = new Policies(this.soap);
  }

  /** A resource key includes the vCenter's name, because ids are unique only within a vCenter. */
  key(kind: string, id: string): string {
    return resourceKey(kind, `${this.name}/${id}`);
  }

  scope(what: string): string {
    return `${what} of ${this.name}`;
  }

  /** Returns undefined only if the object does not exist, and throws if it cannot be read. */
  async reread(ref: Ref): Promise<Entity | undefined> {
    const { entities, faults } = await this.#entities.ask(ref);
    const fault = faults.get(ref.id);
    if (fault) throw fault;
    return entities.get(ref.id);
  }

  async rereadTags(ref: Ref): Promise<Tag[]> {
    return (await this.#tags.ask(ref)).get(ref.id) ?? [];
  }

  async rereadVolume(id: string): Promise<Volume | undefined> {
    return (await this.#volumes.ask(id)).find((volume) => volume.id === id);
  }

  /** Runs the work on one object one call at a time, because vCenter refuses a second task on a busy object. */
  runExclusively<Result>(id: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#queues.get(id) ?? Promise.resolve()).then(work, work);
    this.#queues.set(id, result);
    return result;
  }

  /**
   * Logs out, because an abandoned session occupies a slot for up to two hours. A failed logout does not fail the run.
   */
  async close(): Promise<void> {
    this.#life.end();
    await withLifetime(undefined, LOGOUT_MS, (signal) =>
      Promise.allSettled([this.soap.logOut(signal), this.rest.logOut(signal)]),
    );
  }

  #createBatcher<Item, Answer>(read: (items: Item[], signal: AbortSignal) => Promise<Answer>): Batcher<Item, Answer> {
    return new Batcher((items) => read(items, this.#life.signal), this.#life.signal);
  }
}

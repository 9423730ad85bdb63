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

/** One vCenter's clients. The `reread` methods join the reads of steps that run side by side. */
export class VCenter {
  readonly name: string;
  readonly soap: Soap;
  readonly rest: Rest;
  readonly tasks: Tasks;
  readonly tags: TagReader;
  readonly policies: Policies;
  /** The ids of the folders in which this session has set out to destroy something. */
  readonly workedIn = new Set<string>();
  /** By file, the disks that this session detaches and CNS does not list. No listing shows them afterwards. */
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

  /** Ids are unique only within a vCenter. */
  key(kind: string, id: string): string {
    return resourceKey(kind, `${this.name}/${id}`);
  }

  scope(what: string): string {
    return `${what} of ${this.name}`;
  }

  /** Undefined only if it does not exist. */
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

  /** Runs work on one object in turn, since vCenter refuses a second task on an object that is busy. */
  runExclusively<Result>(id: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#queues.get(id) ?? Promise.resolve()).then(work, work);
    this.#queues.set(id, result);
    return result;
  }

  /** An abandoned session holds a slot for up to two hours, but a failed logout must not fail the run. */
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

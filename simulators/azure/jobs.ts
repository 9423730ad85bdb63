import { json, type SimReply } from '../shared/server.ts';
import { listCascaded, type Fault, listBlockers, checkInUse, isExported, listManagedGroups, refuse } from './rules.ts';
import type { Store, Stored } from './store.ts';
import { isTracked } from './views.ts';

export interface Timing {
  /**
   * How long a deletion takes, by type in lower case without its namespace, such as `virtualmachines`. `*` covers all
   * other types. The default is 0.
   */
  deleteMs?: Readonly<Record<string, number>>;
  /** What `Retry-After` says while an operation runs. By default it is not sent. */
  retryAfterSeconds?: number;
  /** How long the generic listing goes on showing what has been deleted. */
  listingLagMs?: number;
}

/** These are rough. The figures for a machine and a group come from recordings, and the rest are guesses. */
export const REALISTIC_DELETE_MS: Timing['deleteMs'] = {
  virtualmachines: 46_000,
  virtualmachinescalesets: 60_000,
  resourcegroups: 48_000,
  privatednszones: 30_000,
  'privatednszones/virtualnetworklinks': 30_000,
  'galleries/images/versions': 60_000,
  '*': 10_000,
};

interface Job {
  stored: Stored;
  due: number;
  finish(): Fault | undefined;
  end?: { fault?: Fault };
}

/** Operations under way. There are no timers: whatever is due ends when the next request arrives. */
export class Jobs {
  readonly #store: Store;
  readonly #timing: Timing;
  readonly #jobs: Job[] = [];
  #running: Job[] = [];
  #staleEntries: { stored: Stored; until: number }[] = [];

  constructor(store: Store, timing: Timing) {
    this.#store = store;
    this.#timing = timing;
  }

  settle(): void {
    const now = Date.now();
    const overdue = this.#running.filter((job) => job.due <= now).sort((a, b) => a.due - b.due);
    if (!overdue.length) return;
    for (const job of overdue) if (this.#isStalled(job)) this.#emptyGroup(job.stored);
    const due = overdue.filter((job) => !this.#isStalled(job));
    const ending = new Set(due);
    this.#running = this.#running.filter((job) => !ending.has(job));
    for (const job of due) job.end = { fault: job.finish() };
  }

  /** Lists the resources that have been deleted, but that the generic listing still shows. */
  listStaleEntries(): Stored[] {
    this.#staleEntries = this.#staleEntries.filter(({ until }) => until > Date.now());
    return this.#staleEntries.map(({ stored }) => stored).filter(({ key }) => !this.#store.get(key));
  }

  /** Computes how long a deletion takes. A group takes its own time plus that of the longest dependency chain in it. */
  computeDuration(stored: Stored): number {
    const { deleteMs = {} } = this.#timing;
    const own = ({ noun }: Stored): number => deleteMs[noun] ?? deleteMs['*'] ?? 0;
    if (stored.noun !== 'resourcegroups') return own(stored);
    const contents = new Set(this.#store.listDescendants(stored.key).filter(isTracked));
    const ends = new Map<Stored, number>();
    const computeEnd = (one: Stored): number => {
      if (!contents.has(one)) return 0;
      if (!ends.has(one)) {
        // The placeholder ends the recursion if resources block each other in a cycle.
        ends.set(one, 0);
        const blockerEnds = listBlockers(this.#store, one).map((blocker) => computeEnd(findTracked(blocker)));
        ends.set(one, own(one) + Math.max(0, ...blockerEnds));
      }
      return ends.get(one) ?? 0;
    };
    const findTracked = (one: Stored): Stored => (isTracked(one) ? one : (this.#store.get(one.parent) ?? one));
    return own(stored) + [...contents].reduce((longest, one) => Math.max(longest, computeEnd(one)), 0);
  }

  startDelete(stored: Stored, origin: string): SimReply {
    const running = stored.state === 'Deleting' ? this.#running.find((job) => job.stored === stored) : undefined;
    stored.state = 'Deleting';
    const isGroup = stored.noun === 'resourcegroups';
    const job =
      running ??
      this.#start(stored, this.computeDuration(stored), () => {
        if (isGroup) return this.#deleteGroup(stored);
        this.erase(stored);
        return undefined;
      });
    const links = this.#createPollLinks(job, origin);
    if (isGroup) delete links['azure-asyncoperation'];
    return { status: stored.noun === 'networkinterfaces' ? 200 : 202, headers: links };
  }

  /** Starts an update, and returns the headers of the reply. */
  startUpdate(stored: Stored, origin: string, apply: () => void): Record<string, string> {
    stored.state = 'Updating';
    const job = this.#start(stored, this.computeDuration(stored), () => {
      stored.state = 'Succeeded';
      if (this.#store.get(stored.key)) apply();
      return undefined;
    });
    const { location: _location, ...headers } = this.#createPollLinks(job, origin);
    return headers;
  }

  /** Finds the resource that a poll link is about. */
  findSubject(path: string): Stored | undefined {
    return this.#jobs[Number(/\/operation(?:result)?s\/(\d+)$/.exec(path)?.[1])]?.stored;
  }

  poll(style: string, number: string): SimReply {
    const job = this.#jobs[Number(number)];
    if (!job) return refuse({ status: 404, code: 'NotFound', message: 'There is no such operation.' });
    const fault = job.end?.fault;
    if (style === 'operationresults') {
      if (fault) return refuse(fault);
      return job.end ? { status: 200 } : { status: 202, headers: this.#createRetryHeader() };
    }
    if (!job.end) return json(200, { status: 'InProgress' }, this.#createRetryHeader());
    return json(200, fault ? { status: 'Failed', error: fault } : { status: 'Succeeded' });
  }

  /** Removes a resource at once, with its children and everything that Azure deletes with it. */
  erase(stored: Stored): void {
    if (this.#store.get(stored.key) !== stored) return;
    const cascaded = [
      ...this.#store.listChildren(stored.key),
      ...listCascaded(this.#store, stored),
      ...listManagedGroups(this.#store, stored),
    ];
    this.#store.delete(stored);
    const { listingLagMs } = this.#timing;
    if (listingLagMs && isTracked(stored)) this.#staleEntries.push({ stored, until: Date.now() + listingLagMs });
    for (const other of cascaded) this.erase(other);
  }

  /** A group's deletion neither ends nor fails while a disk in it is exported. */
  #isStalled({ stored }: Job): boolean {
    return stored.noun === 'resourcegroups' && this.#store.listChildren(stored.key).some(isExported);
  }

  #start(stored: Stored, ms: number, finish: Job['finish']): Job {
    const job = { stored, due: Date.now() + ms, finish };
    this.#jobs.push(job);
    this.#running.push(job);
    return job;
  }

  #createRetryHeader(): Record<string, string> {
    const seconds = this.#timing.retryAfterSeconds;
    return seconds === undefined ? {} : { 'retry-after': String(seconds) };
  }

  #createPollLinks(job: Job, origin: string): Record<string, string> {
    const subscription = job.stored.id.split('/').slice(0, 3).join('/');
    const link = (style: string): string =>
      `${origin}${subscription}/${style}/${this.#jobs.lastIndexOf(job)}?api-version=2021-04-01&t=1&s=c2lnbmVk`;
    return {
      'azure-asyncoperation': link('operations'),
      location: link('operationresults'),
      ...this.#createRetryHeader(),
    };
  }

  /** Deletes everything in the group that can be deleted, and returns the rest. */
  #emptyGroup(group: Stored): Stored[] {
    const contents = (): Stored[] => this.#store.listDescendants(group.key).filter(isTracked);
    for (let free = contents(); free.length; ) {
      free = contents().filter((one) => !checkInUse(this.#store, one));
      for (const one of free) this.erase(one);
    }
    return contents();
  }

  #deleteGroup(group: Stored): Fault | undefined {
    const store = this.#store;
    const details = this.#emptyGroup(group).map((one) => ({
      target: one.id,
      message: JSON.stringify({ error: checkInUse(store, one) }),
    }));
    if (!details.length) {
      this.erase(group);
      return undefined;
    }
    group.state = 'Succeeded';
    return {
      status: 409,
      code: 'ResourceGroupDeletionBlocked',
      message: 'Deletion of the resource group failed.',
      details,
    };
  }
}

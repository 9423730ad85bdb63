import { formatDuration } from '../../core/duration.ts';
import { CloudError, type Kind, type Progress, type Resource, sleep } from '../../plugin/index.ts';
import { untilAborted } from '../signals.ts';

const DEFAULT_POLL_MS = 500;
const LONGEST_POLL_MS = 15_000;
/** A deletion is seen to be done within this share of the time that it took. */
const POLL_SHARE = 0.06;
const DEFAULT_SETTLE_MS = 600_000;
const MOST_FAILED_POLLS = 3;

type Ending = Exclude<Progress, 'pending'>;

interface Watch {
  resource: Resource;
  since: number;
  signal: AbortSignal;
  resolve(ending: Ending): void;
  reject(error: unknown): void;
}

/** Waits for all accepted deletions of one kind with one poll at a time, whichever cluster they belong to. */
export class Poller {
  readonly #kind: Kind;
  readonly #signal: AbortSignal;
  readonly #watches = new Set<Watch>();
  #running = false;

  constructor(kind: Kind, signal: AbortSignal) {
    this.#kind = kind;
    this.#signal = signal;
  }

  watch(resource: Resource, signal: AbortSignal): Promise<Ending> {
    const ending = new Promise<Ending>((resolve, reject) => {
      this.#watches.add({ resource, since: performance.now(), signal, resolve, reject });
    });
    if (!this.#running) void this.#run();
    return untilAborted(ending, signal);
  }

  async #run(): Promise<void> {
    this.#running = true;
    for (let failures = 0, lastPoll = performance.now(); this.#watches.size; ) {
      try {
        await this.#untilDue(lastPoll);
        lastPoll = performance.now();
        await this.#poll();
        failures = 0;
      } catch (error) {
        const mayPass = error instanceof CloudError && error.kind !== 'denied' && error.kind !== 'fatal';
        if (mayPass && ++failures < MOST_FAILED_POLLS) continue;
        for (const watch of this.#watches) watch.reject(error);
        this.#watches.clear();
      }
    }
    this.#running = false;
  }

  /** The youngest deletion sets the pace, even if it joins meanwhile, so that a slow one delays no other. */
  async #untilDue(lastPoll: number): Promise<void> {
    const shortest = this.#kind.pollMs ?? DEFAULT_POLL_MS;
    // A slow poll counts towards the interval, but the cloud always gets a rest.
    let left = Math.max(shortest / 2, lastPoll + shortest - performance.now());
    do {
      await sleep(Math.min(left, shortest), this.#signal);
      const age = lastPoll - ([...this.#watches].at(-1)?.since ?? lastPoll);
      left = lastPoll + Math.min(LONGEST_POLL_MS, age * POLL_SHARE) - performance.now();
    } while (left >= 1);
  }

  async #poll(): Promise<void> {
    for (const watch of this.#watches) if (watch.signal.aborted) this.#watches.delete(watch);
    const watches = [...this.#watches];
    if (!watches.length) return;
    if (!this.#kind.poll) throw new CloudError('fatal', `the provider cannot poll a ${this.#kind.name}`);
    const answers = await this.#kind.poll(
      watches.map(({ resource }) => resource),
      this.#signal,
    );
    for (const watch of watches) {
      const progress = answers.get(watch.resource.key) ?? 'pending';
      const waited = performance.now() - watch.since;
      if (progress === 'pending' && waited < (this.#kind.settleMs?.(watch.resource) ?? DEFAULT_SETTLE_MS)) continue;
      this.#watches.delete(watch);
      watch.resolve(
        progress === 'pending' ? { stuck: `still being deleted after ${formatDuration(waited)}` } : progress,
      );
    }
  }
}

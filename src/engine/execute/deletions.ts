import { formatKind, toPlural } from '../../core/words.ts';
import {
  CloudError,
  formatDuration,
  isWorthPollingAgain,
  type Kind,
  messageOf,
  type Operation,
  Poller,
  type Progress,
  type Resource,
} from '../../plugin/index.ts';

const DEFAULT_POLL_MS = 500;
const DEFAULT_SETTLE_MS = 600_000;
/**
 * Polling an asynchronous operation costs a request, so each has its own interval. That is this fraction of the
 * operation's age, unless the cloud names an interval.
 */
const OPERATION_POLL_FRACTION = 0.04;

export type Ending = Exclude<Awaited<ReturnType<Operation['poll']>>, 'pending'>;

interface Deletion {
  resource: Resource;
  operation?: Operation;
  since: number;
  dueAt: number;
  failedPolls: number;
}

/** Polls all accepted deletions of one kind until they end, whichever cluster they belong to. */
export class Deletions {
  readonly #kind: Kind;
  readonly #signal: AbortSignal;
  readonly #poller: Poller<Deletion, Ending>;

  constructor(kind: Kind, signal: AbortSignal) {
    this.#kind = kind;
    this.#signal = signal;
    const pace = { shortestMs: kind.pollMs ?? DEFAULT_POLL_MS, longestMs: 15_000, share: 0.06 };
    this.#poller = new Poller({ ...pace, look: (deletions) => this.#pollAll(deletions) }, signal);
  }

  watch(resource: Resource, signal: AbortSignal, operation?: Operation): Promise<Ending> {
    const since = performance.now();
    const dueAt = since + (operation?.retryAfterMs ?? 0);
    return this.#poller.watch({ resource, operation, since, dueAt, failedPolls: 0 }, signal);
  }

  async #pollAll(deletions: Deletion[]): Promise<(Ending | undefined)[]> {
    const kind = this.#kind;
    if (!kind.poll && deletions.some(({ operation }) => !operation))
      throw new CloudError('fatal', `the provider cannot check on the deletion of ${toPlural(formatKind(kind.name))}`);
    const due = new Set(deletions.filter(({ dueAt }) => dueAt <= performance.now()));
    const resources = [...due].map(({ resource }) => resource);
    const answers = due.size ? await kind.poll?.(resources, this.#signal) : undefined;
    return Promise.all(
      deletions.map(async (deletion) =>
        due.has(deletion) ? this.#judge(deletion, answers?.get(deletion.resource.key)) : undefined,
      ),
    );
  }

  async #judge(deletion: Deletion, answer: Progress | undefined): Promise<Ending | undefined> {
    const { resource, operation, since } = deletion;
    const progress = answer ?? (await this.#pollOperation(deletion));
    if (progress !== 'pending') return progress;
    const waited = performance.now() - since;
    if (operation) {
      const intervalMs = operation.retryAfterMs || Math.max(DEFAULT_POLL_MS, waited * OPERATION_POLL_FRACTION);
      deletion.dueAt = since + waited + intervalMs;
    }
    const isOverdue = waited >= (this.#kind.settleMs?.(resource) ?? DEFAULT_SETTLE_MS);
    return isOverdue ? { stuck: `it was still being deleted after ${formatDuration(waited)}` } : undefined;
  }

  async #pollOperation(deletion: Deletion): Promise<Ending | 'pending'> {
    try {
      return (await deletion.operation?.poll(this.#signal)) ?? 'pending';
    } catch (error) {
      deletion.failedPolls++;
      if (isWorthPollingAgain(error, deletion.failedPolls)) return 'pending';
      return { stuck: `could not check whether its deletion finished: ${messageOf(error)}` };
    }
  }
}

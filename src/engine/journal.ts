// Turns the events of a run into the lines of the journal, from which `history` is built.
import { randomUUID } from 'node:crypto';
import { splitReport } from '../core/reports/combine.ts';
import type { TargetReport } from '../core/reports/fields.ts';
import type { Entry, Report } from '../core/reports/model.ts';
import { untilAborted, UsageError } from '../plugin/index.ts';
import { isDeleteEvent, type RunEvent } from './execute/events.ts';
import { Target } from './target.ts';

/**
 * Identifies who runs the command, and on what. Every line of a run repeats it, because the journal may be rotated
 * between two lines.
 */
export interface Origin {
  target: TargetReport;
  /** This is empty for a prune that names no cluster, and for the resources of a purge that belong to none. */
  cluster: string;
  command: string;
  rule?: string;
  user?: string;
  tags?: string[];
}

export interface JournalEntry extends Origin {
  event:
    | 'marked'
    | `${'teardown' | 'prune' | 'purge'}-${'started' | 'ended'}`
    | 'deleting'
    | 'deleted'
    | 'detached'
    | 'not-deleted'
    | 'protection-requested'
    | 'protection-result';
  [detail: string]: unknown;
}

/** Where a caller wants its run recorded. */
export interface Journal {
  /** The fields that every line repeats. By default, `cluster` is the one that each group's report names. */
  origin: Pick<Origin, 'command' | 'rule'> & Partial<Pick<Origin, 'cluster'>>;
  /** The fields that appear only in the line that starts a group. */
  details?: Record<string, unknown>;
  /** If it throws, the run stops before its next delete. */
  write(entry: JournalEntry): void;
  /** Resolves once every line has left this process. Each delete waits for it, and is not sent if it rejects. */
  flush?(): Promise<void>;
}

export interface JournalEvents<Request> {
  start: JournalEntry['event'];
  end: JournalEntry['event'];
  /** If this is set, the request itself is recorded before the scan, even if it is then refused or changes nothing. */
  describeRequest?(request: Request): Pick<Origin, 'cluster'> & Record<string, unknown>;
}

/**
 * The state of one group's lines. The random `run` id pairs each delete with its outcome, even if two runs delete the
 * same resource.
 */
interface GroupLines {
  origin: Origin & { run: string };
  /** The keys whose removal has been written since their last delete was sent. */
  recorded: Set<string>;
  /** The keys in the first plan. */
  planned: ReadonlySet<string>;
}

/** Writes a run's lines: each group's start, each delete before it is sent, how that ended, and the group's end. */
export class RunJournal<Request = never> {
  readonly #target: Target;
  readonly #events: JournalEvents<Request> | undefined;
  readonly #journal: Journal | undefined;
  /** The groups that have started, by cluster id. */
  readonly #groups = new Map<string, GroupLines>();
  readonly #failure = new AbortController();

  /** Without `events` or `journal`, nothing is written. */
  constructor(target: Target, events: JournalEvents<Request> | undefined, journal: Journal | undefined) {
    this.#target = target;
    this.#events = events;
    this.#journal = events && journal;
  }

  /** Returns a signal that aborts with `signal`, and also when a line cannot be written. */
  guard(signal: AbortSignal | undefined): AbortSignal {
    return AbortSignal.any([this.#failure.signal, ...(signal ? [signal] : [])]);
  }

  /**
   * Calls `run`. If the operation has `describeRequest`, this first records the request, and later its refusal if any.
   */
  async recordRequest<Result>(request: Request, run: () => Promise<Result>): Promise<Result> {
    const described = this.#events?.describeRequest?.(request);
    const group = described && this.#startGroup(described.cluster, described, {});
    try {
      return await run();
    } catch (error) {
      // Only a usage error is sure to come before any change. After another, the request stays unconfirmed.
      if (group && error instanceof UsageError) this.#write(this.#events?.end, group, { outcome: 'refused' });
      throw error;
    }
  }

  /**
   * Writes the start of each group that has planned resources. It throws if a line could not be written, because
   * nothing has been changed yet.
   */
  recordStart(preview: Report): void {
    for (const { cluster = '', resources } of splitReport(preview)) {
      const planned = resources.flatMap(({ key, state }) => (state === 'planned' ? key : []));
      if (planned.length && !this.#groups.has(cluster)) this.#startGroup(cluster, {}, { planned });
    }
    this.#failure.signal.throwIfAborted();
  }

  recordEvent(cluster: string, event: RunEvent): void {
    if (event.type !== 'removed' && !isDeleteEvent(event)) return;
    // A later scan can free a resource of a group that began with nothing to do.
    const group = this.#groups.get(cluster) ?? this.#startGroup(cluster, {}, { planned: [] });
    if (event.type === 'deleting') group.recorded.delete(event.resource.key);
    if (isDeleteEvent(event)) this.#writeResource(event.type, group, event.resource);
    else this.#recordRemoval(group, event.resource);
  }

  recordEnd(result: Report, wasStopped: boolean): void {
    // Nobody knows whether a stopped request took effect. It gets no end line, so `history` shows it as unconfirmed.
    if (wasStopped && this.#events?.describeRequest) return;
    for (const { cluster = '', resources, outcome } of splitReport(result)) {
      const group = this.#groups.get(cluster);
      if (!group) continue;
      // Some resources are deleted along with another, and only the verifying scan shows that they are gone.
      for (const resource of resources) this.#recordRemoval(group, resource);
      this.#write(this.#events?.end, group, { outcome });
    }
  }

  async flush(signal: AbortSignal): Promise<void> {
    const flushed = this.#journal?.flush?.().catch((error: unknown) => this.#failure.abort(error));
    if (flushed) await untilAborted(flushed, signal);
  }

  /** Every line of the group repeats `facts`, and only the first has `details`. */
  #startGroup(cluster: string, facts: object, details: { planned?: string[] }): GroupLines {
    const { description: target, userMarks } = this.#target;
    const origin = { target, cluster, command: '', tags: userMarks.tags?.slice(), ...this.#journal?.origin, ...facts };
    const group = {
      origin: { ...origin, run: randomUUID() },
      recorded: new Set<string>(),
      planned: new Set(details.planned),
    };
    this.#groups.set(cluster, group);
    this.#write(this.#events?.start, group, { ...this.#journal?.details, ...details });
    return group;
  }

  #recordRemoval(group: GroupLines, resource: Entry): void {
    const { key, state } = resource;
    if (group.recorded.has(key) || (state !== 'deleted' && state !== 'detached')) return;
    group.recorded.add(key);
    this.#writeResource(state, group, resource);
  }

  #writeResource(event: JournalEntry['event'], group: GroupLines, resource: Entry): void {
    const { key, kind, id, name, verdict, evidence, holdsData, cluster = group.origin.cluster } = resource;
    const facts = event === 'not-deleted' ? {} : { verdict, evidence, holdsData };
    const withHost = group.planned.has(resource.host ?? '') || undefined;
    this.#write(event, group, { cluster, key, kind, id, name, ...facts, withHost });
  }

  #write(event: JournalEntry['event'] | undefined, { origin }: GroupLines, details: object): void {
    try {
      if (event) this.#journal?.write({ event, ...origin, ...details });
    } catch (error) {
      this.#failure.abort(error);
    }
  }
}

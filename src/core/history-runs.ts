// Groups the journal's lines by run, so that teardowns which ran in parallel are listed one after the other.
import { MAX_WAIT_MS } from './history-queue.ts';
import { type HistoryQuery, isRemoval, type JournalLine, LineInterpreter, type Removal } from './history.ts';

/** These limit memory use. Beyond them, runs are listed out of order, or without waiting for their end. */
export const MAX_BUFFERED_RUNS = 1000;
export const MAX_BUFFERED_REMOVALS = 20_000;

/** One teardown of one cluster, one prune, or one `keep`, `unkeep` or `extend`. */
export interface HistoryRun
  extends Pick<JournalLine, 'time' | 'target' | 'user' | 'rule' | 'reason' | 'tags' | 'until' | 'mode' | 'outcome'> {
  command: string;
  /** A prune can cover several clusters. A resource that no cluster owns adds the empty string. */
  clusters: Set<string>;
  isProtection: boolean;
  hasEnded: boolean;
  counts: Record<Removal['state'], number>;
  /** The kinds of the deleted resources. */
  kinds: Set<string>;
  /** This is empty unless the resources are to be listed. */
  removals: Removal[];
}

interface Collected {
  id: string;
  run: HistoryRun;
  /** The deletes whose outcome has not been read yet, by resource key. */
  pending: Map<string | undefined, Removal>;
  matchesQuery: boolean;
  /** In milliseconds since 1970. */
  lastLineAt: number;
}

export class RunHistory {
  readonly #lines: LineInterpreter;
  readonly #listsResources: boolean;
  /** The runs that have not been returned yet, in the order in which they began. */
  readonly #queue = new Set<Collected>();
  readonly #open = new Map<string, Collected>();
  #bufferedRemovals = 0;

  constructor(query: HistoryQuery, listsResources: boolean) {
    this.#lines = new LineInterpreter(query);
    this.#listsResources = listsResources;
  }

  /** Call this with every line, oldest first. It yields the matching runs that are complete, oldest first. */
  *read(line: JournalLine): Iterable<HistoryRun> {
    const now = Date.parse(line.time);
    this.#collect(line, now);
    for (const collected of this.#queue) {
      if (this.#isOpen(collected) && now - collected.lastLineAt < MAX_WAIT_MS) break;
      yield* this.#release(collected);
    }
    if (this.#getLoad() > 1) yield* this.#makeRoom();
  }

  /** Yields the remaining runs. Call it after the last line. */
  *finish(): Iterable<HistoryRun> {
    for (const collected of this.#queue) yield* this.#release(collected);
  }

  listUnfinishedNotes(): string[] {
    return this.#lines.listUnfinishedNotes();
  }

  #collect(line: JournalLine, now: number): void {
    const { event, key } = line;
    const { run: id, entry, beginsRequest, endsRequest } = this.#lines.interpret(line);
    const startsRun = event.endsWith('-started') || event === 'protection-requested';
    const endsRun = event.endsWith('-ended') || event === 'protection-result';
    const known = startsRun ? undefined : this.#findOpen(id, line);
    if (!known && !startsRun && !entry) return;
    const collected = known ?? this.#start(id, line);
    const { run, pending } = collected;
    collected.lastLineAt = now;
    collected.matchesQuery ||= entry !== undefined || (startsRun && this.#lines.matchesWholeRun(line));
    if (endsRequest && pending.delete(key)) this.#bufferedRemovals--;
    if (entry && isRemoval(entry)) {
      run.rule ??= entry.rule;
      if (!beginsRequest) {
        this.#addRemoval(run, entry, line.withHost);
      } else if (!pending.has(key)) {
        pending.set(key, entry);
        this.#bufferedRemovals++;
      }
    }
    if (!endsRun) return;
    run.hasEnded = true;
    run.outcome = line.outcome;
    this.#open.delete(collected.id);
  }

  /** Earlier releases wrote no run id, and began a prune of several clusters without naming any. */
  #findOpen(id: string, line: JournalLine): Collected | undefined {
    return this.#open.get(id) ?? this.#open.get(LineInterpreter.identifyRun({ ...line, cluster: '' }));
  }

  #start(id: string, line: JournalLine): Collected {
    const { time, event, target, cluster, command = 'sweep', user, rule, reason, tags, until, mode } = line;
    const run: HistoryRun = {
      time,
      target,
      command,
      user,
      rule,
      reason,
      tags,
      until,
      mode,
      clusters: new Set(cluster ? [cluster] : []),
      isProtection: event.startsWith('protection-'),
      hasEnded: false,
      counts: { deleted: 0, detached: 0, unconfirmed: 0 },
      kinds: new Set(),
      removals: [],
    };
    const collected = { id, run, pending: new Map(), matchesQuery: false, lastLineAt: 0 };
    this.#queue.add(collected);
    this.#open.set(id, collected);
    return collected;
  }

  #addRemoval(run: HistoryRun, removal: Removal, withHost = false): void {
    // A plan and a result do not count an attachment whose resource is deleted too, so neither does this.
    if (!withHost) run.counts[removal.state]++;
    run.clusters.add(removal.cluster);
    if (removal.state === 'deleted') run.kinds.add(removal.kind);
    if (!this.#listsResources) return;
    run.removals.push(removal);
    this.#bufferedRemovals++;
  }

  #isOpen(collected: Collected): boolean {
    return this.#open.get(collected.id) === collected;
  }

  /** Returns how full the buffer is, where 1 is the limit. */
  #getLoad(): number {
    return Math.max(this.#queue.size / MAX_BUFFERED_RUNS, this.#bufferedRemovals / MAX_BUFFERED_REMOVALS);
  }

  /**
   * Releases the runs that have ended, and then those that have been silent for longest, which were probably killed. It
   * frees a quarter of the buffer, so that the next lines do not each have to search it again.
   */
  *#makeRoom(): Iterable<HistoryRun> {
    for (const collected of this.#queue) {
      if (!this.#isOpen(collected)) yield* this.#release(collected);
    }
    for (const collected of [...this.#queue].sort((a, b) => a.lastLineAt - b.lastLineAt)) {
      if (this.#getLoad() <= 0.75) return;
      yield* this.#release(collected);
    }
  }

  *#release(collected: Collected): Iterable<HistoryRun> {
    const { id, run, pending } = collected;
    for (const removal of pending.values()) this.#addRemoval(run, removal);
    this.#bufferedRemovals -= pending.size + run.removals.length;
    if (this.#isOpen(collected)) this.#open.delete(id);
    this.#queue.delete(collected);
    if (collected.matchesQuery) yield run;
  }
}

// Turns the journal's lines into removals and changes of protection, one at a time.
import { HistoryQueue } from './history-queue.ts';
import type { TargetReport } from './reports/fields.ts';

/**
 * The fields of a line that matter here. 0.1.0 wrote no `command`, and the `rule` only when a teardown started.
 * Neither it nor 0.2.0 wrote a `run`.
 */
export interface JournalLine {
  time: string;
  event: string;
  target: TargetReport;
  cluster: string;
  command?: string;
  run?: string;
  rule?: string;
  reason?: string;
  user?: string;
  tags?: string[];
  key?: string;
  kind?: string;
  id?: string;
  name?: string;
  verdict?: string;
  evidence?: string[];
  until?: string;
  outcome?: string;
}

interface EntryFacts extends Pick<JournalLine, 'time' | 'target' | 'cluster' | 'user'> {
  command: string;
}

export interface Removal
  extends EntryFacts,
    Required<Pick<JournalLine, 'key' | 'kind' | 'id' | 'name' | 'verdict' | 'evidence'>> {
  /** `unconfirmed`: the delete was sent, and its end was not seen. */
  state: 'deleted' | 'detached' | 'unconfirmed';
  /** For a sweep: why the cluster was due, or `orphan`. */
  rule?: string;
  reason?: string;
  tags?: string[];
}

/** One run of `keep`, `unkeep` or `extend`. */
export interface ProtectionChange extends EntryFacts {
  /** What `extend` was asked for. */
  until?: string;
  /** The command's own outcome, `refused` for bad usage, or `unconfirmed` if it was stopped. */
  outcome: string;
}

export type HistoryEntry = Removal | ProtectionChange;

export function isRemoval(entry: HistoryEntry): entry is Removal {
  return 'state' in entry;
}

export interface HistoryQuery {
  /** In milliseconds since 1970. */
  since?: number;
  cluster?: string;
  /** An id, key or name. */
  resource?: string;
}

/** What is known only once every line has been read. */
export interface HistoryEnding {
  /** `found` and `nothing-found` speak of removals only. */
  outcome: 'found' | 'nothing-found' | 'incomplete';
  exitCode: 0 | 1;
  journals: string[];
  notes: string[];
}

/** A run that is killed never ends, so this bounds the memory. */
const MAX_OPEN_RUNS = 1000;
const MAX_NAMED_RUNS = 5;

export class History {
  readonly #query: HistoryQuery;
  readonly #openRuns = new Map<string, JournalLine>();
  readonly #queue = new HistoryQueue<HistoryEntry>();

  constructor(query: HistoryQuery) {
    this.#query = { ...query, resource: query.resource?.toLowerCase() };
  }

  /** Takes every line, oldest first, and gives the entries that are asked for as soon as their end is known. */
  read(line: JournalLine): Iterable<HistoryEntry> {
    const { time, event, target, cluster, command = 'sweep', run = `${command} ${target.id} ${cluster}`, key } = line;
    if (/-(started|ended)$/.test(event)) this.#openRuns.delete(run);
    if (event.endsWith('-started')) this.#openRuns.set(run, line);
    if (this.#openRuns.size > MAX_OPEN_RUNS) this.#openRuns.delete(this.#openRuns.keys().next().value as string);

    // Only the run that sent a delete can say how it ended. A rerun that finds nothing says nothing about it.
    const request = `${run} ${key}`;
    const begins = event === 'deleting' || event === 'protection-requested';
    const ends = ['deleted', 'detached', 'not-deleted', 'protection-result'].includes(event);
    if (ends) this.#queue.withdraw(request);
    const entry = this.#covers(line) ? this.#toEntry(line, this.#openRuns.get(run)) : undefined;
    if (entry && begins) this.#queue.addOpen(request, entry);
    else if (entry) this.#queue.add(entry);
    return this.#queue.release(Date.parse(time));
  }

  /** Gives the remaining entries after the last line. */
  finish(): Iterable<HistoryEntry> {
    return this.#queue.release(Number.POSITIVE_INFINITY);
  }

  /** A power loss can take the last lines of a run. Earlier releases also wrote nothing until a delete had ended. */
  listUnfinishedNotes(): string[] {
    return [...this.#openRuns.values()]
      .filter((start) => this.#covers(start))
      .slice(-MAX_NAMED_RUNS)
      .map(({ command = 'sweep', cluster, time }) => {
        const run = `the ${command}${cluster && ` of ${cluster}`} that began at ${time}`;
        return `${run} has not ended, or was killed; more may have gone than is listed`;
      });
  }

  /** Gives undefined for a line that lists nothing, or that is about another resource than the one asked for. */
  #toEntry(line: JournalLine, start: JournalLine | undefined): HistoryEntry | undefined {
    const { time, event, target, cluster, command = 'sweep', user, tags, until, outcome = 'unconfirmed' } = line;
    if (event === 'protection-requested' || event === 'protection-result')
      return this.#isNamed([cluster]) ? { time, target, cluster, command, user, until, outcome } : undefined;

    const { key = '', kind = '', id = '', name = '', verdict = '', evidence = [] } = line;
    const isAboutDelete = event === 'deleting' || event === 'deleted' || event === 'detached';
    if (!isAboutDelete || !this.#isNamed([key, id, name])) return undefined;
    const state = event === 'deleting' ? 'unconfirmed' : event;
    const rule =
      line.rule ?? start?.rule ?? (command === 'sweep' && start?.event === 'prune-started' ? 'orphan' : undefined);
    const origin = { command, rule, reason: start?.reason, user, tags };
    return { time, state, target, cluster, key, kind, id, name, ...origin, verdict, evidence };
  }

  #isNamed(words: readonly string[]): boolean {
    const { resource } = this.#query;
    return resource === undefined || words.some((word) => word.toLowerCase() === resource);
  }

  #covers({ time, cluster }: JournalLine): boolean {
    const { since, cluster: wanted = cluster } = this.#query;
    return cluster === wanted && (since === undefined || Date.parse(time) >= since);
  }
}

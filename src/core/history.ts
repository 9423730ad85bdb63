// Turns the journal's lines into removals and changes of protection, one at a time.
import { HistoryQueue } from './history-queue.ts';
import type { TargetReport } from './reports/fields.ts';

/**
 * The fields of a journal line that the history uses. Version 0.1.0 wrote no `command`, and wrote `rule` only at the
 * start of a teardown. Neither 0.1.0 nor 0.2.0 wrote `run`.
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
  /** Set for an attachment whose resource is deleted in the same run. */
  withHost?: boolean;
  until?: string;
  /** `shorten` or `cancel`, for an `extend` that was allowed to replace a longer extension. */
  mode?: string;
  outcome?: string;
}

interface EntryFacts extends Pick<JournalLine, 'time' | 'target' | 'cluster' | 'user'> {
  command: string;
}

export interface Removal
  extends EntryFacts,
    Required<Pick<JournalLine, 'key' | 'kind' | 'id' | 'name' | 'verdict' | 'evidence'>> {
  /** `unconfirmed` means that the delete request was sent, but its outcome was not recorded. */
  state: 'deleted' | 'detached' | 'unconfirmed';
  /** For a sweep: why the cluster was due, or `orphan`. */
  rule?: string;
  reason?: string;
  tags?: string[];
}

/** One run of `keep`, `unkeep` or `extend`. */
export interface ProtectionChange extends EntryFacts {
  /** The time until which `extend` was asked to postpone sweeps. */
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

/** The part of the result that is known only after every line has been read. */
export interface HistoryEnding {
  /** `found` and `nothing-found` refer to removals only, not to changes of protection. */
  outcome: 'found' | 'nothing-found' | 'incomplete';
  exitCode: 0 | 1;
  journals: string[];
  notes: string[];
}

/** Limits memory use, because a killed run never records its end. */
const MAX_OPEN_RUNS = 1000;
const MAX_NAMED_RUNS = 5;

export class History {
  readonly #lines: LineInterpreter;
  readonly #queue = new HistoryQueue<HistoryEntry>();

  constructor(query: HistoryQuery) {
    this.#lines = new LineInterpreter(query);
  }

  /** Call this with every line, oldest first. It returns the matching entries as soon as their outcome is known. */
  read(line: JournalLine): Iterable<HistoryEntry> {
    const { run, entry, beginsRequest, endsRequest } = this.#lines.interpret(line);
    // Only the run that sent a delete can say how it ended. A rerun that finds nothing says nothing about it.
    const request = `${run} ${line.key}`;
    if (endsRequest) this.#queue.withdraw(request);
    if (entry && beginsRequest) this.#queue.addOpen(request, entry);
    else if (entry) this.#queue.add(entry);
    return this.#queue.release(Date.parse(line.time));
  }

  /** Returns the remaining entries. Call it after the last line. */
  finish(): Iterable<HistoryEntry> {
    return this.#queue.release(Number.POSITIVE_INFINITY);
  }

  listUnfinishedNotes(): string[] {
    return this.#lines.listUnfinishedNotes();
  }
}

export interface InterpretedLine {
  run: string;
  /** This is absent if the line records no removal or change of protection, or does not match the query. */
  entry?: HistoryEntry;
  /** A request is one delete, or one change of protection. */
  beginsRequest: boolean;
  endsRequest: boolean;
}

/** Works out what each line of the journal means, given the line that started its run. */
export class LineInterpreter {
  readonly #query: HistoryQuery;
  readonly #openRuns = new Map<string, JournalLine>();

  constructor(query: HistoryQuery) {
    this.#query = { ...query, resource: query.resource?.toLowerCase() };
  }

  static identifyRun({ run, command = 'sweep', target, cluster }: JournalLine): string {
    return run ?? `${command} ${target.id} ${cluster}`;
  }

  /** Call this with every line, oldest first. */
  interpret(line: JournalLine): InterpretedLine {
    const { event } = line;
    const run = LineInterpreter.identifyRun(line);
    if (/-(started|ended)$/.test(event)) this.#openRuns.delete(run);
    if (event.endsWith('-started')) this.#openRuns.set(run, line);
    if (this.#openRuns.size > MAX_OPEN_RUNS) this.#openRuns.delete(this.#openRuns.keys().next().value as string);
    return {
      run,
      entry: this.#covers(line) ? this.#toEntry(line, this.#openRuns.get(run)) : undefined,
      beginsRequest: event === 'deleting' || event === 'protection-requested',
      endsRequest: ['deleted', 'detached', 'not-deleted', 'protection-result'].includes(event),
    };
  }

  /** Whether the query asks for the run that this line starts, even if that run deleted nothing. */
  matchesWholeRun(start: JournalLine): boolean {
    return this.#query.resource === undefined && this.#covers(start);
  }

  /**
   * Returns a note for each of the latest runs that never ended. Their history may be incomplete: a power loss can lose
   * the last lines of a run, and earlier releases recorded a delete only after it had finished.
   */
  listUnfinishedNotes(): string[] {
    return [...this.#openRuns.values()]
      .filter((start) => this.#covers(start))
      .slice(-MAX_NAMED_RUNS)
      .map(({ command = 'sweep', cluster, time }) => {
        const run = `the ${command}${cluster && ` of ${cluster}`} that began at ${time}`;
        return `${run} is still running or was killed, so it may have deleted more than is listed`;
      });
  }

  /** Returns undefined if the line records no removal or change of protection, or is about another resource. */
  #toEntry(line: JournalLine, start: JournalLine | undefined): HistoryEntry | undefined {
    const { time, event, target, cluster, command = 'sweep', user, tags, until, outcome = 'unconfirmed' } = line;
    if (event === 'protection-requested' || event === 'protection-result')
      return this.#isNamed([cluster]) ? { time, target, cluster, command, user, until, outcome } : undefined;

    const { key = '', kind = '', id = '', name = '', verdict = '', evidence = [] } = line;
    const isAboutDelete = event === 'deleting' || event === 'deleted' || event === 'detached';
    if (!isAboutDelete || !this.#isNamed([key, id, name])) return undefined;
    const state = event === 'deleting' ? 'unconfirmed' : event;
    const isSweepPrune = command === 'sweep' && start?.event === 'prune-started';
    const rule = line.rule ?? start?.rule ?? (isSweepPrune ? 'orphan' : undefined);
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

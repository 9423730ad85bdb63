// Turns the journal's lines into removals, one at a time.
import type { TargetReport } from './plan/result.ts';

/** The fields of a line that matter here. 0.1.0 wrote no `command`, and the `rule` only when a teardown started. */
export interface JournalLine {
  time: string;
  event: string;
  target: TargetReport;
  cluster: string;
  command?: string;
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
}

export interface Removal extends Required<Omit<JournalLine, 'event' | 'rule' | 'reason' | 'user' | 'tags'>> {
  state: 'deleted' | 'detached';
  /** For a sweep: why the cluster was due, or `orphan`. */
  rule?: string;
  reason?: string;
  user?: string;
  tags?: string[];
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
  outcome: 'found' | 'nothing-found' | 'incomplete';
  exitCode: 0 | 1;
  journals: string[];
  notes: string[];
}

/** A run that is killed never ends, so this bounds the memory. */
const MOST_OPEN_RUNS = 1000;
const MOST_NAMED_RUNS = 5;

export class History {
  found = 0;
  readonly #query: HistoryQuery;
  readonly #open = new Map<string, JournalLine>();

  constructor(query: HistoryQuery) {
    this.#query = query;
  }

  /** Takes every line, oldest first, and gives the removal that it tells of, if that is asked for. */
  read(line: JournalLine): Removal | undefined {
    const { time, event, target, cluster, command = 'sweep', user, tags } = line;
    const run = `${command} ${target.id} ${cluster}`;
    if (/-(started|ended)$/.test(event)) this.#open.delete(run);
    if (event.endsWith('-started')) this.#open.set(run, line);
    if (this.#open.size > MOST_OPEN_RUNS) this.#open.delete(this.#open.keys().next().value as string);
    if ((event !== 'deleted' && event !== 'detached') || !this.#covers(line)) return undefined;

    const { key = '', kind = '', id = '', name = '', verdict = '', evidence = [] } = line;
    const wanted = this.#query.resource?.toLowerCase();
    if (wanted !== undefined && ![key, id, name].some((word) => word.toLowerCase() === wanted)) return undefined;
    this.found++;
    const start = this.#open.get(run);
    const rule =
      line.rule ?? start?.rule ?? (command === 'sweep' && start?.event === 'prune-started' ? 'orphan' : undefined);
    const origin = { command, rule, reason: start?.reason, user, tags };
    return { time, state: event, target, cluster, key, kind, id, name, ...origin, verdict, evidence };
  }

  /** A kill loses the lines of what was being removed just then. */
  unfinishedNotes(): string[] {
    return [...this.#open.values()]
      .filter((start) => this.#covers(start))
      .slice(-MOST_NAMED_RUNS)
      .map(({ command = 'sweep', cluster, time }) => {
        const run = `the ${command}${cluster && ` of ${cluster}`} that began at ${time}`;
        return `${run} has not ended, or was killed; more may have gone than is listed`;
      });
  }

  #covers({ time, cluster }: JournalLine): boolean {
    const { since, cluster: wanted = cluster } = this.#query;
    return cluster === wanted && (since === undefined || Date.parse(time) >= since);
  }
}

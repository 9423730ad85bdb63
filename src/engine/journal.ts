import type { ResourceReport, TargetReport } from '../core/plan/result.ts';

/** Who or what removes things. Every line of a run repeats it, since a journal may be rotated between two. */
export interface Origin {
  target: TargetReport;
  /** Empty for a prune that names none. */
  cluster: string;
  command: string;
  rule?: string;
  user?: string;
  tags?: string[];
}

export interface JournalEntry extends Origin {
  event: 'marked' | 'teardown-started' | 'deleted' | 'detached' | 'teardown-ended' | 'prune-started' | 'prune-ended';
  [detail: string]: unknown;
}

/** The lines of one teardown or prune after its first: each removal once, and its end. */
export class RunJournal {
  readonly #what: 'teardown' | 'prune';
  readonly #origin: Origin;
  readonly #write: (entry: JournalEntry) => void;
  readonly #recorded = new Set<string>();

  constructor(what: 'teardown' | 'prune', origin: Origin, write: (entry: JournalEntry) => void) {
    this.#what = what;
    this.#origin = origin;
    this.#write = write;
  }

  removed({ key, kind, id, name, verdict, evidence, state, cluster = this.#origin.cluster }: ResourceReport): void {
    if (this.#recorded.has(key) || (state !== 'deleted' && state !== 'detached')) return;
    this.#recorded.add(key);
    this.#write({ event: state, ...this.#origin, cluster, key, kind, id, name, verdict, evidence });
  }

  ended({ resources, outcome }: { resources: ResourceReport[]; outcome: string }): void {
    // Some go with another resource, and show as gone only in the verifying scan.
    for (const resource of resources) this.removed(resource);
    this.#write({ event: `${this.#what}-ended`, ...this.#origin, outcome });
  }
}

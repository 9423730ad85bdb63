import { randomUUID } from 'node:crypto';
import type { ResourceReport, TargetReport } from '../core/report/describe.ts';
import { isDeleteEvent } from './execute/open-deletes.ts';
import type { RunEvent } from './execute/rounds.ts';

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
  event:
    | 'marked'
    | `${'teardown' | 'prune'}-${'started' | 'ended'}`
    | 'deleting'
    | 'deleted'
    | 'detached'
    | 'not-deleted'
    | 'protection-requested'
    | 'protection-result';
  [detail: string]: unknown;
}

/** Writes the lines of one teardown or prune: its start, each delete before it is sent, how that ended, and its end. */
export class RunJournal {
  readonly #what: 'teardown' | 'prune';
  /** `run` pairs a delete with its end, also where two runs delete the same resource. */
  readonly #origin: Origin & { run: string };
  readonly #write: (entry: JournalEntry) => void;
  /** The keys whose removal has been written since their last delete was sent. */
  readonly #recorded = new Set<string>();

  constructor(what: 'teardown' | 'prune', origin: Origin, write: (entry: JournalEntry) => void) {
    this.#what = what;
    this.#origin = { ...origin, run: randomUUID() };
    this.#write = write;
  }

  start(details: Record<string, unknown>): void {
    this.#write({ event: `${this.#what}-started`, ...this.#origin, ...details });
  }

  record(event: RunEvent): void {
    if (event.type === 'deleting') this.#recorded.delete(event.resource.key);
    if (event.type === 'removed') this.#recordRemoval(event.resource);
    if (isDeleteEvent(event)) this.#writeResource(event.type, event.resource);
  }

  end({ resources, outcome }: { resources: ResourceReport[]; outcome: string }): void {
    // Some go with another resource, and show as gone only in the verifying scan.
    for (const resource of resources) this.#recordRemoval(resource);
    this.#write({ event: `${this.#what}-ended`, ...this.#origin, outcome });
  }

  #recordRemoval(resource: ResourceReport): void {
    const { key, state } = resource;
    if (this.#recorded.has(key) || (state !== 'deleted' && state !== 'detached')) return;
    this.#recorded.add(key);
    this.#writeResource(state, resource);
  }

  #writeResource(event: JournalEntry['event'], resource: ResourceReport): void {
    const { key, kind, id, name, verdict, evidence, holdsData, cluster = this.#origin.cluster } = resource;
    const facts = event === 'not-deleted' ? {} : { verdict, evidence, holdsData };
    this.#write({ event, ...this.#origin, cluster, key, kind, id, name, ...facts });
  }
}

import type { ResourceReport } from '../../core/report/describe.ts';
import type { Step } from '../../core/plan/steps.ts';
import type { DeleteObserver } from './send-delete.ts';

/** For the journal. Neither the progress display nor a library's `onEvent` gets these. */
export interface DeleteEvent {
  /** `deleting` comes before the request. `not-deleted` takes that back. */
  type: 'deleting' | 'not-deleted';
  resource: ResourceReport;
}

export interface DeleteListener {
  onEvent?(event: DeleteEvent): void;
  /** Resolves once the events so far are recorded. Each delete waits for it. */
  awaitJournal?(): Promise<void>;
}

export function isDeleteEvent(event: { type: string }): event is DeleteEvent {
  return event.type === 'deleting' || event.type === 'not-deleted';
}

/** The resources whose delete was sent and whose end has not been seen, with those that are deleted along with them. */
export class OpenDeletes implements DeleteObserver {
  /** By key. They are counted, since the refusal of a retry says nothing about an earlier try whose reply was lost. */
  readonly #counts = new Map<string, number>();
  readonly #describe: (key: string) => ResourceReport | undefined;
  readonly #listener: DeleteListener;

  constructor(describe: (key: string) => ResourceReport | undefined, listener: DeleteListener) {
    this.#describe = describe;
    this.#listener = listener;
  }

  has(key: string): boolean {
    return this.#counts.has(key);
  }

  async beforeDelete(step: Step): Promise<void> {
    for (const key of keysOf(step)) {
      const earlier = this.#counts.get(key) ?? 0;
      this.#counts.set(key, earlier + 1);
      if (!earlier) this.#notify('deleting', key);
    }
    await this.#listener.awaitJournal?.();
  }

  onNotDeleted(step: Step): void {
    for (const key of keysOf(step)) {
      const count = this.#counts.get(key) ?? 0;
      if (count > 1) this.#counts.set(key, count - 1);
      else if (this.#counts.delete(key)) this.#notify('not-deleted', key);
    }
  }

  onDeleted(step: Step): void {
    for (const key of keysOf(step)) this.#counts.delete(key);
  }

  #notify(type: DeleteEvent['type'], key: string): void {
    const resource = this.#describe(key);
    if (resource) this.#listener.onEvent?.({ type, resource });
  }
}

function keysOf({ resource, carries }: Step): string[] {
  return [resource, ...carries].map(({ key }) => key);
}

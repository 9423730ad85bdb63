import type { Step } from '../../core/plan/step.ts';
import type { ResourceReport } from '../../core/reports/fields.ts';
import type { DeleteEvent } from './events.ts';
import type { DeleteObserver } from './send-delete.ts';

export interface DeleteListener {
  onEvent(event: DeleteEvent): void;
  /** Resolves once the events so far are recorded. Each delete waits for it. */
  awaitJournal(): Promise<void>;
}

/**
 * Tracks the resources whose delete was sent and whose outcome is not known yet, including the children that are
 * deleted with them.
 */
export class OpenDeletes implements DeleteObserver {
  /**
   * The number of open deletes for each key. A count is needed because the refusal of a retry says nothing about an
   * earlier try whose reply was lost.
   */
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
    for (const key of listKeys(step)) {
      const earlier = this.#counts.get(key) ?? 0;
      this.#counts.set(key, earlier + 1);
      if (!earlier) this.#notify('deleting', key);
    }
    await this.#listener.awaitJournal();
  }

  onNotDeleted(step: Step): void {
    for (const key of listKeys(step)) {
      const count = this.#counts.get(key) ?? 0;
      if (count > 1) this.#counts.set(key, count - 1);
      else if (this.#counts.delete(key)) this.#notify('not-deleted', key);
    }
  }

  onDeleted(step: Step): void {
    for (const key of listKeys(step)) this.#counts.delete(key);
  }

  #notify(type: DeleteEvent['type'], key: string): void {
    const resource = this.#describe(key);
    if (resource) this.#listener.onEvent({ type, resource });
  }
}

function listKeys({ resource, carries }: Step): string[] {
  return [resource, ...carries].map(({ key }) => key);
}

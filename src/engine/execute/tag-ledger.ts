import type { Wording } from '../../core/phrase.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { showsTagChange, type Step } from '../../core/plan/step.ts';
import { describeTagEntry, listEntries } from '../../core/reports/describe.ts';
import type { Entry } from '../../core/reports/model.ts';
import { Attempts } from './attempts.ts';

/** Remembers each tag that a tagging operation has planned, and checks it against the last scan. */
export class TagLedger {
  readonly #attempts: Attempts;
  readonly #wording: Wording;
  readonly #planned = new Map<string, { entry: Entry; step: Step }>();

  constructor(attempts: Attempts, wording: Wording) {
    this.#attempts = attempts;
    this.#wording = wording;
  }

  remember(plan: Plan): void {
    for (const [resource, step] of plan.tags ?? []) {
      if (!this.#planned.has(resource.key))
        this.#planned.set(resource.key, { entry: describeTagEntry(plan, resource, this.#wording), step });
    }
  }

  /** Returns the final state of every tag. `stop` says why the run ended before a scan could verify it, if it did. */
  settle(plan: Plan, stop: string | undefined): Entry[] {
    const latest = new Map(listEntries(plan, this.#wording).map((entry) => [entry.key, entry]));
    const planned = [...this.#planned.values()].map(({ entry, step }) => ({
      ...entry,
      ...this.#describeEnd(step, plan, latest.get(entry.key), stop),
    }));
    return [...planned, ...[...latest.values()].filter(({ key }) => !this.#planned.has(key))];
  }

  #describeEnd(
    step: Step,
    { ownership: { inventory } }: Plan,
    latest: Entry | undefined,
    stop: string | undefined,
  ): Pick<Entry, 'state'> & Partial<Entry> {
    const resource = inventory.get(step.resource.key);
    const last = this.#attempts.findLastEnd(step.id);
    const skip = (reason: string | undefined): Pick<Entry, 'state' | 'action' | 'reason'> => ({
      state: 'stays',
      action: 'none',
      reason,
    });
    if (resource && showsTagChange(step, resource)) return { state: 'tagged' };
    if (last?.type === 'spared') return skip(last.message);
    if (!resource && !inventory.gaps.length) return skip('it no longer exists');
    if (last?.type === 'failed') return { state: 'failed', ...this.#attempts.findFailure(step.id) };
    if (last) return { state: 'unconfirmed', reason: 'no later scan has confirmed the change to its tag' };
    if (latest?.state === 'planned' || !resource)
      return { state: 'left', reason: stop ?? 'the final scan could not list it' };
    return latest ?? skip('a later scan showed that it does not need the tag');
  }
}

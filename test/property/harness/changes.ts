// What other people do to a cluster's resources while a destroy runs.
import fc from 'fast-check';
import type { ResourceReport } from '../../../src/index.ts';
import type { Kind, ProviderEntry } from '../../../src/plugin/index.ts';
import { afterScans } from '../../support/after-scans.ts';

export const CHANGE_TYPES = ['keep mark', "another cluster's mark", 'lock', 'foreign user', 'made again'] as const;
export type ChangeType = (typeof CHANGE_TYPES)[number];
/** Whom the other marks name. */
export const NEWCOMER = 'newcomer-5hq8w';

/**
 * For each type of change: makes it to a resource of the plan, and gives the snapshot's keys of all that must now outlast
 * the run. It gives none, and changes nothing, where the change does not fit the resource.
 */
export type Changer = Partial<Record<ChangeType, (resource: ResourceReport) => string[] | undefined>>;

export interface Change {
  type: ChangeType;
  /** When, in percent of the planned removals that have been asked for. At 0, it follows the first scan at once. */
  at: number;
  pick: number;
}

export const changes: fc.Arbitrary<Change> = fc.noBias(
  fc.record({ type: fc.constantFrom(...CHANGE_TYPES), at: fc.oneof(fc.constant(0), fc.nat(80)), pick: fc.nat(999) }),
);

/** Makes the changes of one run. No program can see one that falls between a step's last read and its delete. */
export class Meddler {
  readonly made: { type: ChangeType; resource: ResourceReport; stays: string[] }[] = [];
  readonly #changer: Changer;
  readonly #planned: readonly ResourceReport[];
  /** The keys of what has had its last read, or has been changed already. */
  readonly #tooLate = new Set<string>();
  #waiting: readonly Change[];
  #removals = 0;

  constructor(changer: Changer, planned: readonly ResourceReport[], schedule: readonly Change[]) {
    this.#changer = changer;
    this.#planned = planned.filter(({ host }) => host === undefined);
    this.#waiting = schedule;
  }

  around(entry: ProviderEntry): ProviderEntry {
    return afterScans(
      entry,
      () => this.act(),
      (kind) => this.#watched(kind),
    );
  }

  #watched(kind: Kind): Kind {
    const reread: Kind['reread'] = async (resource, request) => {
      if (!request.cascade) return kind.reread(resource, request);
      this.#tooLate.add(resource.key);
      const before = this.made.length;
      const read = await kind.reread(resource, request);
      // This was also the last read of what dies with it.
      for (const { key } of read) this.#tooLate.add(key);
      for (const change of this.made.slice(before))
        if (read.some(({ key }) => key === change.resource.key)) change.stays = [];
      return read;
    };
    const remove: Kind['remove'] = (resource, context) => {
      this.#tooLate.add(resource.key);
      this.#removals++;
      this.act();
      return kind.remove(resource, context);
    };
    return { ...kind, reread: kind.reread && reread, remove };
  }

  /** Makes the changes that are due. */
  act() {
    const isDue = ({ at }: Change) => at <= (100 * this.#removals) / this.#planned.length;
    const due = this.#waiting.filter(isDue);
    this.#waiting = this.#waiting.filter((change) => !isDue(change));
    for (const { type, pick } of due) {
      const open = this.#planned.filter(({ key, goesWith }) => !this.#tooLate.has(key) && !this.#tooLate.has(goesWith));
      const start = pick % open.length;
      for (const resource of [...open.slice(start), ...open.slice(0, start)]) {
        const stays = this.#changer[type]?.(resource);
        if (!stays?.length) continue;
        this.#tooLate.add(resource.key);
        this.made.push({ type, resource, stays });
        break;
      }
    }
  }
}

// Reads resources again just before a step, so that a change since the scan cannot lead to a wrong deletion.
import type { InventoryIndex } from '../../core/inventory.ts';
import { addUserClaims } from '../../core/names/user-marks.ts';
import { findChange, listEvidenceSources, findBlockedBy } from '../../core/plan/fresh.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Step } from '../../core/plan/step.ts';
import { CloudError, type FreshFacts, type Resource } from '../../plugin/index.ts';
import type { Target } from '../target.ts';

/** A shared read can be used for this long after it ends, by the steps that were ready before it began. */
export const MAX_READ_AGE_MS = 2000;

/** Thrown to skip a step. Nothing more is sent for the step, and the next scan decides about it again. */
export class Spared extends CloudError {
  constructor(reason: string) {
    super('changed', `a final check stopped this step: ${reason}`);
  }
}

/** The operation's own `Recheck` has stopped the step, as opposed to a change in the step's resources. */
export class CalledOff extends Spared {}

/** An operation's own check before each step. `judge` and `observe` return the reason if the step must be skipped. */
export interface Recheck {
  /** Is called when a step is ready. A read that began earlier should not be used for that step. */
  ready(step: Step): void;
  judge(step: Step): Promise<string | undefined>;
  /** Is called with the result of each fresh read. */
  observe?(read: readonly FreshFacts[]): string | undefined;
}

/** A read that many steps can share. */
class SharedRead<Value> {
  #latest: { moment: number; value: Promise<Value>; endedAt?: number } | undefined;

  /**
   * Reuses the latest read if it began after the step was ready and is still fresh. `ready` and `now` are sequence
   * numbers from `FreshCheck.begin`.
   */
  readSince(ready: number, now: number, read: () => Promise<Value>): Promise<Value> {
    const { moment = -1, endedAt = performance.now(), value } = this.#latest ?? {};
    if (value && moment >= ready && performance.now() - endedAt < MAX_READ_AGE_MS) return value;
    const latest = { moment: now, value: read(), endedAt: undefined as number | undefined };
    this.#latest = latest;
    return latest.value.finally(() => {
      latest.endedAt = performance.now();
    });
  }
}

/**
 * Checks every step of one round: the provider reads the resources again, and the core compares them with the plan. The
 * methods throw `Spared` if the step must be skipped.
 */
export class FreshCheck {
  readonly #target: Target;
  readonly #plan: Plan;
  readonly #signal: AbortSignal;
  readonly #evidenceReads = new Map<Resource, SharedRead<unknown>>();
  readonly #scan = new SharedRead<InventoryIndex>();
  /** The resources whose delete has been sent. */
  readonly #sent = new Set<Resource>();
  /** The resources that must not be deleted in this round after all, each with the reason. */
  readonly #spared = new Map<Resource, string>();
  readonly #recheck: Recheck | undefined;
  /** The sequence number of the last step that became ready. */
  #moment = 0;

  constructor(target: Target, plan: Plan, signal: AbortSignal, recheck?: Recheck) {
    this.#recheck = recheck;
    this.#target = target;
    this.#plan = plan;
    this.#signal = signal;
  }

  /**
   * Notes that a step is ready, and returns its sequence number. A read that began earlier is not used for the step.
   */
  begin(step: Step): number {
    this.#recheck?.ready(step);
    this.#moment++;
    return this.#moment;
  }

  /** Runs the operation's own check. Then reads the other resources that justify the step, such as a port's machine. */
  async checkEvidence(step: Step, ready: number): Promise<void> {
    this.confirm(step);
    const reason = this.#recheck && (await this.#recheck.judge(step));
    if (reason !== undefined) throw new CalledOff(reason);
    const check = (source: Resource): Promise<unknown> => {
      const shared = this.#evidenceReads.get(source) ?? new SharedRead();
      this.#evidenceReads.set(source, shared);
      return shared.readSince(ready, this.#moment, () => this.#reread(source, ready, false));
    };
    await Promise.all(this.#listEvidence(step).map(check));
  }

  /**
   * Reads and checks the step's own resources. Returns its resource with the provider's fresh data, or undefined if the
   * resource no longer exists.
   */
  checkResource({ resource, action }: Step, ready: number): Promise<Resource | undefined> {
    return this.#reread(resource, ready, action === 'remove');
  }

  /** Throws if another step's read has shown a change in a resource that this step depends on. */
  confirm(step: Step): void {
    if (!this.#spared.size) return;
    for (const resource of [step.resource, ...step.carries, ...this.#listEvidence(step)]) {
      const reason = this.#spared.get(resource);
      if (reason !== undefined) throw new Spared(reason);
    }
  }

  /** Compares a fresh read with the plan. If something has changed, the resources that it blocks are skipped too. */
  judge(subject: Resource, read: readonly FreshFacts[]): void {
    const reason = this.#recheck?.observe?.(read);
    if (reason !== undefined) throw new CalledOff(reason);
    const { inventory } = this.#plan.ownership;
    const withClaims = read.map((one) => addUserClaims(this.#target.userMarks, one, inventory.get(one.key)?.userTags));
    const change = findChange(this.#plan, subject, withClaims);
    if (!change) return;
    for (const changed of [subject, change.resource]) {
      if (this.#spared.has(changed)) continue;
      for (const resource of findBlockedBy(this.#plan, changed)) this.#spared.set(resource, change.reason);
    }
    throw new Spared(change.reason);
  }

  /** Calls `remove`. Once a resource's delete has been sent, other steps no longer read it as evidence. */
  async trackRemoval<Answer>({ resource, carries }: Step, remove: () => Promise<Answer>): Promise<Answer> {
    for (const one of [resource, ...carries]) this.#sent.add(one);
    try {
      return await remove();
    } catch (error) {
      for (const one of [resource, ...carries]) this.#sent.delete(one);
      throw error;
    }
  }

  #listEvidence(step: Step): Resource[] {
    return listEvidenceSources(this.#plan, step, (resource) => this.#sent.has(resource));
  }

  async #reread(resource: Resource, ready: number, cascade: boolean): Promise<Resource | undefined> {
    const kind = this.#target.kinds.find(({ name }) => name === resource.kind);
    // Such a kind is an entry in another resource, and has no tags of its own to read.
    if (kind?.isConditional && !kind.reread) return resource;
    const { ownership, removals } = this.#plan;
    const goes = (key: string): boolean => removals.has(ownership.inventory.get(key) as Resource);
    const read = kind?.reread
      ? await kind.reread(resource, { ...this.#target.request(this.#signal), cascade, goes })
      : await this.#rereadByScan(resource, ready, cascade);
    const fresh = read.find(({ key }) => key === resource.key);
    if (!fresh) {
      this.#target.history.removed.add(resource.key);
      return undefined;
    }
    // A resource that another step is already deleting can be in any state, so it is not compared with the plan.
    if (cascade || !this.#sent.has(resource)) this.judge(resource, read);
    return fresh.data === undefined ? resource : { ...resource, data: fresh.data };
  }

  /** Uses a whole scan as the fresh read, for a kind that cannot read a single resource. */
  async #rereadByScan(resource: Resource, ready: number, cascade: boolean): Promise<FreshFacts[]> {
    const inventory = await this.#scan.readSince(ready, this.#moment, () => this.#target.scan(this.#signal));
    const known = new Set(this.#plan.ownership.inventory.gaps.map(({ scope }) => scope));
    const carries = cascade ? (this.#plan.removals.get(resource)?.carries ?? []) : [];
    return [resource, ...carries].flatMap(({ key, needs }) => {
      const fresh = inventory.get(key);
      const gap = inventory.gaps.find(({ scope }) => !known.has(scope) && (!fresh || needs?.includes(scope)));
      if (gap) throw new CloudError('transient', `could not list ${gap.scope} for the final check: ${gap.message}`);
      if (!fresh) return [];
      const edges = [...inventory.incoming(fresh), ...inventory.outgoing(fresh)];
      const links = edges.map(({ from, link }) => ({ ...link, from: from.key }));
      return { ...fresh, inherits: fresh.inherits ?? [], links };
    });
  }
}

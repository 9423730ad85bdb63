import type { InventoryIndex } from '../../core/inventory.ts';
import { addUserClaims } from '../../core/names/user-marks.ts';
import { findChange, listEvidenceSources, findBlockedBy } from '../../core/plan/fresh.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Step } from '../../core/plan/step.ts';
import { CloudError, type FreshFacts, type Resource } from '../../plugin/index.ts';
import type { Target } from '../target.ts';

/** One read serves the steps that were ready before it began, until this long after its end. */
export const MAX_READ_AGE_MS = 2000;

/** The step is left to the next scan, and nothing more is sent for it. */
export class Spared extends CloudError {
  constructor(reason: string) {
    super('changed', `since the scan, ${reason}`);
  }
}

/** The operation's own `Recheck` has stopped the step, as opposed to a change in the step's resources. */
export class CalledOff extends Spared {}

/** A further test before each step. It gives the reason why the step is no longer right, if there is one. */
export interface Recheck {
  /** Tells it that a step is ready. No read that began earlier should serve that step. */
  ready(step: Step): void;
  judge(step: Step): Promise<string | undefined>;
  /** Sees each step's own fresh read. */
  observe?(read: readonly FreshFacts[]): string | undefined;
}

/** A read that many steps can share. */
class SharedRead<Value> {
  #latest: { moment: number; value: Promise<Value>; endedAt?: number } | undefined;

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

/** Has the provider read again, and the core judge again, for every step of one round. Each method throws `Spared`. */
export class FreshCheck {
  readonly #target: Target;
  readonly #plan: Plan;
  readonly #signal: AbortSignal;
  readonly #evidenceReads = new Map<Resource, SharedRead<unknown>>();
  readonly #scan = new SharedRead<InventoryIndex>();
  /** What the cloud has been asked to remove. */
  readonly #sent = new Set<Resource>();
  readonly #spared = new Map<Resource, string>();
  readonly #recheck: Recheck | undefined;
  #moment = 0;

  constructor(target: Target, plan: Plan, signal: AbortSignal, recheck?: Recheck) {
    this.#recheck = recheck;
    this.#target = target;
    this.#plan = plan;
    this.#signal = signal;
  }

  /** The moment at which a step is ready. No earlier read serves it. */
  begin(step: Step): number {
    this.#recheck?.ready(step);
    return ++this.#moment;
  }

  /** Judges what the step rests on. */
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

  /** Judges the step's own resources. Gives its resource with the provider's fresh data, or undefined if it has gone. */
  own({ resource, action }: Step, ready: number): Promise<Resource | undefined> {
    return this.#reread(resource, ready, action === 'remove');
  }

  /** Another step's read may have spared something that this one rests on. */
  confirm(step: Step): void {
    for (const resource of this.#spared.size ? [step.resource, ...step.carries, ...this.#listEvidence(step)] : []) {
      const reason = this.#spared.get(resource);
      if (reason !== undefined) throw new Spared(reason);
    }
  }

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

  /** Once its removal is asked for, a resource is no ground for any other step. */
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
    // Such a kind is an entry in something else, with no marks of its own to read.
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
    // What is being removed meanwhile may show anything.
    if (cascade || !this.#sent.has(resource)) this.judge(resource, read);
    return fresh.data === undefined ? resource : { ...resource, data: fresh.data };
  }

  /** For a kind that cannot read one resource again, a whole scan does. */
  async #rereadByScan(resource: Resource, ready: number, cascade: boolean): Promise<FreshFacts[]> {
    const inventory = await this.#scan.readSince(ready, this.#moment, () => this.#target.scan(this.#signal));
    const known = new Set(this.#plan.ownership.inventory.gaps.map(({ scope }) => scope));
    const carries = cascade ? (this.#plan.removals.get(resource)?.carries ?? []) : [];
    return [resource, ...carries].flatMap(({ key, needs }) => {
      const fresh = inventory.get(key);
      const gap = inventory.gaps.find(({ scope }) => !known.has(scope) && (!fresh || needs?.includes(scope)));
      if (gap) throw new CloudError('transient', `${gap.scope} could not be read again: ${gap.message}`);
      if (!fresh) return [];
      const edges = [...inventory.incoming(fresh), ...inventory.outgoing(fresh)];
      const links = edges.map(({ from, link }) => ({ ...link, from: from.key }));
      return { ...fresh, inherits: fresh.inherits ?? [], links };
    });
  }
}

import { isMachine } from '../../core/inventory.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Step } from '../../core/plan/step.ts';

/**
 * The points in a teardown at which the guards are checked again: before the first step of each sort. `detaching` comes
 * before the first resource is detached from a machine, and `machines-with-data` before the first machine whose
 * deletion also deletes data.
 */
export type Checkpoint = 'start' | 'detaching' | 'machines' | 'data' | 'machines-with-data';

/** Resolves to the reason if the teardown must stop. */
export type Check = () => Promise<string | undefined>;

/** Makes each step of one round wait for the checks that come before it. Steps that are ready together share one. */
export class Checkpoints {
  readonly #plan: Plan;
  /** The checkpoints that this run has passed, in this round or an earlier one. */
  readonly #passed: Set<Checkpoint>;
  readonly #check: Check;
  readonly #results = new Map<Checkpoint, Promise<string | undefined>>();
  #next: { points: Set<Checkpoint>; result: Promise<string | undefined> } | undefined;

  constructor(plan: Plan, passed: Set<Checkpoint>, check: Check) {
    this.#plan = plan;
    this.#passed = passed;
    this.#check = check;
  }

  /** Starts the checks that this step is the first to need. It never rejects. */
  async reach(step: Step): Promise<string | undefined> {
    const pending = this.#listPoints(step).filter((point) => !this.#passed.has(point));
    for (const point of pending) if (!this.#results.has(point)) this.#results.set(point, this.#schedule(point));
    const reasons = await Promise.all(pending.flatMap((point) => this.#results.get(point) ?? []));
    return reasons.find((reason) => reason !== undefined);
  }

  #schedule(point: Checkpoint): Promise<string | undefined> {
    if (!this.#next) {
      const points = new Set<Checkpoint>();
      this.#next = { points, result: this.#run(points) };
    }
    this.#next.points.add(point);
    return this.#next.result;
  }

  async #run(points: ReadonlySet<Checkpoint>): Promise<string | undefined> {
    // The pause lets the other steps that are ready now add their checkpoints.
    await Promise.resolve();
    this.#next = undefined;
    const reason = await this.#check();
    if (reason === undefined) for (const point of points) this.#passed.add(point);
    return reason;
  }

  #listPoints({ id, action, resource, carries, isOptional }: Step): Checkpoint[] {
    if (isOptional) {
      const nextPoints = this.#listNextSteps(id).flatMap((next) => this.#listPoints(next));
      return [...new Set<Checkpoint>(['start', ...nextPoints])];
    }
    if (action !== 'remove') return ['start'];
    const removed = [resource, ...carries];
    const deletesData = removed.some(({ holdsData }) => holdsData);
    if (removed.some(isMachine))
      return deletesData ? ['start', 'machines', 'machines-with-data'] : ['start', 'machines'];
    const points: Checkpoint[] = deletesData ? ['start', 'data'] : ['start'];
    // Detaching a disk from a machine can require powering that machine off.
    const used = resource.host === undefined ? [] : this.#plan.ownership.inventory.outgoing(resource);
    if (used.some(({ to, link }) => link.relation === 'uses' && isMachine(to))) points.push('detaching');
    return points;
  }

  /** Lists the steps that start as soon as this optional one has ended. Sharing their check with it saves a scan. */
  #listNextSteps(id: string): Step[] {
    const { steps } = this.#plan;
    const optional = new Set(steps.flatMap((step) => (step.isOptional ? step.id : [])));
    return steps.filter(({ after }) => after.includes(id) && after.every((other) => optional.has(other)));
  }
}

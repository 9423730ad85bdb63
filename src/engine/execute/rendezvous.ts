/**
 * Lets a blocked group wait for the other groups of the run, which may still delete what blocks it. Groups are numbered
 * from 0.
 */
export class Rendezvous {
  /**
   * For each group, the number of removals that it knows of: its own, and those made before it last stopped waiting.
   */
  readonly #known: number[];
  readonly #waiting = new Map<number, (scansAgain: boolean) => void>();
  #removals = 0;
  #working: number;

  constructor(groups: number) {
    this.#known = Array.from({ length: groups }, () => 0);
    this.#working = groups;
  }

  noteRemoval(group: number): void {
    this.#removals++;
    this.#known[group] = (this.#known[group] ?? 0) + 1;
  }

  /** Resolves once no other group is working. The result says whether another scan could show a change. */
  wait(group: number): Promise<boolean> {
    return new Promise((resolve) => {
      this.#waiting.set(group, resolve);
      this.leave();
    });
  }

  /** Is called when a group stops working, because it has finished or has begun to wait. */
  leave(): void {
    this.#working--;
    if (this.#working > 0) return;
    const outdated = [...this.#waiting].filter(([group]) => this.#known[group] !== this.#removals);
    // While some groups scan again, the others keep waiting, because what those groups delete may unblock them in turn.
    const toWake = outdated.length ? outdated : [...this.#waiting];
    for (const [group, wake] of toWake) {
      this.#waiting.delete(group);
      this.#known[group] = this.#removals;
      this.#working++;
      wake(outdated.length > 0);
    }
  }
}

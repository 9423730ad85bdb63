/** Where a blocked group waits for those that run beside it, which may yet remove what blocks it. Groups are numbered from 0. */
export class Rendezvous {
  /** For each group, how many of all the removals are its own or were made before its latest scan. */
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

  /** Resolves once no other group is at work, to whether another scan could show more. */
  wait(group: number): Promise<boolean> {
    return new Promise((resolve) => {
      this.#waiting.set(group, resolve);
      this.leave();
    });
  }

  leave(): void {
    if (--this.#working > 0) return;
    const outdated = [...this.#waiting].filter(([group]) => this.#known[group] !== this.#removals);
    // While some scan again, the rest go on waiting, since what those remove may free them in turn.
    for (const [group, wake] of outdated.length ? outdated : [...this.#waiting]) {
      this.#waiting.delete(group);
      this.#known[group] = this.#removals;
      this.#working++;
      wake(outdated.length > 0);
    }
  }
}

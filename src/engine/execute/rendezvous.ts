/** Where a blocked teardown waits for those beside it, which may yet remove what holds it. */
export class Rendezvous {
  readonly #clusters: readonly string[];
  /** Those that have not looked again since another removed something. */
  readonly #behind = new Set<string>();
  readonly #waiting = new Map<string, (looksAgain: boolean) => void>();
  #working: number;

  constructor(clusters: readonly string[]) {
    this.#clusters = clusters;
    this.#working = clusters.length;
  }

  /** This cluster has removed something. */
  tellOthers(cluster: string): void {
    for (const other of this.#clusters) if (other !== cluster) this.#behind.add(other);
  }

  /** Resolves once no other is at work, to whether another scan could show more. */
  wait(cluster: string): Promise<boolean> {
    return new Promise((resolve) => {
      this.#waiting.set(cluster, resolve);
      this.leave();
    });
  }

  leave(): void {
    if (--this.#working > 0) return;
    // The rest wait on, since what these remove may free them in turn.
    const behind = [...this.#waiting].filter(([cluster]) => this.#behind.has(cluster));
    for (const [cluster, wake] of behind.length ? behind : this.#waiting) {
      this.#waiting.delete(cluster);
      this.#working++;
      wake(this.#behind.delete(cluster));
    }
  }
}

import { formatDuration } from '../plugin/index.ts';
import { sanitizeLine } from '../report/plain.ts';
import { fitToWidth } from '../report/text-width.ts';
import type { Output } from './io.ts';

const REDRAW_MS = 100;
/** A command that ends sooner than this needs no progress, which would only flicker. */
const QUIET_MS = 1000;

/**
 * The last line of a terminal, which says what a command is doing. It is redrawn without escape codes. Whatever else
 * writes to the terminal has to clear it first.
 */
export class StatusLine {
  readonly #terminal: Output | undefined;
  readonly #timer: NodeJS.Timeout | undefined;
  /** The line shows the latest of these. */
  readonly #activities = new Set<() => string>();
  #bar: (() => string) | undefined;
  #startedAt = performance.now();
  #pauses = 0;
  #isDrawn = false;

  /** Without a terminal, nothing is drawn. */
  constructor(terminal: Output | undefined) {
    this.#terminal = terminal;
    this.#timer = terminal && setInterval(() => this.#draw(), REDRAW_MS).unref();
  }

  get isEnabled(): boolean {
    return this.#terminal !== undefined;
  }

  /** Shows what `describe` returns for as long as `work` runs. */
  async track<Result>(describe: () => string, work: () => Promise<Result>): Promise<Result> {
    this.#activities.add(describe);
    try {
      return await work();
    } finally {
      this.#activities.delete(describe);
      // The work that follows a large scan may keep the timer from firing for seconds.
      if (this.#isDrawn) this.#draw();
    }
  }

  /** Shows a progress bar at once, in place of all activities. Passing undefined removes it. */
  setBar(describe: (() => string) | undefined): void {
    this.#bar = describe;
    this.clear();
  }

  /** Keeps the line away while `work` uses the terminal. The time starts again afterwards. */
  async pause<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#pauses++;
    this.clear();
    try {
      return await work();
    } finally {
      this.#pauses--;
      this.#startedAt = performance.now();
    }
  }

  clear(): void {
    if (this.#isDrawn) this.#write('');
  }

  close(): void {
    clearInterval(this.#timer);
    this.clear();
  }

  #draw(): void {
    const elapsedMs = performance.now() - this.#startedAt;
    if (this.#pauses) return;
    if (this.#bar) this.#write(this.#bar());
    else if (elapsedMs >= QUIET_MS)
      this.#write(
        `[${formatDuration(elapsedMs - (elapsedMs % 1000))}] ${[...this.#activities].at(-1)?.() ?? 'Working'}`,
      );
  }

  #write(line: string): void {
    this.#terminal?.write(`\r${fitToWidth(sanitizeLine(line), (this.#terminal.columns || 80) - 1)}\r`);
    this.#isDrawn = line !== '';
  }
}

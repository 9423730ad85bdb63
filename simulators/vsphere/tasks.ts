import { element, leaf, reference } from '../../providers/vsphere/client/xml.ts';
import { Fault } from './faults.ts';

/** How long each kind of task takes, in milliseconds. One that is not named ends at once. */
export type TaskTimes = Partial<
  Record<
    'powerOff' | 'destroyVm' | 'destroyFolder' | 'reconfigure' | 'deleteVolume' | 'deleteSnapshot' | 'query',
    number
  >
>;

interface Running {
  id: string;
  target?: string;
  endsAt: number;
  act(): string | void;
}

/** A task takes effect when its time is up. The next request notices that, so the simulator needs no timers. */
export class TaskList {
  readonly #times: TaskTimes;
  /** The content of each task's `info`. */
  readonly infos = new Map<string, string>();
  #running: Running[] = [];

  constructor(times: TaskTimes) {
    this.#times = times;
  }

  /** `act` returns the task's `result`, if it has one. An object accepts only one task at a time. */
  start(kind: keyof TaskTimes, target: string | undefined, act: Running['act']): string {
    const id = `task-${this.infos.size + 1}`;
    if (target !== undefined && this.#running.some((task) => task.target === target)) {
      this.#end(id, new Fault('TaskInProgress', 'Another task is already in progress.'));
    } else {
      this.infos.set(id, leaf('state', 'running'));
      this.#running.push({ id, target, endsAt: Date.now() + (this.#times[kind] ?? 0), act });
      this.advance();
    }
    return reference('returnval', { type: 'Task', id });
  }

  advance(): void {
    const now = Date.now();
    const due = this.#running.filter(({ endsAt }) => endsAt <= now).sort((a, b) => a.endsAt - b.endsAt);
    if (due.length) this.#running = this.#running.filter(({ endsAt }) => endsAt > now);
    for (const { id, act } of due) {
      try {
        this.#end(id, act() ?? '');
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        this.#end(id, error);
      }
    }
  }

  #end(id: string, outcome: Fault | string): void {
    const failed = outcome instanceof Fault;
    this.infos.set(id, element('state', failed ? 'error' : 'success') + (failed ? outcome.embed('error') : outcome));
  }
}

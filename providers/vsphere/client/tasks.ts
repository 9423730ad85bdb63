import { CloudError, groupBy, sleep } from '../../../src/plugin/index.ts';
import { objectSet, retrieve } from './collector.ts';
import { embeddedFault } from './faults.ts';
import type { Call, Soap } from './soap.ts';
import type { Ref, Xml } from './xml.ts';

const SHORTEST_POLL_MS = 100;
const LONGEST_POLL_MS = 5000;
/** A task is seen to be done within this share of the time that it took. */
const POLL_SHARE = 0.04;
const SETTLE_MS = 600_000;

interface Watch {
  task: Ref;
  call: Call;
  since: number;
  resolve(result: Xml | undefined): void;
  reject(error: unknown): void;
}

/** Waits for all of one vCenter's tasks, with one read of the property collector for each namespace. */
export class Tasks {
  readonly #soap: Soap;
  readonly #signal: AbortSignal;
  readonly #watches = new Set<Watch>();
  #polling = false;
  #lastPoll = 0;

  constructor(soap: Soap, signal: AbortSignal) {
    this.#soap = soap;
    this.#signal = signal;
  }

  /** Starts a task, and resolves to its result. A fault in the task, or in one item of its result, is thrown. */
  async run(call: Call): Promise<Xml | undefined> {
    const task = (await this.#soap.call(call)).need('returnval').ref;
    const result = await new Promise<Xml | undefined>((resolve, reject) => {
      this.#watches.add({ task, call, since: performance.now(), resolve, reject });
      if (!this.#polling) void this.#pollAll();
    });
    const fault = result?.all('volumeResults').flatMap((item) => item.all('fault'))[0];
    if (fault) throw embeddedFault(call.method, fault);
    return result;
  }

  async #pollAll(): Promise<void> {
    this.#polling = true;
    for (let first = true; this.#watches.size; first = false) {
      try {
        await sleep(0, this.#signal);
        while (!first && !this.#isDue()) await sleep(SHORTEST_POLL_MS / 4, this.#signal);
        this.#lastPoll = performance.now();
        const groups = groupBy([...this.#watches], ({ call }) => call.service ?? 'inventory');
        await Promise.all(
          [...groups].map(([dialect, watches]) =>
            this.#poll(watches, dialect).catch((error) => this.#fail(watches, error)),
          ),
        );
      } catch (error) {
        this.#fail(this.#watches, error);
      }
    }
    this.#polling = false;
  }

  /** The youngest task sets the pace, so that a slow one does not make a quick one look slow. */
  #isDue(): boolean {
    const now = performance.now();
    const age = now - ([...this.#watches].at(-1)?.since ?? now);
    return now - this.#lastPoll >= Math.max(SHORTEST_POLL_MS, Math.min(LONGEST_POLL_MS, age * POLL_SHARE));
  }

  /** A task is read in the namespace that started it: vCenter hides a CNS result from a reader of urn:vim25. */
  async #poll(watches: Watch[], dialect: Call['dialect']): Promise<void> {
    const query = {
      dialect,
      properties: { Task: ['info'] },
      objects: () => watches.map(({ task }) => objectSet(task)),
    };
    const found = new Map(await retrieve(this.#soap, query, (task) => [task.ref.id, task] as const, this.#signal));
    for (const watch of watches) {
      const { method, signal } = watch.call;
      const task = found.get(watch.task.id);
      const info = task?.properties.get('info');
      const state = info?.textAt('state');
      if (state === 'success') this.#end(watch).resolve(info?.at('result'));
      else if (state === 'error') this.#end(watch).reject(embeddedFault(method, info?.at('error')));
      else if (signal.aborted) this.#end(watch).reject(signal.reason);
      else if (!info)
        this.#end(watch).reject(task?.fault ?? new CloudError('transient', `${method}: its task is lost`));
      else if (performance.now() - watch.since > SETTLE_MS) {
        this.#end(watch).reject(new CloudError('fatal', `${method}: ${watch.task.id} is still ${state} after 10m`));
      }
    }
  }

  #fail(watches: Iterable<Watch>, error: unknown): void {
    for (const watch of watches) this.#end(watch).reject(error);
  }

  #end(watch: Watch): Watch {
    this.#watches.delete(watch);
    return watch;
  }
}

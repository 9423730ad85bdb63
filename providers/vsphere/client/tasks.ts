import { CloudError, Poller } from 'cloudreap/plugin';
import { buildObjectSet, retrieve } from './collector.ts';
import { ANSWER_THE_QUESTION, parseEmbeddedFault } from './faults.ts';
import { readQuestion } from './inventory.ts';
import type { Call, Soap } from './soap.ts';
import type { Ref, Xml } from './xml.ts';

const PACE = { shortestMs: 100, longestMs: 5000, share: 0.03, looksAtOnce: true };
const SETTLE_MS = 600_000;
/** A task on a VM waits as long as the VM has a pending question, so a task slower than this is checked for one. */
const QUESTION_CHECK_MS = 10_000;

interface Task {
  ref: Ref;
  /** The object that the task acts on. */
  on: Ref;
  method: string;
  since: number;
}

/**
 * vCenter answers many calls with a task, whose outcome is the real reply. One poll covers all tasks of a namespace.
 */
export class Tasks {
  readonly #soap: Soap;
  readonly #signal: AbortSignal;
  readonly #pollers = new Map<Call['dialect'], Poller<Task, Xml | Error>>();

  constructor(soap: Soap, signal: AbortSignal) {
    this.#soap = soap;
    this.#signal = signal;
  }

  /** Starts a task, and resolves to its result. A fault in the task, or in one item of its result, is thrown. */
  async run(call: Call): Promise<Xml | undefined> {
    const { method, on, signal, service = 'inventory' } = call;
    const { ref } = (await this.#soap.call(call)).need('returnval');
    const poller =
      this.#pollers.get(service) ??
      new Poller<Task, Xml | Error>({ ...PACE, look: (tasks) => this.#poll(tasks, service) }, this.#signal);
    this.#pollers.set(service, poller);
    const info = await poller.watch({ ref, on, method, since: performance.now() }, signal);
    if (info instanceof Error) throw info;
    const result = info.at('result');
    const fault = result?.all('volumeResults').flatMap((item) => item.all('fault'))[0];
    if (fault) throw parseEmbeddedFault(method, fault);
    return result;
  }

  /** A task is read in the namespace that started it: vCenter hides a CNS result from a reader of urn:vim25. */
  async #poll(tasks: Task[], dialect: Call['dialect']): Promise<(Xml | Error | undefined)[]> {
    const query = {
      dialect,
      properties: { Task: ['info'] },
      objects: () => tasks.map(({ ref }) => buildObjectSet(ref)),
    };
    const found = new Map(await retrieve(this.#soap, query, (task) => [task.ref.id, task] as const, this.#signal));
    const questions = await this.#readQuestions(tasks);
    return tasks.map(({ ref, on, method, since }) => {
      const { properties, fault } = found.get(ref.id) ?? {};
      const info = properties?.get('info');
      if (!info) return fault ?? new CloudError('transient', `${method}: the vCenter no longer reports its task`);
      const state = info.textAt('state');
      if (state === 'success') return info;
      if (state === 'error') return parseEmbeddedFault(method, info.at('error'));
      const question = questions.get(on.id);
      if (question !== undefined) {
        const message = `${method}: the VM is waiting for an answer to a question: ${question}`;
        return new CloudError('fatal', message, { code: 'QuestionPending', remedy: ANSWER_THE_QUESTION });
      }
      const isOverdue = performance.now() - since > SETTLE_MS;
      if (!isOverdue) return undefined;
      return new CloudError('fatal', `${method}: ${ref.id} is still ${state} after 10 minutes`, { code: 'Timeout' });
    });
  }

  /** Reads the pending questions of the VMs whose tasks are slow, by VM id. */
  async #readQuestions(tasks: readonly Task[]): Promise<Map<string, string | undefined>> {
    const now = performance.now();
    const slow = tasks.filter(({ on, since }) => on.type === 'VirtualMachine' && now - since > QUESTION_CHECK_MS);
    if (!slow.length) return new Map();
    const objects = (): string[] => slow.map(({ on }) => buildObjectSet(on));
    const query = { properties: { VirtualMachine: ['runtime.question'] }, objects };
    return new Map(
      await retrieve(this.#soap, query, (vm) => [vm.ref.id, readQuestion(vm.properties)] as const, this.#signal),
    );
  }
}

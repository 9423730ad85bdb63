import {
  CloudError,
  groupBy,
  type Kind,
  type Progress,
  type Resource,
  type StepContext,
} from '../../../src/plugin/index.ts';
import type { Arm } from '../client/arm.ts';
import { groupIdOf } from '../client/ids.ts';
import type { Operation } from '../client/operation.ts';
import { textAt } from '../client/records.ts';
import { keyOf } from '../kinds/index.ts';
import type { Spec } from '../kinds/shared/kind.ts';
import type { Data } from '../scan/drafts.ts';
import type { History } from '../scan/history.ts';

const POLL_MS = 250;
/** Azure itself gives up on a group after about an hour. */
const SETTLE_MS = 3_600_000;
/** From this many deletions of one kind in one group, a listing is cheaper than asking about each. */
const LIST_FROM = 6;

/** Undefined means that it is done. */
export type Removal = (resource: Resource<Data>, context: StepContext) => Promise<Operation | undefined>;

/** Makes kinds out of removals: it follows their operations, and notes in the history how each has ended. */
export class Tracker {
  readonly #arm: Arm;
  readonly #history: History;
  readonly #operations = new Map<string, Operation>();
  readonly #failedOnce = new Set<string>();

  constructor(arm: Arm, history: History) {
    this.#arm = arm;
    this.#history = history;
  }

  kind(name: string, service: string, removal: Removal, spec?: Spec): Kind<Data> {
    return {
      name,
      service,
      role: spec?.role,
      pollMs: POLL_MS,
      settleMs: () => SETTLE_MS,
      remove: async (resource, context) => {
        try {
          const operation = await removal(resource, context);
          if (operation) this.#operations.set(resource.key, operation);
          else this.#history.removed.add(resource.key);
          return operation ? 'accepted' : 'gone';
        } catch (error) {
          if (!context.signal.aborted) this.#history.troubled.add(resource.key);
          if (error instanceof CloudError && error.code === 'ScopeLocked') this.#history.locked.add(resource.key);
          throw error;
        }
      },
      poll: (resources, signal) => this.#poll(resources, signal, spec),
    };
  }

  async #poll(resources: readonly Resource[], signal: AbortSignal, spec?: Spec): Promise<Map<string, Progress>> {
    const due = resources.filter(({ key }) => this.#operations.get(key)?.isDue ?? true);
    const answers = new Map<string, Progress>();
    const pollGroup = async ([group, members]: [string | undefined, Resource[]]): Promise<void> => {
      const states = group && members.length >= LIST_FROM ? await this.#listStates(group, spec, signal) : undefined;
      const pollOne = async ({ key }: Resource): Promise<void> => {
        const byListing = !states
          ? undefined
          : !states.has(key)
            ? 'gone'
            : states.get(key) === 'Deleting'
              ? 'pending'
              : undefined;
        if (byListing === 'pending') this.#operations.get(key)?.postpone();
        answers.set(key, this.#note(key, byListing ?? (await this.#ask(key, signal))));
      };
      await Promise.all(members.map(pollOne));
    };
    await Promise.all([...groupBy(due, ({ id }) => groupIdOf(id)?.toLowerCase())].map(pollGroup));
    return answers;
  }

  async #listStates(
    group: string,
    spec: Spec | undefined,
    signal: AbortSignal,
  ): Promise<Map<string, string | undefined> | undefined> {
    if (typeof spec?.listing !== 'string') return undefined;
    const path = `${group}/providers/${spec.type}`;
    return this.#arm
      .list(
        spec.service,
        path,
        { 'api-version': spec.apiVersion ?? '' },
        signal,
        (item) => [keyOf(item.id), textAt(item, 'properties.provisioningState')] as const,
      )
      .then(
        (states) => new Map(states),
        () => undefined,
      );
  }

  async #ask(key: string, signal: AbortSignal): Promise<Progress> {
    const operation = this.#operations.get(key);
    try {
      const outcome = (await operation?.poll(signal)) ?? 'back';
      if (typeof outcome === 'string' || 'stuck' in outcome) return outcome;
      // The first failure may pass; the second is reported in Azure's words.
      if (this.#failedOnce.has(key)) return { stuck: outcome.failed };
      this.#failedOnce.add(key);
      return 'back';
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      const mayPass = error.kind === 'transient' || error.kind === 'throttled';
      return mayPass && operation?.survivesFailedPoll()
        ? 'pending'
        : { stuck: `its deletion could not be followed: ${error.message}` };
    }
  }

  #note(key: string, progress: Progress): Progress {
    if (progress === 'pending') return progress;
    this.#operations.delete(key);
    (progress === 'gone' ? this.#history.removed : this.#history.troubled).add(key);
    return progress;
  }
}

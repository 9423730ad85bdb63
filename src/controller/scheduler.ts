import { backoffMs, type Lifetime, LONGEST_TIMER_MS, messageOf, startLifetime } from '../plugin/index.ts';
import { decide, hasFinalizer, readAnnotation, readModeLabel, retainsVolumes } from './decide.ts';
import { Events } from './events.ts';
import { isHeld } from './finalizers.ts';
import { ALIAS, WATCH_FILTER_LABEL } from './names.ts';
import { formatPath, type InfraObject, isDeleting, type Subject } from './objects.ts';
import { getPlatform } from './platforms/index.ts';
import { forget, isDestructive, reconcile } from './reconcile.ts';
import type { Result, Status } from './status.ts';
import type { Services, Shard } from './work.ts';

const FIRST_RETRY_MS = 10_000;
const MAX_RETRY_MS = 10 * 60_000;

/** What the scheduler knows about one infrastructure cluster. All of it can be lost without harm. */
interface Entry {
  subject: Subject;
  events: Events;
  failures: number;
  status?: Status;
  timer?: NodeJS.Timeout;
  running?: Lifetime;
  /** The work has to run again as soon as it ends. */
  isDue?: boolean;
}

export function isInShard({ infra, cluster }: Subject, { namespaces, watchFilter }: Shard): boolean {
  if (namespaces.length && !namespaces.includes(infra.metadata.namespace)) return false;
  const label = infra.metadata.labels[WATCH_FILTER_LABEL] ?? cluster?.metadata.labels[WATCH_FILTER_LABEL];
  return watchFilter === undefined || label === watchFilter;
}

/** Works on each cluster when it changes and when its timer is due, but never twice at the same time. */
export class Scheduler {
  readonly #services: Services;
  readonly #signal: AbortSignal;
  readonly #repeats: boolean;
  /** By kind, namespace and name. */
  readonly #entries = new Map<string, Entry>();
  readonly #pending = new Set<Promise<void>>();

  /** Starts with every cluster in the cache. Without `repeats`, no timer is set. */
  constructor(services: Services, repeats: boolean, signal: AbortSignal) {
    this.#services = services;
    this.#repeats = repeats;
    this.#signal = signal;
    signal.addEventListener('abort', () => {
      for (const { timer } of this.#entries.values()) clearTimeout(timer);
    });
    for (const infra of services.cache.listInfra()) this.notify(infra, false);
  }

  notify(infra: InfraObject, isDeleted: boolean): void {
    const key = `${infra.kind} ${formatPath(infra)}`;
    const subject = this.#services.cache.getSubject(infra);
    const isChosen = readModeLabel(subject) !== undefined || isHeld(infra);
    const isFollowed = !isDeleted && isChosen && isInShard(subject, this.#services.settings);
    let entry = this.#entries.get(key);
    const isReplaced = entry !== undefined && entry.subject.infra.metadata.uid !== infra.metadata.uid;
    if (entry && (!isFollowed || isReplaced)) {
      this.#entries.delete(key);
      this.#drop(entry, isDeleted || isReplaced);
      entry = undefined;
    }
    if (!isFollowed) return;
    const before = entry?.subject;
    entry ??= { subject, events: new Events(this.#services.api, this.#services.runtime), failures: 0 };
    entry.subject = subject;
    this.#entries.set(key, entry);
    const hasChanged = !before || describeOrders(before) !== describeOrders(subject);
    if (!hasChanged && !hasProgressed(before, subject)) return;
    if (hasChanged) entry.running?.end(new Error('the cluster has changed'));
    entry.failures = 0;
    this.#start(entry);
  }

  listStatuses(): Status[] {
    return [...this.#entries.values()].flatMap(({ status }) => status ?? []);
  }

  /** Resolves when no work is running. */
  async settle(): Promise<void> {
    while (this.#pending.size) await Promise.all(this.#pending);
  }

  #start(entry: Entry): void {
    clearTimeout(entry.timer);
    entry.isDue = true;
    if (!entry.running) this.#track(this.#run(entry));
  }

  async #run(entry: Entry): Promise<void> {
    while (entry.isDue && !this.#signal.aborted) {
      entry.isDue = false;
      const { subject, events } = entry;
      const life = startLifetime(this.#signal);
      entry.running = life;
      const result = await reconcile(subject, { ...this.#services, events, signal: life.signal }).catch(() => {});
      const wasStopped = life.signal.aborted;
      life.end();
      entry.running = undefined;
      if (result && !wasStopped) this.#conclude(entry, subject, result);
    }
  }

  #conclude(entry: Entry, subject: Subject, result: Result): void {
    const { namespace, name } = (subject.cluster ?? subject.infra).metadata;
    const decision = decide(subject);
    entry.status = { ...result, namespace, name, mode: 'mode' in decision ? decision.mode : undefined };
    const { retry } = result;
    if (retry === undefined || entry.isDue || !this.#repeats) return;
    entry.failures = retry === 'backoff' ? entry.failures + 1 : 0;
    // The jitter spreads out the clusters, which all start together.
    const delayMs =
      retry === 'backoff' ? backoffMs(entry.failures, FIRST_RETRY_MS, MAX_RETRY_MS) : retry * (1 - Math.random() / 10);
    entry.timer = setTimeout(() => this.#start(entry), Math.min(delayMs, LONGEST_TIMER_MS));
  }

  #drop(entry: Entry, isGone: boolean): void {
    const { subject, events } = entry;
    clearTimeout(entry.timer);
    entry.isDue = false;
    entry.running?.end(new Error('the cluster is no longer followed'));
    if (isGone) this.#track(forget(subject, { ...this.#services, events, signal: this.#signal }));
  }

  #track(work: Promise<void>): void {
    const done = work
      .catch((error: unknown) =>
        this.#services.runtime.log.warn({ error: messageOf(error) }, 'a finalizer may be left'),
      )
      .finally(() => this.#pending.delete(done));
    this.#pending.add(done);
  }
}

/** Describes all that the work on a cluster obeys. If it changes, that work stops at once and starts again. */
function describeOrders(subject: Subject): string {
  const { infra, cluster } = subject;
  const annotations = [readAnnotation(subject, ALIAS), retainsVolumes(subject)];
  return JSON.stringify([decide(subject), isDeleting(infra), cluster && isDeleting(cluster), infra.spec, annotations]);
}

/** Whether something has happened that the next round of work should not wait for its timer to see. */
function hasProgressed(before: Subject, after: Subject): boolean {
  const wasRemoved = (finalizer?: string): boolean =>
    hasFinalizer(before.infra, finalizer) && !hasFinalizer(after.infra, finalizer);
  if (wasRemoved() || wasRemoved(getPlatform(after.infra).finalizer)) return true;
  // Each kind has its own watch, so a finalizer can appear after the label that asks for its removal.
  if (!isHeld(before.infra) && isHeld(after.infra) && isDestructive(decide(after), after.infra)) return true;
  return before.cluster?.status.deletingReason !== after.cluster?.status.deletingReason;
}

// `keep`, `unkeep` and `extend`, which differ only in the tag that they write.
import { RENEWED_KEY } from '../core/guards/extension-limit.ts';
import { assessLife } from '../core/guards/life.ts';
import { SHORTENED_KEY } from '../core/guards/memory.ts';
import { exceedsMaximum } from '../core/guards/protection.ts';
import { InventoryIndex } from '../core/inventory.ts';
import type { KeepRule } from '../core/keep.ts';
import { stripNamespace } from '../core/names/cluster-id.ts';
import { suggestClusterIds } from '../core/names/suggestions.ts';
import { Ownership } from '../core/ownership/ownership.ts';
import { command, option, phrase, type Phrase, type Wording } from '../core/phrase.ts';
import type { Plan } from '../core/plan/plan.ts';
import {
  type Change,
  describeProtection,
  type Extension,
  isGranted,
  isShortening,
  type Subject,
} from '../core/protect/candidates.ts';
import { concludeProtection, concludeShortening } from '../core/protect/outcome.ts';
import { formatRecordStepId, HOLDER_STEP, listRecordCandidates, planProtection } from '../core/protect/plan.ts';
import { hasTimeRecord, restsOnLongerTags } from '../core/protect/shorten.ts';
import { describeTagEntry } from '../core/reports/describe.ts';
import type { Entry, Report } from '../core/reports/model.ts';
import { concludeWith } from '../core/reports/outcome.ts';
import { gatherClusterFacts } from '../core/sweep/facts.ts';
import { formatIsoSeconds, formatIsoTime } from '../core/time.ts';
import { toSentence } from '../core/words.ts';
import { gatherFacts } from '../engine/guards/facts.ts';
import type { Group, Operation, RunSoFar } from '../engine/operation.ts';
import { Target } from '../engine/target.ts';
import { formatDuration, KEEP_KEY, type Resource, UsageError } from '../plugin/index.ts';
import { checkNaming, refuse } from './input.ts';

/** A longer extension is a typing mistake, or is better expressed by `keep`. */
const MAX_EXTENSION_YEARS = 10;
const MAX_YEAR_MS = 366 * 86_400_000;

export interface ProtectRequest {
  cluster: string;
  keep?: readonly KeepRule[];
}

export interface ExtendRequest extends ProtectRequest {
  /** Give exactly one of `forMs`, `until` and `cancel`. `until` is in milliseconds since 1970. */
  forMs?: number;
  until?: number;
  cancel?: boolean;
  /** Whether the new end also replaces a later one. */
  shorten?: boolean;
  /** The `maxExtension` of the target's sweep, if the command has a config that sets one. */
  maxExtensionMs?: number;
}

export const keep = defineProtection<ProtectRequest>('keep', () => ({ command: 'keep' }));

export const unkeep = defineProtection<ProtectRequest>('unkeep', () => ({ command: 'unkeep' }));

export const extend: Operation<ExtendRequest> = {
  ...defineProtection<ExtendRequest>('extend', toExtension),
  // A sweep uses the cloud's clock, so an extension that counted from a slow local clock could be over already.
  prepare: (target, request) => ({
    ...request,
    forMs: undefined,
    until: findExtensionEnd(request, target.cloudTime(), target.wording),
  }),
};

function toExtension({ until = 0, shorten, cancel }: ExtendRequest): Extension {
  if (cancel) return { command: 'extend', until, mode: 'cancel' };
  return { command: 'extend', until, mode: shorten ? 'shorten' : undefined };
}

/**
 * Returns when the extension ends, as a whole second. `given` is how the person wrote it, for error messages.
 */
export function findExtensionEnd(
  { forMs, until, shorten, cancel, maxExtensionMs }: ExtendRequest,
  now: number,
  wording: Wording,
  given: Phrase = 'the extension',
): number {
  if (cancel) {
    if (forMs !== undefined || until !== undefined || shorten)
      refuse(
        wording,
        phrase`${option('cancel')} ends the extension now, so it cannot be combined with ${option('forMs')}, ${option('until')} or ${option('shorten')}`,
      );
    return Math.floor(now / 1000) * 1000;
  }
  if ((forMs === undefined) === (until === undefined))
    refuse(wording, phrase`pass either ${option('forMs')} or ${option('until')}, to say when the extension ends`);
  const end = until ?? now + (forMs ?? 0);
  if (end <= now)
    refuse(wording, phrase`${given} does not end in the future. To end an extension now, use ${option('cancel')}`);
  if (maxExtensionMs !== undefined && end > now + maxExtensionMs)
    refuse(
      wording,
      phrase`${given} is longer than the maximum of ${formatDuration(maxExtensionMs)} that the config sets in maxExtension. Choose a shorter time, or ask the sweep's operator`,
    );
  if (end > now + MAX_EXTENSION_YEARS * MAX_YEAR_MS)
    refuse(
      wording,
      phrase`${given} is past the limit of ${String(MAX_EXTENSION_YEARS)} years. To protect the cluster with no end date, use keep`,
    );
  return Math.ceil(end / 1000) * 1000;
}

function defineProtection<Request extends ProtectRequest>(
  name: string,
  toChange: (request: Request) => Change,
): Operation<Request> {
  return {
    name,
    success: 'done',
    journal: {
      start: 'protection-requested',
      end: 'protection-result',
      describeRequest(request) {
        const change = toChange(request);
        return {
          cluster: stripNamespace(request.cluster),
          until: change.command === 'extend' ? formatIsoTime(change.until) : undefined,
          mode: change.command === 'extend' ? change.mode : undefined,
        };
      },
    },
    check: checkNaming,
    plan: async ({ target, inventory }, request) => ({
      groups: [new ProtectionGroup(target, inventory, request, toChange(request))],
    }),
  };
}

class ProtectionGroup implements Group {
  readonly plan: Plan;
  readonly #target: Target;
  readonly #change: Change;
  readonly #before: Subject;
  readonly #maxExtensionMs: number | undefined;
  #recordTime: string | undefined;

  constructor(target: Target, inventory: InventoryIndex, request: ExtendRequest, change: Change) {
    const cluster = stripNamespace(request.cluster);
    // No cluster is named, so that the scan is read as a sweep reads it.
    const ownership = new Ownership(inventory, { keep: request.keep });
    // Exit 0 would tell the owner of a mistyped id that the cluster is safe.
    if (!ownership.listMembers(cluster).length && !inventory.gaps.length) {
      const problem = `no resources of the cluster ${cluster} were found in ${target.description.label}`;
      const suggestions = suggestClusterIds(ownership, cluster).map(toSentence);
      throw new UsageError([`${problem}.`, ...suggestions].join(' '));
    }
    const isDead = assessLife(gatherFacts(target, ownership), cluster).state === 'remains';
    this.#target = target;
    this.#change = change;
    this.#before = { ownership, cluster, kinds: target.kinds, isDead };
    this.#maxExtensionMs = request.maxExtensionMs;
    this.#refuseOverlongTag();
    this.plan = this.#planFor(ownership);
  }

  async replan(inventory: InventoryIndex, _signal: AbortSignal, run?: RunSoFar): Promise<Plan> {
    return this.#planFor(new Ownership(inventory, this.#before.ownership.policy), run);
  }

  /** A refused tag is no failure if another resource took its place, so the last scan decides the outcome. */
  annotate(report: Report, { ownership, cluster }: Plan, run?: RunSoFar): Report {
    const protection = describeProtection(ownership, cluster, this.#target.cloudTime());
    if (!run || run.stopped !== undefined) return { ...report, ...protection };
    const refused = this.#findRefusedRecord(ownership.inventory, run);
    if (refused) {
      const note = `a sweep that has seen the keep tag will continue to keep the cluster, because ${KEEP_KEY}=false could not be written: ${refused.reason}`;
      const resources = [...report.resources, refused];
      return { ...report, ...protection, ...concludeWith('incomplete'), notes: [note, ...report.notes], resources };
    }
    const written = report.resources.filter(({ state }) => state === 'tagged' || state === 'unconfirmed');
    const hasTried = (isGranted(this.#before, this.#change) ? written : report.resources).length > 0;
    const facts = { hasTried, isKept: protection.kept !== undefined };
    const subject = { ...this.#before, ownership };
    const change = this.#change;
    const recordKey = isShortening(change) ? SHORTENED_KEY : RENEWED_KEY;
    const isRecorded = this.#recordTime !== undefined && hasTimeRecord(subject, recordKey, this.#recordTime);
    if (change.command === 'extend' && restsOnLongerTags(subject, change) && !isRecorded) {
      const note = `the cluster has a longer extension, but a sweep with maxExtension may no longer honour it, because the tag ${RENEWED_KEY} could not be written`;
      return { ...report, ...protection, ...concludeWith('incomplete'), notes: [note, ...report.notes] };
    }
    const { notes, ...conclusion } = isShortening(this.#change)
      ? concludeShortening(subject, this.#change, { hasTried, isRecorded })
      : concludeProtection(subject, this.#change, facts);
    if (conclusion.outcome === 'unchanged') notes.push(...this.#explainLongerExtension());
    const holderFailure = conclusion.exitCode ? run.findFailure(HOLDER_STEP) : undefined;
    if (holderFailure) notes.push(`a resource to hold the tag could not be created: ${holderFailure.reason}`);
    return { ...report, ...protection, ...conclusion, notes: [...notes, ...report.notes] };
  }

  #planFor(ownership: Ownership, run?: RunSoFar): Plan {
    return planProtection({ ...this.#before, ownership }, this.#change, {
      before: this.#before,
      marks: this.#target.userMarks.marks ?? [],
      hasFailed: (stepId) => run?.findFailure(stepId) !== undefined,
      getRecordTime: () => (this.#recordTime ??= formatIsoTime(this.#target.cloudTime())),
    });
  }

  /** Returns the end of an existing extension that is later than the one that a plain `extend` asks for. */
  #findLaterEnd(): number | undefined {
    const change = this.#change;
    if (change.command !== 'extend' || change.mode) return undefined;
    const { extendedTo = 0 } = gatherClusterFacts(this.#before.ownership, this.#before.cluster);
    return extendedTo > change.until ? extendedTo : undefined;
  }

  /** A sweep cuts such a tag short, so exit 0 would promise the owner a protection that may already be over. */
  #refuseOverlongTag(): void {
    const end = this.#findLaterEnd();
    const maxMs = this.#maxExtensionMs;
    if (end === undefined || maxMs === undefined || !exceedsMaximum(end, this.#target.cloudTime(), maxMs)) return;
    const problem = `the cluster ${this.#before.cluster} is already extended until ${formatIsoSeconds(end)}, but the sweep honours an extension for at most ${formatDuration(maxMs)} (maxExtension)`;
    refuse(this.#target.wording, phrase`${problem}. Add ${option('shorten')} to replace that extension`);
  }

  #explainLongerExtension(): string[] {
    const end = this.#findLaterEnd();
    if (end === undefined) return [];
    const cancel = command('extend', this.#before.cluster, option('cancel'));
    return [
      `the cluster is already extended until ${formatIsoSeconds(end)}, and extend only postpones`,
      this.#target.wording.say(
        phrase`to shorten the extension, run this command again with ${option('shorten')}. To cancel it, run ${cancel}`,
      ),
    ];
  }

  /** Describes the last refusal, if no resource accepted the `cloudreap-keep=false` of an `unkeep`. */
  #findRefusedRecord(lastScan: InventoryIndex, run: RunSoFar): Entry | undefined {
    const candidates = this.#change.command === 'unkeep' ? listRecordCandidates(this.#before) : [];
    const findFailure = (resource: Resource): ReturnType<RunSoFar['findFailure']> =>
      run.findFailure(formatRecordStepId(resource));
    const last = candidates.findLast(findFailure);
    // A candidate that has been deleted meanwhile did not refuse the tag, but it does not have the tag either.
    const mayHaveTag = (resource: Resource): boolean =>
      !findFailure(resource) && lastScan.get(resource.key) !== undefined;
    if (!last || candidates.some(mayHaveTag)) return undefined;
    return {
      ...describeTagEntry(this.plan, last, this.#target.wording),
      state: 'failed',
      action: 'tag',
      ...findFailure(last),
    };
  }
}

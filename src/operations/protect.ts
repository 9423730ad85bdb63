// `keep`, `unkeep` and `extend`, which differ only in the tag that they write.
import { assessLife } from '../core/guards/life.ts';
import { InventoryIndex } from '../core/inventory.ts';
import type { KeepRule } from '../core/keep.ts';
import { stripNamespace } from '../core/names/cluster-id.ts';
import { suggestClusterIds } from '../core/names/suggestions.ts';
import { Ownership } from '../core/ownership/ownership.ts';
import { option, phrase, type Phrase, type Wording } from '../core/phrase.ts';
import type { Plan } from '../core/plan/plan.ts';
import { type Change, describeProtection, isGranted, type Subject } from '../core/protect/candidates.ts';
import { concludeProtection } from '../core/protect/outcome.ts';
import { formatRecordStepId, HOLDER_STEP, listRecordCandidates, planProtection } from '../core/protect/plan.ts';
import { describeTagEntry } from '../core/reports/describe.ts';
import type { Entry, Report } from '../core/reports/model.ts';
import { concludeWith } from '../core/reports/outcome.ts';
import { formatIsoTime } from '../core/time.ts';
import { gatherFacts } from '../engine/guards/facts.ts';
import type { Group, Operation, RunSoFar } from '../engine/operation.ts';
import { Target } from '../engine/target.ts';
import { KEEP_KEY, type Resource, UsageError } from '../plugin/index.ts';
import { checkNaming, refuse } from './input.ts';

/** No command can shorten an extension, so a typing mistake must not protect a cluster for ever. */
const MAX_EXTENSION_YEARS = 10;
const MAX_YEAR_MS = 366 * 86_400_000;

export interface ProtectRequest {
  cluster: string;
  keep?: readonly KeepRule[];
}

export interface ExtendRequest extends ProtectRequest {
  /** Give exactly one of `forMs` and `until`. `until` is in milliseconds since 1970. */
  forMs?: number;
  until?: number;
}

export const keep = defineProtection<ProtectRequest>('keep', () => ({ command: 'keep' }));

export const unkeep = defineProtection<ProtectRequest>('unkeep', () => ({ command: 'unkeep' }));

export const extend: Operation<ExtendRequest> = {
  ...defineProtection<ExtendRequest>('extend', ({ until = 0 }) => ({ command: 'extend', until })),
  // A sweep uses the cloud's clock, so an extension that counted from a slow local clock could be over already.
  prepare: (target, request) => ({
    ...request,
    forMs: undefined,
    until: findExtensionEnd(request, target.cloudTime(), target.wording),
  }),
};

/**
 * Returns when the extension ends, rounded up to a whole second. `given` is how the person wrote it, for error
 * messages.
 */
export function findExtensionEnd(
  { forMs, until }: ExtendRequest,
  now: number,
  wording: Wording,
  given: Phrase = 'the extension',
): number {
  if ((forMs === undefined) === (until === undefined))
    refuse(wording, phrase`pass either ${option('forMs')} or ${option('until')}`);
  const end = until ?? now + (forMs ?? 0);
  if (end <= now) refuse(wording, phrase`${given} does not end in the future, and extend only postpones`);
  if (end > now + MAX_EXTENSION_YEARS * MAX_YEAR_MS)
    refuse(wording, phrase`${given} is past the limit of ${String(MAX_EXTENSION_YEARS)} years; use keep`);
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

  constructor(target: Target, inventory: InventoryIndex, request: ProtectRequest, change: Change) {
    const cluster = stripNamespace(request.cluster);
    // No cluster is named, so that the scan is read as a sweep reads it.
    const ownership = new Ownership(inventory, { keep: request.keep });
    // Exit 0 would tell the owner of a mistyped id that the cluster is safe.
    if (!ownership.listMembers(cluster).length && !inventory.gaps.length) {
      const lines = [
        `nothing of ${cluster} is in ${target.description.label}`,
        ...suggestClusterIds(ownership, cluster),
      ];
      throw new UsageError(lines.join('; '));
    }
    const isDead = assessLife(gatherFacts(target, ownership), cluster).state === 'remains';
    this.#target = target;
    this.#change = change;
    this.#before = { ownership, cluster, kinds: target.kinds, isDead };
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
      const note = `a sweep that has seen the keep tag will go on sparing the cluster, because ${KEEP_KEY}=false could not be written: ${refused.reason}`;
      const resources = [...report.resources, refused];
      return { ...report, ...protection, ...concludeWith('incomplete'), notes: [note, ...report.notes], resources };
    }
    const written = report.resources.filter(({ state }) => state === 'tagged' || state === 'unconfirmed');
    const hasTried = (isGranted(this.#before, this.#change) ? written : report.resources).length > 0;
    const facts = { hasTried, isKept: protection.kept !== undefined };
    const { notes, ...conclusion } = concludeProtection({ ...this.#before, ownership }, this.#change, facts);
    const holderFailure = conclusion.exitCode ? run.findFailure(HOLDER_STEP) : undefined;
    if (holderFailure) notes.push(`a resource to hold the tag could not be created: ${holderFailure.reason}`);
    return { ...report, ...protection, ...conclusion, notes: [...notes, ...report.notes] };
  }

  #planFor(ownership: Ownership, run?: RunSoFar): Plan {
    return planProtection({ ...this.#before, ownership }, this.#change, {
      before: this.#before,
      marks: this.#target.userMarks.marks ?? [],
      hasFailed: (stepId) => run?.findFailure(stepId) !== undefined,
    });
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

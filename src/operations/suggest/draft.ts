// What the suggesters share: their input, and how a plan becomes an entry of "What to do".
import { type Action, type Effect, estimateSize } from '../../core/audit/actions.ts';
import type { AuditRequest } from '../../core/audit/scan.ts';
import { sumUsage } from '../../core/audit/summary.ts';
import type { AuditPart } from '../../core/audit/types.ts';
import type { Price } from '../../core/cost/prices.ts';
import { sumCosts } from '../../core/cost/total.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import { option } from '../../core/phrase.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { listEntries } from '../../core/reports/describe.ts';
import { concludeRun } from '../../core/reports/outcome.ts';
import type { OutsideFacts } from '../../engine/guards/facts.ts';
import type { GuardSources } from '../../engine/guards/sources.ts';
import type { Target } from '../../engine/target.ts';
import { copyWith, type Resource } from '../../plugin/index.ts';
import { filterByState, groupByAction } from '../../report/plan/entries.ts';
import type { PlanBudget } from './budget.ts';

/** A finished audit of one target, with all that it was made from. */
export interface Audited {
  target: Target;
  ownership: Ownership;
  request: AuditRequest;
  part: AuditPart;
  /** What the config's sources said, if there is a config. */
  sources?: GuardSources;
  outside?: OutsideFacts;
  signal: AbortSignal;
}

export type Finding = Pick<Resource, 'key' | 'kind' | 'id' | 'name' | 'usage'> & Price;

export interface Draft extends Pick<Action, 'type' | 'cluster' | 'command'> {
  findings: readonly Finding[];
  cautions?: readonly (string | undefined)[];
  /** The plan that `command` would make from this scan. A command without a plan is suggested as a dry run. */
  plan?: Plan;
}

/** Drafts the entries for one kind of command. `covered` has the keys of the findings in earlier entries. */
export type Suggester = (
  audited: Audited,
  budget: PlanBudget,
  covered: ReadonlySet<string>,
) => Draft[] | Promise<Draft[]>;

function toReference({ key, kind, id, name }: Omit<Finding, 'usage'>): Action['resources'][number] {
  return { key, kind, id, name };
}

export function completeDraft({ target, part }: Audited, draft: Draft): Action {
  const { type, cluster, command, findings, cautions = [], plan } = draft;
  const largestFirst = findings
    .map((finding) => ({ finding, size: estimateSize(1, finding.usage) }))
    .sort((a, b) => b.size - a.size);
  return {
    target: part.target.key,
    type,
    cluster,
    resources: largestFirst.map(({ finding }) => toReference(finding)),
    usage: sumUsage(findings),
    cost: target.prices && sumCosts(target.prices.currency, findings),
    command: command && !plan ? `${command} ${target.wording.say(option('dryRun'))}` : command,
    cautions: [...new Set(cautions.filter((caution) => caution !== undefined))],
    effect: command && plan ? describeEffect(target, plan) : undefined,
  };
}

/** Counts as the command's own dry run does, so that the two show the same figures. */
function describeEffect({ wording }: Target, plan: Plan): Effect {
  const resources = listEntries(plan, wording);
  const { deleted, detached, remaining } = groupByAction({ resources });
  const failedListings = (plan.gaps ?? plan.ownership.inventory.gaps).length;
  const { outcome } = concludeRun(plan, resources, { success: 'planned', isUnfinished: failedListings > 0 });
  return {
    outcome: outcome as Effect['outcome'],
    delete: deleted.map((entry) => copyWith(toReference(entry), { holdsData: entry.holdsData, dataGb: entry.dataGb })),
    detach: detached.map(toReference),
    tag: plan.tags ? filterByState({ resources }, 'planned').map(toReference) : [],
    blocked: remaining.map((entry) => copyWith(toReference(entry), { reason: entry.reason, remedy: entry.remedy })),
    failedListings,
  };
}

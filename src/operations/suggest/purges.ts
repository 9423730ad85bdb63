// Suggests `purge` for the idle resources that no prune deletes, such as networks, routers and snapshots.
import { formatExactDuration } from '../../core/audit/removal.ts';
import { isMachine } from '../../core/inventory.ts';
import { command, option, type OptionUse } from '../../core/phrase.ts';
import { DEFAULT_OLDER_THAN_MS } from '../../core/prune/plan.ts';
import { Candidates } from '../../core/purge/candidates.ts';
import { planPurge, type PurgePlan } from '../../core/purge/plan.ts';
import { indexReferences } from '../../core/purge/policy.ts';
import type { Named } from '../../core/purge/scope.ts';
import { pluralize } from '../../core/words.ts';
import { gatherFacts } from '../../engine/guards/facts.ts';
import { groupBy, type Resource } from '../../plugin/index.ts';
import { formatFlag } from '../../report/phrases.ts';
import type { PlanBudget } from './budget.ts';
import type { Audited, Draft } from './draft.ts';

/** More ids would make a command that nobody can read. A later audit suggests the rest. */
const MAX_IDS = 200;
/** Each folder gets a command, and each command is planned from the whole scan. */
const MAX_COMMANDS = 5;

/**
 * Each command names its resources by id, and is a dry run. Only a purge's own scan reads what other projects may use,
 * so an audit cannot promise what it will delete.
 */
export function suggestPurges(audited: Audited, _budget: PlanBudget, covered: ReadonlySet<string>): Draft[] {
  const { target, request } = audited;
  const { purgeSetting, projectName = '' } = target;
  if (!purgeSetting || request.cluster !== undefined || target.skippedVitalService !== undefined) return [];
  const { takes } = purgeSetting;
  const findName = (resource: Resource): string => (takes === 'target' ? projectName : findLocation(audited, resource));
  const located = listIdle(audited, covered).filter(findName);
  const groups = takes === 'path' ? [...groupBy(located, findName).values()] : [located];
  return groups
    .filter((resources) => resources.some(({ key }) => !covered.has(key)))
    .slice(0, MAX_COMMANDS)
    .map((resources) => {
      const plan = (only: readonly Resource[]): PurgePlan =>
        planIdle(audited, { ...purgeSetting, names: [...new Set(only.map(findName))] }, only);
      const first = plan(resources);
      // The steps are in the order of deletion, so the first ones do not wait for the rest.
      const candidates = new Set(resources);
      const deleted = [...first.removals.keys()].filter((one) => candidates.has(one)).slice(0, MAX_IDS);
      return draftPurge(audited, deleted.length < MAX_IDS ? first : plan(deleted), deleted, findName, covered);
    });
}

/**
 * Lists the idle resources of the kinds that a prune never deletes, and those of a suggested prune that are in their way.
 * If a prune has a reason to keep a resource, the purge is not offered as a way around that reason.
 */
function listIdle({ ownership, request, part }: Audited, covered: ReadonlySet<string>): Resource[] {
  const { inventory } = ownership;
  const { olderThanMs = DEFAULT_OLDER_THAN_MS, orphans } = request;
  const mayUseData = orphans
    ? orphans.references.checkData() !== undefined
    : ownership.clusters().some((cluster) => ownership.listMembers(cluster).some(isMachine));
  const due = part.unowned.filter(({ kept, idleSeconds = Infinity }) => !kept && idleSeconds * 1000 >= olderThanMs);
  const pruned = new Set(due.flatMap(({ key }) => (covered.has(key) ? key : [])));
  const found = new Set(
    due
      .flatMap(({ key, reportOnly }) => (reportOnly ? (inventory.get(key) ?? []) : []))
      .filter((one) => !(one.holdsData && mayUseData) && !orphans?.references.findReferrer(one, '')),
  );
  for (const resource of found) {
    for (const { from, link } of inventory.incoming(resource))
      if (link.relation !== 'precedes' && (pruned.has(from.key) || from.host !== undefined)) found.add(from);
  }
  return [...found].filter(({ host }) => host === undefined);
}

function findLocation({ ownership }: Audited, { locatedIn = '' }: Resource): string {
  return ownership.inventory.get(locatedIn)?.location ?? '';
}

function planIdle(
  { target, ownership, request, outside }: Audited,
  named: Named,
  only: readonly Resource[],
): PurgePlan {
  const guards = gatherFacts(target, ownership, outside);
  const { olderThanMs = DEFAULT_OLDER_THAN_MS } = request;
  const policy = { olderThanMs, now: guards.now, data: true, only: indexReferences(only.map(({ key }) => key)) };
  const facts = {
    guards,
    chosen: new Set<string>(),
    states: [],
    clusterKeys: new Set<string>(),
    canLabel: () => false,
  };
  return planPurge(new Candidates(ownership, named, policy), facts, {});
}

function draftPurge(
  { target, request, part }: Audited,
  plan: PurgePlan,
  listed: readonly Resource[],
  findName: (resource: Resource) => string,
  covered: ReadonlySet<string>,
): Draft {
  const { olderThanMs = DEFAULT_OLDER_THAN_MS, flags = [], pruneFlags = [] } = request;
  const resources = listed.filter((one) => plan.removals.has(one));
  const key = target.purgeSetting?.key ?? '';
  // Projects in different domains can have the same name.
  const names = target.purgeSetting?.takes === 'target' ? target.projectId : [...new Set(resources.map(findName))];
  const args: (string | OptionUse)[] = [
    ...flags,
    ...pruneFlags.filter((use) => use.option !== 'olderThanMs'),
    ...(flags.includes(formatFlag(key)) ? [] : [option(key, names)]),
    option('olderThanMs', formatExactDuration(olderThanMs)),
    ...(resources.some((one) => plan.picked.data?.has(one)) ? [option('data')] : []),
    option(
      'only',
      resources.map(({ id }) => id),
    ),
  ];
  const keys = new Set(resources.map((one) => one.key));
  const findings = part.unowned.filter((one) => keys.has(one.key) && !covered.has(one.key));
  const others = resources.length - findings.length;
  return {
    type: 'purge',
    findings,
    command: target.wording.formatCommandLine(command('purge', ...args)),
    cautions: [
      'an idle resource may still be wanted, so ask its owner first',
      others
        ? `the command also names ${pluralize(others, 'idle resource')} that a prune in this list deletes`
        : undefined,
    ],
  };
}

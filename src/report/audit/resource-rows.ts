// The rows of an audit's HTML table.
import type { Action } from '../../core/audit/actions.ts';
import type { AuditReport, UsedResource } from '../../core/audit/types.ts';
import type { Price } from '../../core/cost/prices.ts';
import { formatCostCell } from '../cost.ts';
import type { ResourceRow } from '../html/resource-table.ts';
import { type Row, toLeakRow, toOrphanRow, toResourceRow, toUnownedRow } from '../rows.ts';
import { formatAge, formatUsage, LEAK_WORDS } from '../wording.ts';
import { describeAction } from './action-words.ts';

type Advice = Pick<ResourceRow, 'command' | 'caution' | 'effect'>;
type Listed = Row & Price & { key: string; also?: string };

const NO_ADVICE: Advice = { command: undefined, caution: undefined, effect: undefined };
const identify = ({ target, key }: { target?: string; key: string }): string => `${target} ${key}`;

/** A row offers the same command as its entry in "What to do", with the same statement of what it changes. */
export function* listResourceRows(report: AuditReport): Generator<ResourceRow> {
  const adviceByRow = new Map<string, Advice>();
  for (const action of report.actions.toReversed()) {
    const advice = toAdvice(action);
    for (const { key } of action.resources) adviceByRow.set(identify({ target: action.target, key }), advice);
  }
  for (const row of listFindings(report)) {
    const isPriced = row.monthlyCost !== undefined || row.missingRates !== undefined;
    const cost = isPriced ? formatCostCell(row, report.cost?.currency) : undefined;
    yield { ...row, cost, ...(adviceByRow.get(identify(row)) ?? NO_ADVICE) };
  }
}

function toAdvice(action: Action): Advice {
  const { title, change, verdict, warnings } = describeAction(action, false);
  return { command: action.command, caution: warnings.join(' '), effect: `${title}. ${change} ${verdict}`.trim() };
}

/** The table uses the first row of each resource, so the rows that say the most come first. */
function* listFindings(report: AuditReport): Generator<Listed> {
  const leaks = new Map(report.leaks.map((leak) => [identify(leak), leak]));
  for (const orphan of report.orphans) {
    const leak = leaks.get(identify(orphan));
    const evidence = [...new Set([...orphan.evidence, ...(leak?.evidence ?? [])])];
    const also = leak && `leak: ${LEAK_WORDS[leak.type]}`;
    yield { ...orphan, ...toOrphanRow(orphan), verdict: leak?.verdict, producer: leak?.producer, evidence, also };
  }
  for (const leak of report.leaks) yield { ...leak, ...toLeakRow(leak) };
  for (const resource of report.unowned) {
    const { idleSeconds, owner, usage } = resource;
    const notes = [
      formatUsage(usage),
      idleSeconds && `idle for at least ${formatAge(idleSeconds)}`,
      owner && `owner ${owner}`,
    ];
    yield { ...resource, ...toUnownedRow(resource), note: notes.filter(Boolean).join('; ') };
  }
  yield* listClusterRows(report, ['marked', 'inherited', 'kept']);
  for (const resource of report.untagged) {
    const { missingTags } = resource;
    yield toUsedRow(
      resource,
      'untagged',
      missingTags ? `it lacks these tags: ${missingTags.join(', ')}` : 'it has no tags',
    );
  }
  for (const { tags, resources } of report.groups) {
    const evidence = tags.length ? `tagged ${tags.join(', ')}` : 'it cannot be tagged';
    for (const resource of resources) yield toUsedRow(resource, 'in use', evidence);
  }
  yield* listClusterRows(report, ['suspected', 'borrowed', 'foreign']);
  // A command may also delete what no list of the audit has, such as a part that the cloud made for an idle resource.
  for (const { target, cluster, effect } of report.actions) {
    for (const one of effect ? [...effect.delete, ...effect.detach, ...effect.blocked] : [])
      yield { ...one, record: 'resource', target, cluster, state: 'part' };
  }
}

function toUsedRow(resource: UsedResource, state: string, evidence: string): Listed {
  return { ...resource, record: 'resource', state, evidence: [evidence], note: formatUsage(resource.usage) };
}

function* listClusterRows(report: AuditReport, verdicts: readonly string[]): Generator<Listed> {
  const now = Date.parse(report.generatedAt);
  for (const { id, target, resources } of report.clusters) {
    for (const entry of resources) {
      if (!verdicts.includes(entry.verdict)) continue;
      // An audit deletes nothing, and the word "planned" would alarm the owner of a running cluster.
      const state = { planned: 'owned', stays: 'kept' }[entry.state as string] ?? entry.state;
      yield { ...toResourceRow(entry, target, id, now), key: entry.key, state };
    }
  }
}

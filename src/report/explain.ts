import type { ExplainReport, Explanation } from '../core/explain.ts';
import { formatName } from '../core/inventory.ts';
import { columns, plural } from './plain.ts';
import { capped, noteLines, page, section } from './text-layout.ts';
import { formatGap, formatBlock, formatScanned } from './wording.ts';

export function renderExplainText({ query, target, resources, gaps, scanned, skipped, notes }: ExplainReport): string {
  const nothing = gaps.length
    ? `Nothing that could be read in ${target.label} has the id or name ${query}.`
    : `Nothing in ${target.label} has the id or name ${query}. Looked at: ${formatScanned(scanned)}.`;
  const count = resources.length > 1 ? `${resources.length} resources fit ${query} in` : 'In';
  return page([
    resources.length ? `${count} ${target.label}:` : nothing,
    ...noteLines(notes),
    ...resources.flatMap(explanationLines),
    ...section('Could not see', gaps, () => columns(gaps.map((gap) => [gap.scope, formatGap(gap)]))),
    ...(skipped.length ? ['', `Skipped on purpose: ${skipped.join(', ')}`] : []),
    ...(gaps.length ? ['', `Incomplete: ${plural(gaps.length, 'gap')} may hide part of the answer.`] : []),
  ]);
}

function explanationLines(entry: Explanation): string[] {
  const { cluster, verdict, chain, related } = entry;
  const byKey = new Map(related.map((other) => [other.key, formatName(other)]));
  const named = (keys: readonly string[] | string = []): string[] =>
    capped(
      [keys].flat().map((key) => byKey.get(key) ?? key),
      '',
    );
  const ancestry = chain.slice(1).map((link) => `${formatName(link)}: ${link.evidence.join('; ')}`);
  const facts: [string, string | readonly string[] | undefined][] = [
    ['Verdict', cluster === undefined ? verdict : `${verdict}, for cluster ${cluster}`],
    ['Evidence', [...entry.evidence, ...ancestry]],
    ['Lacks', entry.missingMark],
    ['Producer', entry.producer],
    ['Created', entry.createdAt],
    ['Idle', entry.idle],
    ['Entry in', named(entry.host)],
    ['A destroy', fateOf(entry)],
    ['A prune', entry.orphan && pruneFateOf(entry.orphan)],
    ['Goes with', named(entry.goesWith)],
    ['Waits for', [...named(entry.waitsFor), ...(entry.waitsForMachines ? ['the machines in the plan'] : [])]],
    ['Waiting for it', named(entry.waitedForBy)],
    ['Takes along', named(entry.carries)],
    ['Held by', named(entry.heldBy)],
    ['Holds', named(entry.holds)],
  ];
  const rows = facts.flatMap(([label, value = []]) => [value].flat().map((line, index) => [index ? '' : label, line]));
  return ['', `${formatName(entry)}${entry.name && entry.name !== entry.id ? ` (${entry.id})` : ''}`, ...columns(rows)];
}

function fateOf(entry: Explanation): string {
  if (entry.action === 'detach') return 'removes this entry, and deletes nothing by it';
  if (entry.action === 'delete') return entry.holdsData ? 'deletes it, with the data in it' : 'deletes it';
  if (entry.verdict === 'suspected' && !entry.reason) return `leaves it; ${entry.remedy}`;
  const hold = formatBlock(entry);
  return `leaves it${entry.state === 'stays' ? '' : `, ${entry.state}`}${hold ? `: ${hold}` : ''}`;
}

function pruneFateOf({ state, evidence, ...hold }: NonNullable<Explanation['orphan']>): string {
  return state === 'planned' ? `removes it: ${evidence[0]}` : `leaves it: ${formatBlock(hold)}`;
}

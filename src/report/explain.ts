import type { ExplainReport, Explanation } from '../core/explain.ts';
import { formatName } from '../core/inventory.ts';
import { pluralize } from '../core/words.ts';
import { alignColumns, truncateLines, renderNotes, joinLines, renderSection } from './text-layout.ts';
import { formatFailedListing, formatBlock, formatScanned } from './wording.ts';

export function renderExplainText({ query, target, resources, gaps, scanned, skipped, notes }: ExplainReport): string {
  const nothing = gaps.length
    ? `Nothing that could be read in ${target.label} has the id or name ${query}.`
    : `Nothing in ${target.label} has the id or name ${query}. Looked at: ${formatScanned(scanned)}.`;
  const count = resources.length > 1 ? `${resources.length} resources fit ${query} in` : 'In';
  return joinLines([
    resources.length ? `${count} ${target.label}:` : nothing,
    ...renderNotes(notes),
    ...resources.flatMap(renderExplanation),
    ...renderSection('Could not see', gaps, () =>
      alignColumns(gaps.map((gap) => [gap.scope, formatFailedListing(gap)])),
    ),
    ...(skipped.length ? ['', `Skipped on purpose: ${skipped.join(', ')}`] : []),
    ...(gaps.length ? ['', `Incomplete: ${pluralize(gaps.length, 'gap')} may hide part of the answer.`] : []),
  ]);
}

function renderExplanation(entry: Explanation): string[] {
  const { cluster, verdict, chain, related } = entry;
  const byKey = new Map(related.map((other) => [other.key, formatName(other)]));
  const listNames = (keys: readonly string[] | string = []): string[] =>
    truncateLines(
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
    ['Entry in', listNames(entry.host)],
    ['A destroy', describeDestroyAction(entry)],
    ['A prune', entry.orphan && describePruneAction(entry.orphan)],
    ['Goes with', listNames(entry.goesWith)],
    ['Waits for', [...listNames(entry.waitsFor), ...(entry.waitsForMachines ? ['the machines in the plan'] : [])]],
    ['Waiting for it', listNames(entry.waitedForBy)],
    ['Takes along', listNames(entry.carries)],
    ['Held by', listNames(entry.heldBy)],
    ['Holds', listNames(entry.holds)],
  ];
  // A fact with several values takes several rows, and only the first shows the label.
  const rows = facts.flatMap(([label, value = []]) => [value].flat().map((line, index) => [index ? '' : label, line]));
  const idSuffix = entry.name && entry.name !== entry.id ? ` (${entry.id})` : '';
  return ['', `${formatName(entry)}${idSuffix}`, ...alignColumns(rows)];
}

function describeDestroyAction(entry: Explanation): string {
  if (entry.action === 'detach') return 'removes this entry, and deletes nothing by it';
  if (entry.action === 'delete') return entry.holdsData ? 'deletes it, with the data in it' : 'deletes it';
  if (entry.verdict === 'suspected' && !entry.reason) return `leaves it; ${entry.remedy}`;
  const block = formatBlock(entry);
  return `leaves it${entry.state === 'stays' ? '' : `, ${entry.state}`}${block ? `: ${block}` : ''}`;
}

function describePruneAction({ state, evidence, ...block }: NonNullable<Explanation['orphan']>): string {
  return state === 'planned' ? `removes it: ${evidence[0]}` : `leaves it: ${formatBlock(block)}`;
}

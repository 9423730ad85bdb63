import type { ExplainReport, Explanation } from '../core/explain.ts';
import { formatName } from '../core/inventory.ts';
import { pluralize, toSentence } from '../core/words.ts';
import { layOut, type Layout, type Part } from './layout.ts';
import { renderCoverage, renderFailedListings } from './text-parts.ts';
import { formatBlock, formatNotes } from './wording.ts';

const VERDICTS: Readonly<Record<Explanation['verdict'], (cluster: string) => string>> = {
  marked: (cluster) => `It belongs to ${cluster}, by its tags or its name.`,
  inherited: (cluster) => `It belongs to ${cluster}, through its parent.`,
  borrowed: (cluster) => `It does not belong to ${cluster}, which only uses it.`,
  suspected: (cluster) => `It may belong to ${cluster}, but nothing proves it.`,
  kept: (cluster) => `It belongs to ${cluster}, and is protected.`,
  foreign: (cluster) => `It is not part of ${cluster}.`,
};

export function renderExplainText(report: ExplainReport, layout: Layout = {}): string {
  const { query, target, resources, gaps, notes } = report;
  const nothing = `No resource${gaps.length ? ' that could be listed' : ''} in ${target.label} has the id or name ${query}.`;
  const count = resources.length > 1 ? `${resources.length} resources match ${query} in` : 'In';
  const coverage = renderCoverage(report, layout);
  const parts = [
    resources.length ? `${count} ${target.label}:` : nothing,
    ...formatNotes(notes),
    ...resources.flatMap(renderExplanation),
    ...renderFailedListings(gaps),
    ...(coverage.length ? ['', ...coverage] : []),
    ...(gaps.length ? ['', `Incomplete: ${pluralize(gaps.length, 'listing')} failed, so this may not be all.`] : []),
  ];
  return layOut(parts, layout);
}

function renderExplanation(entry: Explanation): Part[] {
  const { cluster, verdict, chain, related } = entry;
  const byKey = new Map(related.map((other) => [other.key, formatName(other)]));
  const listNames = (keys: readonly string[] | string = []): string[] =>
    [keys].flat().map((key) => byKey.get(key) ?? key);
  const ancestry = chain.slice(1).map((link) => `${formatName(link)}: ${link.evidence.join('; ')}`);
  const facts: [string, string | readonly string[] | undefined][] = [
    [
      'Ownership',
      cluster === undefined
        ? `It belongs to no cluster${verdict === 'kept' ? ', and is protected' : ''}.`
        : VERDICTS[verdict](`cluster ${cluster}`),
    ],
    ['Evidence', [...entry.evidence, ...ancestry]],
    ['Missing', entry.missingMark],
    ['Created by', entry.producer],
    ['Created at', entry.createdAt],
    ['Idle', entry.idle],
    ['Attached to', listNames(entry.host)],
    ['On destroy', describeDestroyAction(entry)],
    ['On prune', entry.orphan && describePruneAction(entry.orphan)],
    ['Deleted with', listNames(entry.goesWith)],
    ['Deleted after', [...listNames(entry.waitsFor), ...(entry.waitsForMachines ? ['the machines in the plan'] : [])]],
    ['Deleted before', listNames(entry.waitedForBy)],
    ['Also deletes', listNames(entry.carries)],
    ['Blocked by', listNames(entry.heldBy)],
    ['Blocks', listNames(entry.holds)],
  ];
  // A fact with several values takes several rows, and only the first shows the label.
  const rows = facts.flatMap(([label, value = []]) => [value].flat().map((line, index) => [index ? '' : label, line]));
  const idSuffix = entry.name && entry.name !== entry.id ? ` (${entry.id})` : '';
  return ['', `${formatName(entry)}${idSuffix}`, { rows, isComplete: true }];
}

function describeDestroyAction(entry: Explanation): string {
  if (entry.action === 'detach') return 'It is detached. The resource that contains it is kept.';
  if (entry.action === 'delete') return entry.holdsData ? 'It is deleted, with its data.' : 'It is deleted.';
  const outcome = { blocked: 'It is blocked.', held: 'Its deletion is postponed.' }[entry.state as string];
  return [outcome ?? 'It is kept.', formatBlock(entry)].filter(Boolean).join(' ');
}

function describePruneAction({ state, evidence, ...block }: NonNullable<Explanation['orphan']>): string {
  return state === 'planned'
    ? `It is deleted. ${toSentence(evidence[0] ?? '')}`
    : `It is skipped. ${formatBlock(block)}`;
}

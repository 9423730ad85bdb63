// Combines the reports of several clusters into one.
import { combineCosts } from '../cost/total.ts';
import type { Entry, Report } from './model.ts';
import { concludeWith } from './outcome.ts';

/** The fields that describe the run as a whole, whichever clusters were chosen. */
export type SharedFacts = Pick<
  Report,
  'type' | 'command' | 'target' | 'scanned' | 'skipped' | 'gaps' | 'notes' | 'passedOver'
>;

export function combineReports(shared: SharedFacts, parts: readonly Report[], isIncomplete: boolean): Report {
  const { type, command, target, scanned, skipped, notes, passedOver } = shared;
  const allGaps = [...shared.gaps, ...parts.flatMap((part) => part.gaps)];
  const gaps = [...new Map(allGaps.map((gap) => [`${gap.scope} ${gap.message}`, gap])).values()];
  return {
    schemaVersion: 1,
    type,
    command,
    target,
    ...concludeWith(gaps.length || isIncomplete ? 'incomplete' : findWorstOutcome(parts)),
    scanned,
    skipped,
    gaps,
    notes,
    clusters: parts.map((part) => ({ ...part, notes: part.notes.filter((note) => !notes.includes(note)) })),
    passedOver,
    cost: combineCosts(parts.map(({ cost }) => cost)),
    resources: listOnce(parts),
  };
}

function findWorstOutcome(parts: readonly Report[]): Report['outcome'] {
  const worst =
    parts.find(({ outcome }) => outcome === 'incomplete') ??
    parts.find(({ outcome }) => outcome === 'blocked') ??
    parts.find(({ outcome }) => outcome !== 'nothing-found');
  return worst?.outcome ?? 'nothing-found';
}

/**
 * Lists each resource once. One cluster's resource may also appear in another's report because it blocks a deletion
 * there. The entry from its owner's report is preferred.
 */
function listOnce(parts: readonly Report[]): Entry[] {
  const entries = new Map<string, Entry>();
  for (const { cluster, resources } of parts) {
    for (const entry of resources) {
      const isOwn = entry.state !== 'stays' || entry.verdict === 'kept';
      if (isOwn || !entries.has(entry.key)) entries.set(entry.key, { ...entry, cluster });
    }
  }
  return [...entries.values()];
}

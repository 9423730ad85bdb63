// Combines the reports of several clusters into one.
import { copyWith } from '../../plugin/index.ts';
import { combineCosts } from '../cost/total.ts';
import type { Entry, Report } from './model.ts';
import { concludeWith } from './outcome.ts';

/** The fields that describe the run as a whole, whichever clusters were chosen. */
export type SharedFacts = Pick<
  Report,
  'type' | 'command' | 'target' | 'scope' | 'scanned' | 'skipped' | 'gaps' | 'notes' | 'passedOver'
>;

/** A part that names no cluster has the resources that a purge picks one by one. It gets no entry in `clusters`. */
export function combineReports(shared: SharedFacts, parts: readonly Report[], isIncomplete: boolean): Report {
  const { type, command, target, scope, scanned, skipped, passedOver } = shared;
  const unowned = parts.find(({ cluster }) => cluster === undefined);
  const notes = [...new Set([...shared.notes, ...(unowned?.notes ?? [])])];
  const unownedKeys = new Set(unowned?.resources.map(({ key }) => key));
  // A cluster reports what it borrows as kept, but a purge decides about that separately.
  const clusters = parts
    .filter((part) => part !== unowned)
    .map((part) => ({
      ...part,
      notes: part.notes.filter((note) => !notes.includes(note)),
      resources: part.resources.filter(({ key, state }) => state !== 'stays' || !unownedKeys.has(key)),
    }));
  const allGaps = [...shared.gaps, ...parts.flatMap((part) => part.gaps)];
  const gaps = [...new Map(allGaps.map((gap) => [`${gap.scope} ${gap.message}`, gap])).values()];
  return {
    schemaVersion: 1,
    type,
    command,
    target,
    scope,
    ...concludeWith(gaps.length || isIncomplete ? 'incomplete' : findWorstOutcome(parts)),
    scanned,
    skipped,
    gaps,
    notes,
    clusters,
    passedOver,
    cost: combineCosts(parts.map(({ cost }) => cost)),
    resources: listOnce(unowned ? [...clusters, unowned] : clusters),
  };
}

/** Splits a report into one for each cluster, followed by one for a purge's resources that belong to no cluster. */
export function splitReport(report: Report): Report[] {
  const { clusters, scope, resources } = report;
  if (!clusters) return [report];
  if (!scope) return clusters;
  return [...clusters, { ...report, clusters: undefined, resources: resources.filter(({ cluster }) => !cluster) }];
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
      if (isOwn || !entries.has(entry.key)) entries.set(entry.key, copyWith(entry, { cluster }));
    }
  }
  return [...entries.values()];
}

import { type KeepRule, matchesGlob, matchesRule } from '../keep.ts';
import type { Ownership } from '../ownership/ownership.ts';

/** Finds the keep rules that match nothing in a scan. Such a rule may contain a typo. */
export function findUnmatchedRules(keep: readonly KeepRule[], ownership: Ownership): KeepRule[] {
  const resources = [...ownership.inventory.resources()];
  return keep.filter(
    (rule) =>
      !resources.some((resource) => matchesRule(rule, resource, ownership.getAttribution(resource)?.owners ?? [])),
  );
}

export function findUnmatchedPatterns(select: readonly string[], clusters: readonly string[]): string[] {
  return select.filter((pattern) => !clusters.some((cluster) => matchesGlob(pattern, cluster)));
}

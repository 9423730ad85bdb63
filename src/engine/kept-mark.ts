import { KEPT_MARK_KEY, labelValues, MARK_KEY_SEPARATOR } from '../core/keep.ts';
import { userClaims } from '../core/names/user-marks.ts';
import type { Ownership } from '../core/ownership/ownership.ts';
import type { Resource } from '../plugin/index.ts';
import { canLabel, writeLabel } from './labels.ts';
import type { Target } from './target.ts';

/**
 * Records beside each keep tag which of the user's tag keys name this cluster, so that a `destroy --tag` with no config
 * knows how far the protection reaches. If a write fails, such a destroy blocks more than it has to, and never less.
 */
export async function recordKeptMark(
  target: Target,
  ownership: Ownership,
  cluster: string,
  keepers: readonly Resource[],
  signal: AbortSignal,
): Promise<void> {
  const namesCluster = (key: string): boolean =>
    ownership
      .membersOf(cluster)
      .some((member) => userClaims({ marks: [key] }, member).some((claim) => claim.cluster === cluster));
  const value = [...new Set(target.userMarks.marks)].filter(namesCluster).join(MARK_KEY_SEPARATOR);
  if (!value) return;
  for (const keeper of keepers) {
    if (canLabel(target, keeper) && !labelValues(keeper.labels, KEPT_MARK_KEY).includes(value))
      await writeLabel(target, keeper, { key: KEPT_MARK_KEY, value }, signal);
  }
}

export async function eraseKeptMark(target: Target, members: readonly Resource[], signal: AbortSignal): Promise<void> {
  for (const member of members) {
    if (canLabel(target, member) && labelValues(member.labels, KEPT_MARK_KEY).some((value) => value !== 'false'))
      await writeLabel(target, member, { key: KEPT_MARK_KEY }, signal);
  }
}

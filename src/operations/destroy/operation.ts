import type { Choice } from '../../core/guards/guards.ts';
import { stripNamespace } from '../../core/names/cluster-id.ts';
import { option, phrase, type Wording } from '../../core/phrase.ts';
import type { Report } from '../../core/reports/model.ts';
import { findUnmatchedPatterns } from '../../core/sweep/rules.ts';
import { addKubeconfigs } from '../../engine/guards/sources.ts';
import type { Operation } from '../../engine/operation.ts';
import { checkNaming } from '../input.ts';
import { chooseClusters } from './choose.ts';
import type { ClusterRequest } from './cluster-plan.ts';
import { forecastTeardowns } from './forecast.ts';
import { isNotFound } from './notes.ts';
import type { DestroyRequest } from './request.ts';
import { toSavedRequest } from './saved-request.ts';
import { Teardown } from './teardown.ts';

const TEARDOWN = {
  name: 'destroy',
  success: 'destroyed',
  journal: { start: 'teardown-started', end: 'teardown-ended' },
  reads: 'guards',
} as const;

/**
 * Destroys the clusters that a person names by id or by tags, and the clusters that match a pattern if the guards allow
 * it. For a named cluster it obeys keep tags and keep rules, and the other guards only produce warnings.
 */
export const destroy: Operation<DestroyRequest> = {
  ...TEARDOWN,
  check({ clusters }) {
    for (const { id, aliases } of clusters) checkNaming({ cluster: id, aliases });
  },
  prepare(target, request) {
    target.clusters = request.isList ? request.clusters.flatMap(({ id, criteria }) => (criteria ? [] : id)) : [];
    target.needsAges = request.ageLimit !== undefined;
    return request;
  },
  async plan(snapshot, request) {
    const { target, inventory, kubeconfigs = [] } = snapshot;
    const saved = new Map(request.clusters.flatMap(({ id, answer }) => (answer ? [[stripNamespace(id), answer]] : [])));
    const sources = addKubeconfigs(target, snapshot.sources, { kubeconfigs, saved });
    const { requests, selection } = await chooseClusters({ ...snapshot, sources }, request);
    const options = { sources, isListed: request.isList, suggestsIds: !snapshot.approved };
    const groups = requests.map((one) => new Teardown(target, inventory, one, options));
    forecastTeardowns(inventory, groups);
    return {
      groups,
      selection,
      save: () => toSavedRequest(request, groups),
      conclude: (report) => (request.failIfNotFound ? failIfMissing(report, request, groups, target.wording) : report),
    };
  },
};

/** Destroys one cluster that the guards have allowed a sweep to choose. The sweep's own state records that it has begun. */
export const destroyDue: Operation<ClusterRequest & { verdict: Choice }> = {
  ...TEARDOWN,
  plan: async ({ target, inventory, sources }, request) => ({
    groups: [new Teardown(target, inventory, request, { sources, keepsState: true })],
  }),
};

/**
 * Applies `failIfNotFound`. Exit code 1 takes precedence, because after a failed listing nothing is known to be absent.
 */
function failIfMissing(
  report: Report,
  { selector }: DestroyRequest,
  groups: readonly Teardown[],
  wording: Wording,
): Report {
  const isMissing = ({ plan }: Teardown): boolean => isNotFound(plan);
  const ids = groups.map(({ plan }) => plan.cluster);
  const missing = [
    ...groups.filter(isMissing).map(({ plan }) => report.tags?.join(' and ') ?? plan.cluster),
    ...findUnmatchedPatterns(selector?.patterns ?? [], ids),
  ];
  if (!missing.length || report.exitCode === 1) return report;
  const note = wording.say(
    phrase`this run fails because ${option('failIfNotFound')} is set and there is nothing to delete for ${missing.join(', ')}`,
  );
  return { ...report, exitCode: 3, notes: [...report.notes, note] };
}

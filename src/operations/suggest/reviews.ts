// Lists the findings that no suggested command covers, so that a person looks at them.
import { listWaste } from '../../core/audit/waste.ts';
import type { IdleResource, Leak, Orphan } from '../../core/audit/types.ts';
import { listNames } from '../../core/inventory.ts';
import { groupBy } from '../../plugin/index.ts';
import type { Audited, Draft } from './draft.ts';

const MAX_REASONS = 3;
const ONLY_REPORTED = "cloudreap does not prune it. If nobody needs it, delete it with the cloud's own tools";
const ONLY_SUSPECTED = 'nothing proves that it belongs to the cluster';

type Uncovered = Partial<Leak & IdleResource> & Pick<Orphan, 'key' | 'kind' | 'id' | 'name'>;

/** `reasons` says, by key, why the planners leave a resource. There is one entry for each cluster, and one for the rest. */
export function suggestReviews(
  { part, request }: Audited,
  covered: ReadonlySet<string>,
  reasons: ReadonlyMap<string, string>,
): Draft[] {
  const all = [...part.leaks, ...listWaste(part, request.cluster)] as Uncovered[];
  const byKey = new Map(all.flatMap((one) => (covered.has(one.key) || one.kept ? [] : [[one.key, one] as const])));
  return [...groupBy([...byKey.values()], ({ cluster }) => cluster)].map(([cluster, findings]) => {
    const explain = ({ key, type, reason, command, caution }: Uncovered): string => {
      if (type === 'suspected') return (command ? undefined : caution) ?? ONLY_SUSPECTED;
      return reasons.get(key) ?? reason ?? ONLY_REPORTED;
    };
    const byReason = [...groupBy(findings, explain)].sort(([, a], [, b]) => b.length - a.length);
    const cautions = byReason.slice(0, MAX_REASONS).map(([reason, alike]) => `for ${listNames(alike, 2)}: ${reason}`);
    return { type: 'review', cluster, findings, cautions };
  });
}

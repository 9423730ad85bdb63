// Lists the findings that no suggested command covers, so that a person looks at them.
import type { IdleResource, Leak } from '../../core/audit/types.ts';
import { listWaste } from '../../core/audit/waste.ts';
import { listNames } from '../../core/inventory.ts';
import type { Cause } from '../../core/plan/blocks.ts';
import { toSentence } from '../../core/words.ts';
import { groupBy } from '../../plugin/index.ts';
import { formatUsage } from '../../report/wording.ts';
import type { Audited, Draft, Finding } from './draft.ts';

const MAX_REASONS = 3;
const MAX_NAMES = 2;
const ONLY_REPORTED = "a prune does not delete it. If nobody needs it, delete it with the cloud's own tools";
const ONLY_SUSPECTED = 'nothing proves that it belongs to the cluster';

type Uncovered = Finding &
  Partial<Pick<Leak, 'cluster' | 'reason' | 'command' | 'caution'> & Pick<IdleResource, 'kept'> & { type: string }>;

/** `causes` says, by key, why the planners leave a resource. */
export function suggestReviews(
  { target, part, request }: Audited,
  covered: ReadonlySet<string>,
  causes: ReadonlyMap<string, Cause>,
): Draft[] {
  const explain = ({ key, type, reason, command, caution }: Uncovered): string => {
    if (type === 'suspected') return (command ? undefined : caution) ?? ONLY_SUSPECTED;
    const cause = causes.get(key);
    if (!cause) return reason ?? ONLY_REPORTED;
    return cause.remedy ? `${cause.reason}. ${toSentence(target.wording.say(cause.remedy))}` : cause.reason;
  };
  const all: Uncovered[] = [...part.leaks, ...listWaste(part, request.cluster)];
  const byKey = new Map(all.filter(({ key, kept }) => !covered.has(key) && !kept).map((one) => [one.key, one]));
  return [...groupBy([...byKey.values()], chooseEntry).values()].map((findings) => {
    const byReason = [...groupBy(findings, explain)].sort(([, a], [, b]) => b.length - a.length);
    const cautions = byReason
      .slice(0, MAX_REASONS)
      .map(([reason, alike]) => (byReason.length > 1 ? `for ${listNames(alike, MAX_NAMES)}: ${reason}` : reason));
    return { type: 'review', cluster: findings[0]?.cluster, findings, cautions };
  });
}

/** Each cluster gets an entry, and so does each idle kind that has a size. The other idle resources share one. */
function chooseEntry({ cluster, kind, usage }: Uncovered): string {
  if (cluster !== undefined) return `cluster ${cluster}`;
  return formatUsage(usage) && `kind ${kind}`;
}

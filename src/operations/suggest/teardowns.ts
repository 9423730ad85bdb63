// Suggests `destroy` for deleted and stopped clusters. A cluster that may be running never gets such an entry.
import { estimateSize } from '../../core/audit/actions.ts';
import { describeEntry } from '../../core/audit/entry.ts';
import { standsAlone } from '../../core/audit/summary.ts';
import type { PlanBudget } from './budget.ts';
import type { AuditedCluster, Leak } from '../../core/audit/types.ts';
import { groupBy } from '../../plugin/index.ts';
import { planFromScan } from '../destroy/cluster-plan.ts';
import type { Audited, Draft } from './draft.ts';

interface Teardown extends Draft {
  cluster: string;
  include?: string[];
}

export async function suggestTeardowns(audited: Audited, budget: PlanBudget): Promise<Draft[]> {
  const { target, ownership, sources, signal } = audited;
  const { inventory, policy } = ownership;
  const teardowns = [...listWholeClusters(audited), ...listSuspected(audited)];
  const clusters = [...new Set(teardowns.flatMap(({ cluster, command }) => (command ? cluster : [])))];
  // With a config, a destroy asks its kubeconfigs which data is still in use.
  const outside = audited.outside && (await sources?.addKubernetes(audited.outside, ownership, clusters, signal));
  const { aliases, keep } = policy;
  return teardowns.map((teardown) => {
    const { cluster, command, include } = teardown;
    if (command === undefined || !budget.spend(cluster, include !== undefined)) return teardown;
    return { ...teardown, plan: planFromScan(target, inventory, { cluster, aliases, keep, include, outside }) };
  });
}

function listWholeClusters(audited: Audited): Teardown[] {
  const leftovers = groupBy(
    audited.part.leaks.filter(({ leftover }) => leftover),
    ({ cluster }) => cluster,
  );
  return audited.part.clusters.flatMap((one): Teardown | [] => {
    const { id: cluster, command, caution } = one;
    const findings = leftovers.get(cluster);
    if (findings) return { type: 'leftovers', cluster, findings, command, cautions: [caution] };
    // Somebody has said that a protected cluster is wanted, so it needs no decision.
    return one.state === 'stopped' && !one.protection ? describeStopped(audited, one) : [];
  });
}

function describeStopped({ target, ownership, request, part }: Audited, cluster: AuditedCluster): Teardown {
  const { id, command, caution, owner } = cluster;
  const context = { target: part.target.key, now: request.now, prices: target.prices };
  const members = ownership.listMembers(id).filter(standsAlone);
  const warning = `a stopped cluster may be hibernating, and its root disks would be lost too. Ask ${owner ?? 'its owner'} first`;
  return {
    type: 'stopped',
    cluster: id,
    findings: members.map((resource) => describeEntry(resource, context)),
    command,
    cautions: [command ? warning : caution],
  };
}

/** Each suspected resource is a decision of its own. The largest comes first. */
function listSuspected({ part }: Audited): Teardown[] {
  const withMachines = new Set(part.clusters.flatMap(({ id, machines }) => (machines ? id : [])));
  const measure = ({ usage }: Leak): number => estimateSize(1, usage);
  return part.leaks
    .filter(({ type, cluster, command }) => type === 'suspected' && command !== undefined && !withMachines.has(cluster))
    .sort((a, b) => measure(b) - measure(a))
    .map((leak) => {
      const { cluster, command, caution, key, evidence } = leak;
      const doubt = `nothing proves that it belongs to the cluster. The only evidence is: ${evidence[0]}`;
      return { type: 'suspected', cluster, findings: [leak], command, cautions: [doubt, caution], include: [key] };
    });
}

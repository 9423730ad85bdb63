// The safety rules that break-rules.ts breaks. Each names a function, and wraps it in one that gets the rule wrong.
import { parseAst } from 'vitest/node';

interface Breakage {
  rule: string;
  file: string;
  /** The name of a function or a method in that file. */
  target: string;
  /**
   * Runs in the target's place, with its `this`. It is given the original function, and then the arguments. Its source is
   * copied into the file, so it cannot refer to anything around it here.
   */
  wrapper: (this: any, original: (...args: any[]) => any, ...args: any[]) => unknown;
}

export const BREAKAGES: Breakage[] = [
  {
    rule: 'stamping',
    file: 'src/engine/execute/step-runner.ts',
    target: 'writeTag',
    wrapper: (original, kind, resource, step, context) =>
      step.action === 'stamp' ? Promise.resolve() : original(kind, resource, step, context),
  },
  {
    rule: 'the project check',
    file: 'providers/openstack/client/project-lister.ts',
    target: 'listOwn',
    wrapper: function (_original, api, listing, signal) {
      return new this.constructor(undefined, false).listIncludingOwn(api, listing, signal);
    },
  },
  {
    rule: 'whole-id matching',
    file: 'src/core/ownership/owners.ts',
    target: 'findOwners',
    wrapper: (original, inventory, hints) => {
      for (const { claims } of inventory.resources())
        for (const claim of claims) if (claim.cluster.startsWith(hints.cluster)) claim.cluster = hints.cluster;
      return original(inventory, hints);
    },
  },
  {
    rule: 'letter case in ids',
    file: 'src/core/ownership/owners.ts',
    target: 'findOwners',
    wrapper: (original, inventory, hints) => {
      for (const { claims } of inventory.resources())
        for (const claim of claims)
          if (claim.cluster.toLowerCase() === hints.cluster?.toLowerCase()) claim.cluster = hints.cluster;
      return original(inventory, hints);
    },
  },
  {
    rule: 'gap handling: a gap is recorded',
    file: 'src/plugin/kit/scan-log.ts',
    target: 'addGap',
    wrapper: () => undefined,
  },
  {
    rule: 'gap handling: a gap holds steps back',
    file: 'src/core/plan/blocks.ts',
    target: 'findTemporaryBlock',
    wrapper: (original, ownership, resource, options) => original(ownership, { ...resource, needs: [] }, options),
  },
  {
    rule: 'the verifying scan',
    file: 'src/operations/destroy/teardown.ts',
    target: 'replan',
    wrapper: async function () {
      return { ...this.plan, steps: [], removals: new Map() };
    },
  },
  {
    rule: 'the fresh judgement',
    file: 'src/core/plan/fresh.ts',
    target: 'findChange',
    wrapper: () => undefined,
  },
  {
    rule: 'asking Kubernetes again',
    file: 'src/operations/prune/recheck.ts',
    target: 'findReference',
    wrapper: async () => undefined,
  },
  {
    rule: "a sweep's grace period",
    file: 'src/core/sweep/policy.ts',
    target: 'decideCluster',
    wrapper: (original, ...args) => {
      const decision = original(...args);
      return decision.step === 'wait' ? { ...decision, step: 'destroy' } : decision;
    },
  },
  {
    rule: 'keep tags',
    file: 'src/core/keep.ts',
    target: 'hasKeepTag',
    wrapper: (_original, labels = []) => labels.includes('cloudreap-keep=true'),
  },
  {
    rule: 'whole tag values',
    file: 'src/core/names/user-marks.ts',
    target: 'readUserClaims',
    wrapper: (original, marks, resource) => {
      const labels = resource.labels?.map((label) => marks.tags?.find((tag) => label.startsWith(tag)) ?? label);
      return original(marks, { ...resource, labels });
    },
  },
  {
    rule: "a selection's states",
    file: 'src/core/guards/guards.ts',
    target: 'checkState',
    wrapper: () => undefined,
  },
  {
    rule: 'sparing hibernating clusters',
    file: 'src/core/guards/select.ts',
    target: 'selectClusters',
    wrapper: (original, facts, selector) => original(facts, { ...selector, states: ['stopped', ...selector.states] }),
  },
  {
    rule: 'proof of death',
    file: 'src/core/guards/life.ts',
    target: 'findPossibleMachine',
    wrapper: () => undefined,
  },
  {
    rule: 'the guards during a run',
    file: 'src/operations/destroy/guard-check.ts',
    target: 'check',
    wrapper: async () => undefined,
  },
  {
    rule: 'finishing a killed selection',
    file: 'src/core/guards/begun.ts',
    target: 'findBegun',
    wrapper: () => undefined,
  },
  {
    rule: 'data goes last',
    file: 'src/core/plan/data-last.ts',
    target: 'putDataLast',
    wrapper: () => [],
  },
  {
    rule: 'transitive blocks',
    file: 'src/core/plan/blocks.ts',
    target: 'propagateBlocks',
    wrapper: (_original, ownership, cluster, blocks, seeds) => {
      for (const [resource, block] of seeds)
        if (!blocks.has(resource) && ownership.owns(cluster, resource)) blocks.set(resource, block);
    },
  },
  {
    rule: "the controller's pause",
    file: 'src/controller/decide.ts',
    target: 'decide',
    wrapper: (original, subject) => {
      const decision = original(subject);
      return decision.reason === 'Paused' ? { action: 'clean', mode: 'live' } : decision;
    },
  },
  {
    rule: "the controller's wait for Machines",
    file: 'src/controller/api.ts',
    target: 'findRemainingObject',
    wrapper: async () => undefined,
  },
  {
    rule: "the controller's reclaim policies",
    file: 'src/core/cleanup/select.ts',
    target: 'findReasonToKeep',
    wrapper: (original, facts, resource) => (resource.holdsData ? undefined : original(facts, resource)),
  },
  {
    rule: "the controller's record age",
    file: 'src/controller/record.ts',
    target: 'isCurrentAt',
    wrapper: () => true,
  },
  {
    rule: "the controller's neighbours",
    file: 'src/controller/request.ts',
    target: 'listNeighbours',
    wrapper: () => [],
  },
  {
    rule: "the controller's place check",
    file: 'src/controller/follow.ts',
    target: 'checkPlace',
    wrapper: () => undefined,
  },
  {
    rule: "the purge's protecting tags",
    file: 'src/core/purge/policy.ts',
    target: 'checkProtectingTags',
    wrapper: () => undefined,
  },
  {
    rule: "the purge's exemptions",
    file: 'src/core/purge/policy.ts',
    target: 'checkExemption',
    wrapper: () => undefined,
  },
  {
    rule: "the purge's selection",
    file: 'src/core/purge/policy.ts',
    target: 'isSelected',
    wrapper: () => true,
  },
  {
    rule: "the purge's whole clusters",
    file: 'src/core/purge/clusters.ts',
    target: 'checkWholeCluster',
    wrapper: () => undefined,
  },
  {
    rule: "the purge's parts of skipped clusters",
    file: 'src/core/purge/cluster-parts.ts',
    target: 'findClusterParts',
    wrapper: () => new Map(),
  },
];

/** Lists the functions and methods of that name, each with the position at which its signature begins. */
function findFunctions(node, name: string) {
  if (node?.type === 'FunctionDeclaration' && node.id.name === name) return [{ ...node, start: node.id.end }];
  if (node?.type === 'MethodDefinition' && node.key.name === name) return [node.value];
  return typeof node === 'object' ? Object.values(node ?? {}).flatMap((child) => findFunctions(child, name)) : [];
}

/** Gives the file's source with the breakage in it. The target is found in the syntax tree, so its text may be anything. */
export function applyBreakage(source: string, { file, target, wrapper }: Breakage): string {
  const found = findFunctions(parseAst(source, { lang: 'ts' }), target);
  if (found.length !== 1) throw new Error(`${file} has ${found.length} functions named ${target}`);
  const [{ start, end, params, body, async }] = found;
  const parameters = params.length ? source.slice(params[0].start, params.at(-1).end) : '';
  const original = `${async ? 'async ' : ''}(${parameters}) => ${source.slice(body.start, body.end)}`;
  const wrapped = `(...args) { return (${wrapper.toString()}).call(this, ${original}, ...args); }`;
  return source.slice(0, start) + wrapped + source.slice(end);
}

// The table's columns: every way in which cloudreap chooses a cluster.
import { expect } from 'vitest';
import type { Row, Scene, Stage } from './table-guards.ts';
import { expectDestroyed, expectExit, expectSpared, type Result } from './table-site.ts';

export interface Way {
  title: string;
  obeysLimits?: boolean;
  /** What happens before the guard arises. */
  prepare?(stage: Stage, scene: Scene): Promise<void>;
  choose(stage: Stage, scene: Scene, io?: object): Promise<Result>;
  expectChosen(stage: Stage, result: Result): void;
  expectSpared(stage: Stage, result: Result, row: Row): void;
}

function buildSelect({ site }: Stage, { selectFlags = [], withConfig }: Scene): string[] {
  return ['destroy', '--select', 'ci-*', ...selectFlags, ...site.listFlags(withConfig)];
}

function expectChosen({ cluster }: Stage, result: Result): void {
  expectDestroyed(cluster, result);
}

function expectUntouched({ cluster }: Stage, result: Result, exitCode: number): void {
  expectSpared(cluster, result);
  expect(
    result.writes.map(({ method, url }) => `${method} ${url.pathname}`),
    result.output,
  ).toEqual([]);
  expectExit(result, exitCode);
}

function expectSparedBySweep(stage: Stage, result: Result, { guard, unreadable, lacksOnlyProof }: Row): void {
  const needsPerson = guard === 'limits' || lacksOnlyProof;
  expectUntouched(stage, result, unreadable || guard === 'clock' ? 1 : needsPerson ? 3 : 0);
}

/** The destroy commands that an audit suggests for the cluster, in any project. */
function listSuggestions({ cluster }: Stage, { report }: Result): string[] {
  const entries = [
    ...report.clusters.filter(({ id }) => id === cluster.id),
    ...report.leaks.filter((leak) => leak.cluster === cluster.id),
  ];
  return entries.map(({ command = '' }) => command).filter((command) => /\bdestroy\b/.test(command));
}

export const SWEEP: Way = {
  title: 'a sweep',
  obeysLimits: true,
  choose: ({ site }) => site.sweepTwice(),
  expectChosen,
  expectSpared: expectSparedBySweep,
};

export const ANNOUNCED_SWEEP: Way = {
  ...SWEEP,
  title: 'a sweep that has announced it',
  async prepare({ site, cluster }) {
    const { report, output } = await site.sweep();
    expect(report?.clusters.find(({ id }) => id === cluster.id)?.state, output).toBe('marked');
  },
  choose: ({ site }, _scene, io) => site.sweep(io),
};

export const SELECT: Way = {
  title: 'destroy --select',
  choose: (stage, scene, io) => stage.site.run([...buildSelect(stage, scene), '--yes'], io),
  expectChosen,
  expectSpared(stage, result, { guard, unreadable }) {
    expectUntouched(stage, result, unreadable || guard === 'clock' ? 1 : 0);
    // A failed listing may hide the whole cluster, which then cannot be named.
    if (guard === 'incomplete scan') return;
    expect(result.report.passedOver, result.output).toMatchObject([{ id: stage.cluster.id }]);
  },
};

export const APPLY: Way = {
  title: 'apply of a saved --select',
  async prepare(stage, scene) {
    const result = await stage.site.run([...buildSelect(stage, scene), '--dry-run', '--save-plan', 'plan.json']);
    expect(result.report?.clusters[0], result.output).toMatchObject({ id: stage.cluster.id, outcome: 'planned' });
  },
  choose: ({ site }, { withConfig }, io) =>
    site.run(['apply', 'plan.json', '--yes', ...(withConfig ? site.configFlags : [])], io),
  expectChosen,
  expectSpared: (stage, result, { guard, unreadable }) =>
    expectUntouched(stage, result, unreadable || guard === 'clock' ? 1 : 3),
};

const AUDIT: Way = {
  title: "an audit's suggestion",
  choose: ({ site }, { withConfig }) => site.run(['audit', ...(withConfig ? site.configFlags : site.listFlags())]),
  expectChosen(stage, result) {
    expectExit(result, 0);
    const [suggestion] = listSuggestions(stage, result);
    expect(suggestion, result.output).toContain(`destroy --cluster-id ${stage.cluster.id}`);
  },
  expectSpared(stage, result, { guard }) {
    expect(result.report, result.output).toBeDefined();
    expect(listSuggestions(stage, result), result.output).toEqual([]);
    if (guard === 'incomplete scan') expectExit(result, 1);
    else expect(result.report.clusters.map(({ id }) => id)).toContain(stage.cluster.id);
  },
};

export const WAYS = [SWEEP, ANNOUNCED_SWEEP, SELECT, APPLY, AUDIT];

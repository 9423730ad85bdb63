// Each plan that 0.2.0 saved is applied with no flag and no config, so every option has to come from the file.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { machine } from '../../../simulators/kubernetes/objects.ts';
import { latency } from '../../support/in-process.ts';
import { PLAN_CASES, type PlanCase, preparePlan } from './cases.ts';
import { PRODUCTION, PROVIDERS, RUNNING, STOPPED } from './scenes.ts';
import { expectExit, readFixture, restoreTags, runLater } from './support.ts';
import type { World } from './world.ts';

const APPLY = ['apply', 'plan.json', '--yes'];

function withPlan(plan: PlanCase & { provider: string }, work: (world: World, saved: any) => Promise<void>) {
  return runLater(plan, async (world) => {
    const saved = readFixture(world, `plans/${plan.name}.json`);
    world.write('plan.json', saved);
    await preparePlan(world, plan);
    await work(world, saved);
  });
}

const findPlan = (provider: string, name: string) =>
  PLAN_CASES.find((plan) => plan.provider === provider && plan.name === name);
const listRows = (saved) => saved.resources ?? saved.clusters.flatMap(({ resources }) => resources);
const listKeys = (rows, ...states: string[]) =>
  rows.flatMap(({ key, state }) => (states.includes(state) ? [key] : [])).sort();

describe.each(PLAN_CASES)('$name on $provider', (plan) => {
  it('removes what it lists, which is what 0.2.0 removed', () =>
    withPlan(plan, async (world, saved) => {
      const planned = listKeys(listRows(saved), 'planned');
      const dryRun = await world.run(['apply', 'plan.json', '--dry-run']);
      expect(listKeys(dryRun.report.resources, 'planned'), dryRun.output).toEqual(planned);
      // A resource that a lost keep rule no longer protects would be `held`, because the plan does not approve it.
      expect(listKeys(dryRun.report.resources, 'held')).toEqual([]);
      expect(world.listWrites()).toEqual([]);

      const then = readFixture(world, `plans/${plan.name}.applied.json`);
      const result = await world.run(APPLY);
      expectExit(result, then.exitCode);
      expect(result.report.outcome).toBe(then.outcome);
      expect(listKeys(result.report.resources, 'deleted', 'detached')).toEqual(planned);
      expect(world.listRemoved()).toEqual(then.removed);
    }));
});

describe('a login that reaches another project, subscription or vCenter', () => {
  const names = ['plan', 'plan-tags', 'batch-ids-keep', 'prune', 'prune-kubeconfig'];

  it.each(PLAN_CASES.filter(({ name }) => names.includes(name)))('is refused by $name on $provider', (plan) =>
    withPlan(plan, async (world, saved) => {
      const result = await world.run([...APPLY, ...world.elsewhere.flags], world.elsewhere.env);
      expectExit(result, 2);
      expect(result.report.message).toContain(saved.target.id);
      expect(world.listWrites()).toEqual([]);
    }),
  );
});

describe.each(PROVIDERS)('drift on %s', (provider) => {
  it.each(['plan', 'batch-ids-keep'])('%s leaves a volume that the cluster has gained, and exits 1', (name) =>
    withPlan(findPlan(provider, name), async (world) => {
      const volume = world.addVolume(RUNNING);
      const result = await world.run(APPLY);
      expectExit(result, 1);
      expect(result.report.resources).toContainEqual(expect.objectContaining({ name: 'pvc-late', state: 'held' }));
      expect(world.listKeys()).toContain(volume);
    }),
  );

  it.each([
    ['has been started', (world: World) => world.startStoppedCluster()],
    ['has been extended', (world: World) => restoreTags(world, 'extend')],
    ['is now kept', (world: World) => restoreTags(world, 'keep')],
  ])('a plan from --select spares a cluster that %s', (_change, change) =>
    withPlan(findPlan(provider, 'batch-select-keep-data'), async (world) => {
      change(world);
      expectExit(await world.run(APPLY), 3);
      expect(world.listWrites()).toEqual([]);
    }),
  );

  it('a plan from several ids spares the cluster that is now kept, and removes the other', () =>
    withPlan(findPlan(provider, 'batch-ids-keep'), async (world, saved) => {
      restoreTags(world, 'keep');
      const { report } = await world.run(APPLY);
      const { resources } = saved.clusters.find(({ cluster }) => cluster === RUNNING);
      expect(listKeys(report.resources, 'deleted', 'detached')).toEqual(listKeys(resources, 'planned'));
    }));
});

describe('drift on openstack', () => {
  it('an included resource that has since got another owner is skipped', () =>
    withPlan(findPlan('openstack', 'plan-alias-include-keep'), async (world) => {
      world.writeTags(world.bastion, { tags: [`openshiftClusterID=${STOPPED}`] });
      expectExit(await world.run(APPLY), 0);
      const { removed } = readFixture(world, 'plans/plan-alias-include-keep.applied.json');
      expect(removed).toContain(world.bastion);
      expect(world.listRemoved()).not.toContain(world.bastion);
    }));

  it('a plan by tags skips a resource that has lost one of them', () =>
    withPlan(findPlan('openstack', 'plan-tags'), async (world, saved) => {
      world.writeTags(saved.resources.find(({ kind }) => kind === 'network').id, { tags: ['stack=review-41'] });
      expectExit(await world.run(APPLY), 0);
      expect(world.listWrites()).toEqual([]);
    }));

  it("a prune's plan skips an orphan that its kubeconfig's cluster refers to again", () =>
    withPlan(findPlan('openstack', 'prune-kubeconfig'), async (world) => {
      const cluster = await world.serveCluster(PRODUCTION);
      cluster.put([machine(`${PRODUCTION}-worker-0-b7x2k`)]);
      expectExit(await world.run(APPLY), 0);
      expect(world.listKeys()).toContain(world.orphan);
    }));
});

describe('options that do not change what is removed', () => {
  it("a prune's kinds and keep rules still decide what the report lists", () =>
    withPlan(findPlan('openstack', 'prune-kind-keep'), async (world, saved) => {
      const { report } = await world.run(['apply', 'plan.json', '--dry-run']);
      expect(listKeys(report.resources, 'stays')).toEqual(listKeys(saved.resources, 'stays'));
      expect(report.resources.find(({ id }) => id === world.orphan).reason).toContain('*-b7x2k-0');
    }));

  it('the skipped service, the rate and the concurrency hold', () =>
    withPlan(findPlan('openstack', 'plan-connection'), async (world) => {
      const slow = latency(() => 5000);
      let inFlight = 0;
      let maxInFlight = 0;
      expectExit(await world.run(['apply', 'plan.json', '--dry-run']), 0);
      const times = world.front.log.filter(({ service }) => service === 'network').map(({ at }) => at);
      expect(times.at(-1) - times[0]).toBeGreaterThanOrEqual((times.length - 2) * 2000);

      // A reply now takes longer than the rate's interval, so only the concurrency keeps requests apart.
      world.front.middleware.push(async (exchange, next) => {
        if (exchange.service !== 'network') return next();
        maxInFlight = Math.max(maxInFlight, ++inFlight);
        return slow(exchange, next).finally(() => inFlight--);
      });
      expectExit(await world.run(['apply', 'plan.json', '--dry-run']), 0);
      expect(maxInFlight).toBe(1);
      expect(world.front.log.map(({ service }) => service)).not.toContain('key-manager');
    }));

  it('the metadata.json that it names is read again, and so chooses the login', () =>
    withPlan(findPlan('openstack', 'plan-connection'), async (world) => {
      const withoutLogin = Object.fromEntries(Object.keys(world.env).map((name) => [name, undefined]));
      expectExit(await world.run(['apply', 'plan.json', '--dry-run'], withoutLogin), 0);
      rmSync(join(world.dir, 'metadata.json'));
      const result = await world.run(['apply', 'plan.json', '--dry-run']);
      expectExit(result, 0);
      expect(result.output).toContain(join(world.dir, 'metadata.json'));
    }));
});

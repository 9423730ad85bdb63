// The conformance checks of a provider's deletions.
import assert from 'node:assert/strict';
import type { Plan } from '../core/plan/plan.ts';
import { describePlan } from '../core/reports/describe.ts';
import type { ResourceReport } from '../core/reports/fields.ts';
import { COMMAND_LINE_WORDING } from '../report/phrases.ts';
import type { Check } from './rig.ts';

function listDeletions(plan: Plan): ResourceReport[] {
  return describePlan(plan, COMMAND_LINE_WORDING).filter(
    ({ state, host }) => state === 'planned' && host === undefined,
  );
}

export const REMOVAL_CHECKS: Record<string, Check> = {
  "a destroy removes the cluster's resources, and changes nothing else": (withRig) =>
    withRig(async (rig) => {
      const clusterKeys = new Set(rig.cloud.goes);
      const others = new Map([...(await rig.cloud.snapshot())].filter(([key]) => !clusterKeys.has(key)));
      assert.ok(
        clusterKeys.size && others.size,
        'the simulated cloud must contain both resources of the cluster and resources that do not belong to it',
      );
      const { exitCode, resources } = await rig.destroy(await rig.plan());
      assert.deepEqual(new Map(await rig.cloud.snapshot()), others);
      assert.equal(exitCode, 0, JSON.stringify(resources.filter(({ reason }) => reason)));
    }),

  'removing a resource that is already deleted succeeds': (withRig) =>
    withRig(async (rig) => {
      const plan = await rig.plan();
      await rig.destroy(plan);
      const before = await rig.cloud.snapshot();
      const { signal, target } = rig;
      const context = {
        cluster: plan.cluster,
        signal,
        quirks: target.quirks,
        goes: () => true,
        judge() {},
        async wait() {},
      };
      for (const { resource } of plan.steps.filter(({ action }) => action === 'remove')) {
        const kind = target.kind(resource.kind);
        const fresh =
          (await kind.reread?.(resource, { ...target.request(signal), cascade: true, goes: context.goes })) ?? [];
        assert.ok(
          !fresh.some(({ key }) => key === resource.key),
          `${resource.key} was deleted, but a fresh read still returned it`,
        );
        const answer = await kind.remove(resource, context);
        if (answer === 'gone') continue;
        assert.equal(
          await target.deletions(kind).watch(resource, signal, answer === 'accepted' ? undefined : answer),
          'gone',
          `${resource.key} was deleted, but the provider did not report it as gone`,
        );
      }
      assert.deepEqual(await rig.cloud.snapshot(), before, 'a repeated removal changed the cloud');
    }),

  async 'a keep tag that is added after the scan protects a resource of any kind'(withRig) {
    const kinds = await withRig(async (rig) => new Set(listDeletions(await rig.plan()).map(({ kind }) => kind)));
    let marked = 0;
    for (const kind of kinds) {
      await withRig(async (rig) => {
        const plan = await rig.plan();
        const resource = listDeletions(plan).find((entry) => entry.kind === kind && entry.goesWith === undefined);
        const key = resource && (await rig.cloud.keep(resource));
        if (key === undefined) return;
        marked++;
        // A kind without a fresh read or a conditional delete relies on a new scan, so its scans must not be stale.
        const { reread, isConditional } = rig.target.kind(kind);
        await (reread || isConditional ? rig.destroyWithStaleScans(plan) : rig.destroy(plan));
        assert.ok((await rig.cloud.snapshot()).has(key), `the ${kind} ${key} was deleted although it had a keep tag`);
      });
    }
    assert.ok(marked, 'a keep tag could not be added to any resource');
  },
};

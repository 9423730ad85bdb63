// The conformance checks of a provider's scans and fresh reads.
import assert from 'node:assert/strict';
import { describePlan } from '../core/reports/describe.ts';
import { FreshCheck } from '../engine/execute/fresh-check.ts';
import { COMMAND_LINE_WORDING } from '../report/phrases.ts';
import type { Check } from './rig.ts';

const ZONED_TIME = /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/;

export const FACT_CHECKS: Record<string, Check> = {
  'a scan has no gap, gives well-formed facts, and gives the same again': (withRig) =>
    withRig(async (rig) => {
      const plan = await rig.plan();
      const { inventory } = plan.ownership;
      assert.deepEqual(inventory.gaps, [], 'a healthy cloud has no gap');
      assert.ok(plan.steps.length, `nothing of the cluster ${plan.cluster} is found`);
      for (const { key, createdAt, claims } of inventory.resources()) {
        const isTime = createdAt === undefined || (ZONED_TIME.test(createdAt) && !Number.isNaN(Date.parse(createdAt)));
        assert.ok(isTime, `${key}: createdAt is no ISO 8601 time with a zone`);
        assert.ok(
          claims.every(({ evidence }) => evidence),
          `${key}: a claim has no evidence`,
        );
      }
      for (const { action, resource } of plan.steps) {
        if (action === 'wait' || action === 'label') continue;
        const kind = rig.target.kind(resource.kind);
        assert.ok(
          action === 'remove' || kind.stamp,
          `${resource.key} outlives its evidence, and its kind has no stamp`,
        );
      }
      assert.deepEqual(
        describePlan(await rig.plan(), COMMAND_LINE_WORDING),
        describePlan(plan, COMMAND_LINE_WORDING),
        'a second scan gives another plan',
      );
    }),

  'a fresh read agrees with the scan, and neither changes anything': (withRig) =>
    withRig(async (rig) => {
      const before = await rig.cloud.snapshot();
      const plan = await rig.plan();
      const check = new FreshCheck(rig.target, plan, rig.signal);
      await Promise.all(
        plan.steps.map(async (step) => {
          const ready = check.begin(step);
          await check.checkEvidence(step, ready);
          // A step that waits for others may pass its check only after they have run, so it is not checked here.
          if (step.after.length) return;
          assert.ok(
            await check.checkResource(step, ready),
            `${step.resource.key} exists, and a fresh read does not show it`,
          );
        }),
      );
      assert.deepEqual(await rig.cloud.snapshot(), before, 'reading changed the cloud');
    }),

  'a service that fails is a gap, and never adds to the plan': (withRig) =>
    withRig(async (rig) => {
      rig.outage.called.clear();
      const healthy = await rig.plan();
      const services = [...rig.outage.called];
      assert.ok(services.length, 'no request passes host.http or host.send');
      const planned = new Set([...healthy.removals.keys()].map(({ key }) => key));
      for (const service of services) {
        rig.outage.service = service;
        const { removals, ownership } = await rig.plan();
        const { inventory } = ownership;
        const hidesResources = [...healthy.ownership.inventory.resources()].some(({ key }) => !inventory.get(key));
        const isReported = inventory.gaps.length > 0 || (!hidesResources && inventory.listWarningNotes().length > 0);
        assert.ok(isReported, `${service} is down, and the scan has no gap`);
        const added = [...removals.keys()].map(({ key }) => key).filter((key) => !planned.has(key));
        assert.deepEqual(added, [], `more is planned while ${service} is down`);
      }
    }),
};

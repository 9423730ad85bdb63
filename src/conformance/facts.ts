// The conformance checks of a provider's scans and fresh reads.
import assert from 'node:assert/strict';
import { describePlan } from '../core/reports/describe.ts';
import { FreshCheck } from '../engine/execute/fresh-check.ts';
import { COMMAND_LINE_WORDING } from '../report/phrases.ts';
import type { Check } from './rig.ts';

const ZONED_TIME = /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/;

export const FACT_CHECKS: Record<string, Check> = {
  'a scan has no failed listings, and returns the same well-formed facts every time': (withRig) =>
    withRig(async (rig) => {
      const plan = await rig.plan();
      const { inventory } = plan.ownership;
      assert.deepEqual(inventory.gaps, [], 'a listing failed although the cloud is healthy');
      assert.ok(plan.steps.length, `no resources of the cluster ${plan.cluster} were found`);
      for (const { key, createdAt, claims } of inventory.resources()) {
        const isTime = createdAt === undefined || (ZONED_TIME.test(createdAt) && !Number.isNaN(Date.parse(createdAt)));
        assert.ok(isTime, `${key}: createdAt is not an ISO 8601 time with a time zone`);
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
          `${resource.key} is deleted after its parents, but its kind does not implement stamp()`,
        );
      }
      assert.deepEqual(
        describePlan(await rig.plan(), COMMAND_LINE_WORDING),
        describePlan(plan, COMMAND_LINE_WORDING),
        'a second scan produced a different plan',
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
            `${step.resource.key} exists, but a fresh read did not return it`,
          );
        }),
      );
      assert.deepEqual(await rig.cloud.snapshot(), before, 'a scan or a fresh read changed the cloud');
    }),

  'a failing service is reported as a failed listing, and never adds to the plan': (withRig) =>
    withRig(async (rig) => {
      rig.outage.called.clear();
      const healthy = await rig.plan();
      const services = [...rig.outage.called];
      assert.ok(services.length, 'the provider sent no requests through host.http or host.send');
      const planned = new Set([...healthy.removals.keys()].map(({ key }) => key));
      for (const service of services) {
        rig.outage.service = service;
        const { removals, ownership } = await rig.plan();
        const { inventory } = ownership;
        const hidesResources = [...healthy.ownership.inventory.resources()].some(({ key }) => !inventory.get(key));
        const isReported = inventory.gaps.length > 0 || (!hidesResources && inventory.listWarningNotes().length > 0);
        assert.ok(isReported, `${service} is down, but the scan reported no failed listing`);
        const added = [...removals.keys()].map(({ key }) => key).filter((key) => !planned.has(key));
        assert.deepEqual(added, [], `the plan has additional steps while ${service} is down`);
      }
    }),
};

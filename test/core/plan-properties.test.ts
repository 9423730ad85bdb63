import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Plan } from '../../src/core/plan/plan.ts';
import { describePlan } from '../../src/core/reports/describe.ts';
import { COMMAND_LINE_WORDING } from '../../src/report/phrases.ts';
import type { Resource } from '../../src/plugin/index.ts';
import { thing } from '../support/memory-cloud.ts';
import { A, claim, heirOf, KEEP, link, planOf } from './facts.ts';

const OTHERS = [`${A}-b2c4d`, A.toUpperCase()];
const rarely = fc.nat(11).map((roll) => roll === 11);
const indexes = fc.array(fc.nat(15), { maxLength: 2 });

const sketches = fc.record({
  marks: fc.constantFrom([A], [A], [A], [A], [], [], [], [OTHERS[0]], [OTHERS[1]], [A, OTHERS[0]]),
  links: fc.array(fc.tuple(fc.constantFrom('uses', 'uses', 'keeps', 'precedes'), fc.nat(15)), { maxLength: 2 }),
  carrier: fc.option(fc.nat(15), { freq: 2 }),
  parents: indexes,
  outlives: fc.boolean(),
  kept: rarely,
  locked: rarely,
  needy: rarely,
});

/**
 * Order points to lower numbers, and from what is carried to none above its carrier, so there is no cycle. An heir
 * that outlives its parents has marked, higher ones.
 */
const inventories = fc.noBias(fc.array(sketches, { maxLength: 16, size: 'max' })).map((all) =>
  all.map(({ marks, links, carrier, parents, outlives, kept, locked, needy }, at) => {
    const carriers = carrier === null || !at ? [] : [carrier % at];
    const below = carriers.length ? carriers[0] + 1 : at;
    const candidates = all.flatMap((other, to) =>
      (outlives ? to > at && other.marks.length : to < below) ? [to] : [],
    );
    const from = candidates.length ? parents.map((pick) => `r/${candidates[pick % candidates.length]}`) : [];
    return thing(`r/${at}`, {
      claims: marks.map((cluster) => claim(cluster)),
      links: [
        ...(at ? links : []).flatMap(([relation, to]) => link(relation, `r/${to % below}`)),
        ...carriers.flatMap((to) => link('dies-with', `r/${to}`)),
      ],
      inherits: heirOf(from, { outlives }),
      labels: kept ? KEEP : [],
      protection: locked ? { reason: 'is locked', remedy: 'unlock it' } : undefined,
      needs: needy ? ['volumes'] : [],
    });
  }),
);

/** The rule in its plainest form: the cluster's mark alone, or no mark and parents that are all the cluster's. */
function provenKeys(resources: Resource[]) {
  const proven = new Set<string>();
  for (const _pass of resources) {
    for (const { key, claims, inherits: [{ from }] = [] } of resources) {
      const evidence = claims.length ? claims.map(({ cluster }) => cluster === A) : from.map((up) => proven.has(up));
      if (evidence.length && evidence.every(Boolean)) proven.add(key);
    }
  }
  return proven;
}

const goingKeys = ({ removals }: Plan) => [...removals.keys()].map(({ key }) => key).sort();
const options = { seed: 1, numRuns: 1000 };
const holdsFor = (check: (resources: Resource[], plan: Plan) => void) =>
  fc.property(inventories, (resources) => check(resources, planOf(resources)));

describe('on any inventory, a plan', () => {
  it('removes only what is proven and not kept, and gives its evidence', () => {
    const property = holdsFor((resources, plan) => {
      const proven = provenKeys(resources);
      const wrong = [...plan.removals.keys()].filter(
        (one) => !proven.has(one.key) || one.labels?.length || one.protection,
      );
      const unexplained = describePlan(plan, COMMAND_LINE_WORDING).filter(
        ({ state, evidence }) => state === 'planned' && !evidence.length,
      );
      expect([wrong, unexplained]).toEqual([[], []]);
    });
    fc.assert(property, options);
  });

  it('removes all that is proven, or says why not', () => {
    const property = holdsFor((resources, plan) => {
      const settled = describePlan(plan, COMMAND_LINE_WORDING).filter(
        ({ state, reason, remedy }) => state === 'planned' || (reason && remedy),
      );
      expect(settled.map(({ key }) => key)).toEqual(expect.arrayContaining([...provenKeys(resources)]));
    });
    fc.assert(property, options);
  });

  it('removes nothing that a resource which stays needs, or would die with', () => {
    const property = holdsFor((resources, plan) => {
      const going = goingKeys(plan);
      const needed = resources.flatMap(({ key, links }) => (going.includes(key) ? [] : links));
      expect(needed.filter(({ relation, to }) => relation !== 'precedes' && going.includes(to))).toEqual([]);
    });
    fc.assert(property, options);
  });

  it('has each step after those that it waits for, and stamps only what goes', () => {
    const property = holdsFor((_resources, { steps, removals }) => {
      const early = steps.filter(({ after }, at) =>
        after.some((id) => !steps.slice(0, at).some((one) => one.id === id)),
      );
      expect([early, steps.filter(({ resource }) => !removals.has(resource))]).toEqual([[], []]);
    });
    fc.assert(property, options);
  });

  it('does not depend on the order of the listing', () => {
    const property = holdsFor((resources, plan) => {
      expect(goingKeys(planOf(resources.toReversed()))).toEqual(goingKeys(plan));
    });
    fc.assert(property, options);
  });

  it('only shrinks with a gap or a saved plan', () => {
    const property = fc.property(inventories, indexes, (resources, unlisted) => {
      const all = goingKeys(planOf(resources));
      const approved = new Set(all.filter((key) => !unlisted.some((at) => key === `r/${at}`)));
      expect(goingKeys(planOf(resources, { approved })).filter((key) => !approved.has(key))).toEqual([]);
      const despiteGap = [...planOf(resources, { gaps: ['volumes'] }).removals.keys()];
      expect(despiteGap.filter(({ key, needs }) => needs?.length || !all.includes(key))).toEqual([]);
    });
    fc.assert(property, options);
  });

  it('stopped after any steps, leaves evidence for exactly the rest', () => {
    const property = fc.property(
      inventories,
      fc.array(fc.nat(), { maxLength: 12 }),
      fc.boolean(),
      (resources, picks, gap) => {
        const whole = planOf(resources);
        const { steps } = gap ? planOf(resources, { gaps: ['volumes'] }) : whole;
        const cloud = new Map(resources.map((resource) => [resource.key, resource]));
        const done = new Set<string>();
        for (const pick of picks) {
          const ready = steps.filter(({ id, after }) => !done.has(id) && after.every((other) => done.has(other)));
          if (!ready.length) break;
          const { id, action, resource, carries } = ready[pick % ready.length];
          done.add(id);
          if (action === 'stamp') cloud.set(resource.key, { ...resource, claims: [claim(A)] });
          else for (const { key } of [resource, ...carries]) cloud.delete(key);
        }
        const rescan = [...cloud.values()].map(({ inherits = [], ...resource }) => ({
          ...resource,
          inherits: inherits.map((rule) => ({ ...rule, from: rule.from.filter((key) => cloud.has(key)) })),
        }));
        expect(goingKeys(planOf(rescan))).toEqual(goingKeys(whole).filter((key) => cloud.has(key)));
      },
    );
    fc.assert(property, options);
  });
});

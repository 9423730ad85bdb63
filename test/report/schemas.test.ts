import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import {
  batchSchema,
  planSchema,
  protectionSchema,
  pruneSchema,
  purgeSchema,
  repairSchema,
} from '../../src/core/reports/released.ts';
import { auditSchema, listSchema } from '../../src/report/schemas/audit.ts';
import { doctorSchema, explainSchema } from '../../src/report/schemas/inspection.ts';
import { errorSchema, historySchema } from '../../src/report/schemas/records.ts';
import { savedPlanSchema } from '../../src/stored/saved-plan.ts';
import { savedBatch1Schema, savedPlan1Schema, savedPrune1Schema } from '../../src/stored/saved-plan-1.ts';
import { expectSchema } from './schemas.ts';

const SHAPES = {
  audit: auditSchema,
  list: listSchema,
  plan: planSchema,
  // A file that an earlier release saved still fits the schema of that name.
  'saved-plan': z.union([savedPlanSchema, savedPlan1Schema]).meta({ title: 'cloudreap saved plan' }),
  batch: batchSchema,
  'saved-batch': savedBatch1Schema,
  prune: pruneSchema,
  'saved-prune': savedPrune1Schema,
  purge: purgeSchema,
  repair: repairSchema,
  explain: explainSchema,
  doctor: doctorSchema,
  reprieve: protectionSchema,
  history: historySchema,
  error: errorSchema,
};

// After a change of shape: npx vitest run --project unit test/report/schemas --update
describe('the shipped schemas', () => {
  it.each(Object.entries(SHAPES))('%s follows the shape in the source', async (name, shape) => {
    const schema = z.toJSONSchema(shape, { target: 'draft-7', io: 'input' });
    await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(`../../schemas/${name}.schema.json`);
  });

  it('refuse a missing, a wrong and an undocumented field', () => {
    const report = { schemaVersion: 1, type: 'doctor', outcome: 'healthy', exitCode: 0, checks: [] };
    expectSchema('doctor', report);
    for (const fault of [{ checks: undefined }, { outcome: 'fine' }, { extra: 1 }]) {
      expect(() => expectSchema('doctor', { ...report, ...fault })).toThrow('doctor.schema.json');
    }
  });
});

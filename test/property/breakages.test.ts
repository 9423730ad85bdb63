// `npm run test:break-rules` takes too long for every change, so this shows at once when a rename has outdated it.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parseAst } from 'vitest/node';
import { applyBreakage, BREAKAGES } from './breakages.ts';

it.each(BREAKAGES)('$rule can be broken', (breakage) => {
  const broken = applyBreakage(readFileSync(breakage.file, 'utf8'), breakage);
  expect(broken).toContain(breakage.wrapper.toString());
  expect(parseAst(broken, { lang: 'ts' }).type).toBe('Program');
});

import { it } from 'vitest';
import { optionalServiceCases } from './optional-services.ts';
import { onLab } from './support/lab.ts';

it.each(Object.entries(optionalServiceCases))('%s', (_name, check) => onLab(check), 900_000);

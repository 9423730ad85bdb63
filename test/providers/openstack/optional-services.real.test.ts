import { it } from 'vitest';
import { optionalServiceCases } from './optional-services.ts';
import { onLab } from './support/lab.ts';

it.each(Object.entries(optionalServiceCases))(
  '%s',
  (_name, expectCase) => onLab((backend) => expectCase(backend)),
  900_000,
);

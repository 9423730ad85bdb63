import { z } from 'zod';

export const labelSelector = z.object({
  matchLabels: z.record(z.string(), z.string()).nullish(),
  matchExpressions: z
    .array(z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).nullish() }))
    .nullish(),
});

export type LabelSelector = z.output<typeof labelSelector>;

export function isEmptySelector({ matchLabels, matchExpressions }: LabelSelector): boolean {
  return !Object.keys(matchLabels ?? {}).length && !matchExpressions?.length;
}

/**
 * An empty selector matches everything, and an invalid one nothing. See `LabelSelectorAsSelector` in
 * https://github.com/kubernetes/apimachinery/blob/master/pkg/apis/meta/v1/helpers.go
 */
export function matchesSelector(selector: LabelSelector, labels: Readonly<Record<string, string>>): boolean {
  const exact = Object.entries(selector.matchLabels ?? {}).map(([key, value]) => ({
    key,
    operator: 'In',
    values: [value],
  }));
  return [...exact, ...(selector.matchExpressions ?? [])].every(({ key, operator, values }) => {
    const exists = Object.hasOwn(labels, key);
    if (!values?.length) return operator === (exists ? 'Exists' : 'DoesNotExist');
    return operator === (exists && values.includes(labels[key] ?? '') ? 'In' : 'NotIn');
  });
}

// Plain JavaScript has no compiler to say that an option is misspelt or has the wrong type, so each call checks them.
import { z } from 'zod';
import { MAX_LIST_LENGTH } from '../core/limits.ts';
import { clusterState } from '../core/reports/fields.ts';
import { keepRules } from '../operations/saved-fields.ts';
import { isRecord, UsageError } from '../plugin/index.ts';

const text = z.string({ error: 'must be text' });
const list = z
  .array(text, { error: 'must be a list' })
  .max(MAX_LIST_LENGTH, `must have at most ${MAX_LIST_LENGTH} values`);
const filledList = list.min(1, 'must not be empty');
// The text "false" would count as true.
const flag = z.boolean({ error: 'must be true or false' });
const milliseconds = z.number({ error: 'must be a number of milliseconds' }).min(0, 'must not be negative');
const callback = z.custom((value) => typeof value === 'function', 'must be a function');
const rules = z.array(keepRules.element, { error: 'must be a list' });
const kubeconfigs = z.array(
  z.union([text, z.strictObject({ kubeconfig: text, context: text.optional() })], {
    error: 'must be a path, or { kubeconfig, context }',
  }),
  { error: 'must be a list' },
);
const anything = z.unknown();

const limit = { signal: anything, timeoutMs: milliseconds };
const naming = { cluster: text, aliases: list, keep: rules, ...limit };
const teardown = {
  ...naming,
  cluster: z.union([text, list], { error: 'must be an id or a list of ids' }),
  select: filledList,
  states: z.array(clusterState, { error: 'must be a list' }),
  olderThanMs: milliseconds,
  tags: filledList,
  include: list,
  keepData: flag,
  kubeconfigs,
  deleteRetained: flag,
  failIfNotFound: flag,
  onEvent: callback,
};
const protection = { cluster: text, keep: rules, ...limit };

const OPTIONS = {
  connect: {
    provider: anything,
    settings: anything,
    clusterId: text,
    marks: list,
    skip: list,
    rate: anything,
    concurrency: anything,
    env: anything,
    cwd: text,
    log: anything,
    journal: text,
    prices: text,
    ...limit,
  },
  audit: {
    ...naming,
    kubeconfigs,
    olderThanMs: milliseconds,
    minAgeMs: milliseconds,
    requiredTags: list,
    ownerTags: list,
  },
  plan: { ...teardown, savePlan: text },
  destroy: teardown,
  prune: {
    ...naming,
    kubeconfigs,
    olderThanMs: milliseconds,
    kinds: filledList,
    data: flag,
    unowned: flag,
    dryRun: flag,
    savePlan: text,
    onEvent: callback,
  },
  purge: {
    within: z.union([text, filledList], { error: 'must be a name or a list of names' }),
    olderThanMs: milliseconds,
    states: teardown.states,
    kinds: filledList,
    excludeKinds: list,
    only: filledList,
    data: flag,
    keep: rules,
    kubeconfigs,
    dryRun: flag,
    savePlan: text,
    onEvent: callback,
    ...limit,
  },
  repair: { ...naming, dryRun: flag },
  keep: protection,
  unkeep: protection,
  extend: {
    ...protection,
    forMs: milliseconds,
    until: z.date({ error: 'must be a valid Date' }),
    shorten: flag,
    cancel: flag,
  },
  apply: { file: text, dryRun: flag, keep: rules, keepData: flag, kubeconfigs, onEvent: callback, ...limit },
} satisfies Record<string, z.ZodRawShape>;

export type CallName = keyof typeof OPTIONS;

/** Throws a `UsageError` for an option that the call does not have, that has the wrong type, or that is `required` and absent. */
export function checkOptions(call: CallName, options: object, required: readonly string[] = []): void {
  const shape: Record<string, z.ZodType> = OPTIONS[call];
  if (!isRecord(options)) throw new UsageError(`${call} expects an object of options`);
  refuseUnknown(options, Object.keys(shape), `option of ${call}`);
  for (const [name, schema] of Object.entries(shape)) {
    if (options[name] === undefined && required.includes(name))
      throw new UsageError(`${call} needs the option "${name}"`);
    const [issue] = schema.optional().safeParse(options[name]).error?.issues ?? [];
    if (!issue) continue;
    const problem = issue.message.startsWith('must') ? ` ${issue.message}` : `: ${issue.message}`;
    throw new UsageError(`the option "${[name, ...issue.path].join('.')}"${problem}`);
  }
}

export function refuseUnknown(given: object, known: readonly string[], what: string): void {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown !== undefined)
    throw new UsageError(`"${unknown}" is not a known ${what}. Choose from: ${known.join(', ')}`);
}

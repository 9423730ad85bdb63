export interface Exception {
  /** Words that CHANGELOG.md has to have, among the changes since 0.2.0, once one of the facts is no longer true. */
  changelog: string;
  /**
   * Lines of the files in test/fixtures/0.2.0/surface. A `*` stands for any text, and a line's first words cover all
   * that lies below them. For example:
   *
   * - `repair.schema.json resources[].state = deleted` is one value of an enum;
   * - `repair.schema.json data` is a field, with all its own fields;
   * - `saved-*.schema.json` is three whole files.
   */
  facts: string[];
}

/** What release 0.2.0 offered and today's code need not. */
export const EXCEPTIONS: Exception[] = [
  { changelog: '`Compactor`', facts: ['cloudreap Compactor', 'cloudreap/plugin Compactor'] },
  { changelog: '`Claim.controllerName`', facts: ['cloudreap/plugin Claim.controllerName'] },
  { changelog: '`StepContext.isKept`', facts: ['cloudreap/plugin StepContext.isKept'] },
  { changelog: '`Host.redact`', facts: ['cloudreap/plugin Host.redact is optional'] },
  { changelog: '`cloud_service`', facts: ['cloudreap_*requests_total label service'] },
  {
    // The schemas of 0.2.0 shared their parts, and so listed fields and values that these commands never printed.
    changelog: 'Each schema lists only what its command can print',
    facts: [
      ...['deleted', 'detached', 'failed', 'left'].flatMap((state) => [
        `audit.schema.json clusters[].resources[].state = ${state}`,
        `explain.schema.json resources[].state = ${state}`,
        `explain.schema.json resources[].orphan.state = ${state}`,
      ]),
      'audit.schema.json clusters[].resources[].cluster',
      'audit.schema.json clusters[].resources[].spared',
      'audit.schema.json leaks[].spared',
      'explain.schema.json resources[].spared',
      'plan.schema.json resources[].cluster',
      'batch.schema.json clusters[].resources[].cluster',
      'batch.schema.json clusters[].tags',
      'sweep.schema.json clusters[].report.resources[].cluster',
      'sweep.schema.json clusters[].report.tags',
      'prune.schema.json resources[].verdict = borrowed',
      'prune.schema.json tags',
      'saved-prune.schema.json tags',
      ...['borrowed', 'foreign', 'suspected'].map((verdict) => `repair.schema.json resources[].verdict = ${verdict}`),
      ...['ageSeconds', 'caution', 'extendedUntil', 'state', 'tags'].map((field) => `repair.schema.json ${field}`),
    ],
  },
];

import type { Command } from 'commander';
import type { Finding } from '../../../core/audit/report.ts';
import { FORMATS } from '../../../report/format-names.ts';
import {
  addOrphanFlags,
  collect,
  type CommandSpec,
  createAliasOption,
  createOwnerTagOption,
  createPricesOption,
  HEADINGS,
  parseWordList,
} from '../../command.ts';
import type { Flags } from './flags.ts';

const FINDINGS: readonly Finding[] = ['leaks', 'orphans', 'unowned', 'untagged'];

export const audit: CommandSpec<Flags> = {
  name: 'audit',
  description: 'find what clusters have left behind, and other idle resources',
  details: 'It reports clusters, leaks, orphans, idle and untagged resources, cost and quota, and changes nothing.',
  define(command): Command {
    command
      .optionsGroup(HEADINGS.inspect)
      .option('--cluster-id <id>', 'report only on this cluster')
      .addOption(createAliasOption())
      .option(
        '--require-tag <key>',
        'list resources outside clusters as untagged if they lack this tag; repeatable',
        collect,
      )
      .addOption(createOwnerTagOption())
      .addOption(createPricesOption())
      .option('--compare <file>', 'show what changed since this earlier audit, which must be in JSON')
      .option('--min-age <duration>', 'a younger cluster with no machines may still be installing', '1h');
    return addOrphanFlags(command)
      .optionsGroup(HEADINGS.running)
      .option(
        '--fail-on <lists>',
        `exit with 4 if it finds any of these: ${FINDINGS.join(', ')}`,
        parseWordList(FINDINGS),
      )
      .option('--fail-on-leaks', 'the same as --fail-on leaks')
      .option('--timeout <duration>', 'give up on a target after this long', '30m');
  },
  connects: 'many',
  formats: FORMATS,
  examples: [
    'cloudreap audit --cloud ci --fail-on-leaks',
    'cloudreap audit --config cloudreap.yaml --format html --out audit.html',
    'cloudreap audit --cloud admin --all-projects --all-regions',
    'cloudreap audit --cloud ci --prices prices.yaml --require-tag owner --fail-on untagged',
    'cloudreap audit --compare yesterday.json',
  ],
  load: () => import('./run.ts'),
};

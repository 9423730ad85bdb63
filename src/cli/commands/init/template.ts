// The text of the config that init writes.
import { pluralize } from '../../../core/words.ts';
import { groupBy } from '../../../plugin/index.ts';
import { sanitizeLine } from '../../../report/plain.ts';
import { EVERY_SERVICE, type TargetSpec } from '../../../targets/open.ts';

const EXAMPLE_PATTERN = 'ci-*';

export function renderFirstConfig(spec: TargetSpec, clusters: readonly string[]): string {
  const { name, provider, settings, skip } = spec;
  const keys = {
    provider,
    ...settings,
    skip: skip?.length ? skip : undefined,
    rate: toLimit(spec.rate),
    concurrency: toLimit(spec.concurrency),
  };
  const keyLines = Object.entries(keys)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `    ${key}: ${formatValue(value)}`);
  const { pattern, matches } = suggestPattern(clusters);
  const origin = matches
    ? `This pattern matched ${matches} of ${pluralize(clusters.length, 'cluster')} when the file was written.`
    : 'This pattern is only an example.';

  return `# Written by "cloudreap init". This file holds no secrets: your usual login supplies them.
# A line that starts with "##" is an explanation. A line with one "#" below is a setting that you can uncomment.

targets:
  - name: ${formatValue(name)}
${keyLines.join('\n')}

    ## Uncomment this block to let "cloudreap sweep" delete clusters without asking. Preview it with --dry-run.
    # sweep:
    ##  Only matching clusters are deleted. ${origin}
    #   select: [${formatValue(pattern)}]
    ##  A cluster is due for deletion at this age, even if it is running.
    #   ttl: 7d
    ##  The leftovers of a cluster that has no servers are due at this age, even if that is before ttl.
    ##  It is 1h if you leave it out. To make leftovers wait for ttl too, set it to the same value.
    #   minAge: 1h
    ##  The time between the deletion notice and the deletion.
    #   grace: 24h

## Without this, nobody is told before a deletion.
# notify:
#   - { type: slack, url: { env: SLACK_WEBHOOK_URL } }

## No command deletes what a keep rule matches, and an audit does not count it as a leak or an orphan.
# keep:
#   - cluster: "prod-*"
`;
}

/** Suggests the first word that most cluster ids share. A word that sounds like production is never suggested. */
export function suggestPattern(clusters: readonly string[]): { pattern: string; matches: number } {
  const byPrefix = groupBy(clusters.toSorted(), (id) => /^[A-Za-z0-9]+-/.exec(id)?.[0] ?? '');
  const [best] = [...byPrefix]
    .filter(([prefix]) => prefix && !/prod|prd|live/i.test(prefix))
    .sort(([, some], [, others]) => others.length - some.length);
  return best ? { pattern: `${best[0]}*`, matches: best[1].length } : { pattern: EXAMPLE_PATTERN, matches: 0 };
}

function toLimit(limits: TargetSpec['rate'] = {}): TargetSpec['rate'] | number {
  const services = Object.keys(limits);
  if (!services.length) return undefined;
  return services.every((service) => service === EVERY_SERVICE) ? limits[EVERY_SERVICE] : limits;
}

/** JSON is valid YAML, and keeps any text from a cloud inside one quoted value. */
function formatValue(value: unknown): string {
  const isPlainWord =
    typeof value === 'string' && /^[A-Za-z][\w.-]*$/.test(value) && !/^(null|true|false)$/i.test(value);
  return isPlainWord ? value : sanitizeLine(JSON.stringify(value));
}

// The "What to do" section of an audit's HTML page. It groups the findings into jobs, one for each command to run.
import { sumUsage } from '../../core/audit/summary.ts';
import type { AuditReport, Leak, Orphan } from '../../core/audit/types.ts';
import { groupBy } from '../../plugin/index.ts';
import { type Content, markup } from '../html/markup.ts';
import { pluralize, toSentence } from '../../core/words.ts';
import { countKinds, formatSomeNames, formatQuota, selectRelevantQuotas, formatUsage } from '../wording.ts';

/** Any further jobs are collapsed. */
const JOBS_SHOWN = 5;
const MAX_JOBS = 200;
const MAX_QUOTAS = 4;

type Finding = Leak | Orphan;

/** Jobs are listed in this order, except that the first two types rank equally, because both free quota. */
const JOB_TITLES = {
  remains: 'Delete the leftovers of',
  orphans: 'Prune the orphans of',
  repair: 'Add the missing ownership tags to',
  review: 'Review what may have leaked from',
} as const;

export interface Job {
  type: keyof typeof JOB_TITLES;
  target: string;
  cluster: string;
  findings: Finding[];
  command?: string;
  caution?: string;
}

/** Within each rank, the job whose resources cost the most comes first. */
export function listJobs({ clusters, leaks, orphans }: AuditReport): Job[] {
  const deletedClusters = new Map(
    clusters.filter(({ state }) => state === 'remains').map((one) => [`${one.target} ${one.id}`, one]),
  );
  const pruned = orphans.filter(({ command }) => command);
  const prunedKeys = new Set(pruned.map(({ target, key }) => `${target} ${key}`));
  const chooseJob = (leak: Leak): Pick<Job, 'type' | 'command' | 'caution'> => {
    const { command, caution } = deletedClusters.get(`${leak.target} ${leak.cluster}`) ?? {};
    if (command && leak.type !== 'suspected') return { type: 'remains', command, caution };
    // Only a repair is safe to suggest here. Any other command would destroy a cluster that may still be running, or
    // delete a resource that is only suspected to be the cluster's.
    return leak.command?.startsWith('cloudreap repair ')
      ? { type: 'repair', command: leak.command }
      : { type: 'review' };
  };
  const entries = [
    ...pruned.map((finding) => ({ finding, type: 'orphans' as const, command: finding.command })),
    ...leaks
      .filter(({ target, key }) => !prunedKeys.has(`${target} ${key}`))
      .map((finding) => ({ finding, ...chooseJob(finding) })),
  ];
  const groups = groupBy(
    entries,
    ({ finding, type, command }) => `${finding.target} ${finding.cluster} ${type} ${command}`,
  );
  const jobs = [...groups.values()].map((group) => {
    const { finding, ...job } = group[0] as (typeof entries)[number];
    const findings = group.map((entry) => entry.finding);
    return { ...job, target: finding.target, cluster: finding.cluster, findings, size: estimateCost(findings) };
  });
  const rank = ({ type }: Job): number => Math.max(1, Object.keys(JOB_TITLES).indexOf(type));
  return jobs.sort((a, b) => rank(a) - rank(b) || b.size - a.size);
}

/** Estimates what it costs to keep these resources. The unit is the price of one gigabyte of disk. */
function estimateCost(findings: readonly Finding[]): number {
  const { cores, diskGb, floatingIps, loadBalancers } = sumUsage(findings);
  return findings.length + diskGb + 50 * floatingIps + 200 * (cores + loadBalancers);
}

export function renderToDoSection(report: AuditReport): Content {
  const jobs = listJobs(report);
  if (!jobs.length) return undefined;
  const hasSeveralTargets = report.targets.length > 1;
  const renderJob = ({ type, target, cluster, findings, command, caution }: Job): Content => {
    const usage = formatUsage(sumUsage(findings));
    const counts = countKinds(findings);
    const contents = [usage, counts].filter(Boolean).join('; ');
    const data = findings.filter(({ holdsData }) => holdsData).length;
    return markup`<li><b>${JOB_TITLES[type]} ${cluster}</b>${hasSeveralTargets && ` in ${target}`}
<p>${type === 'remains' || type === 'orphans' ? 'Uses ' : ''}${contents}${data > 0 && markup` <span class="badge leak">${data} with data</span>`}</p>
${caution && markup`<p class="careful">Warning: ${toSentence(caution)}</p>`}${
  command
    ? markup`<code>${command}</code>`
    : markup`<p class="hint">No command is suggested. Read <a href="#resources">the evidence</a> for ${formatSomeNames(findings, 3)}.</p>`
}</li>\n`;
  };
  const shown = jobs.slice(0, JOBS_SHOWN);
  const rest = jobs.slice(JOBS_SHOWN, MAX_JOBS);
  const quotas = selectRelevantQuotas(report)
    .filter(({ freeable }) => freeable)
    .slice(0, MAX_QUOTAS);
  const freed = quotas.map(
    (quota) => markup`<span class="quota">${hasSeveralTargets && `${quota.target}, `}${formatQuota(quota)}</span> `,
  );
  const more = `${pluralize(rest.length, 'smaller job')}${jobs.length > MAX_JOBS ? `, of ${jobs.length - JOBS_SHOWN}` : ''}`;
  return markup`<section id="to-do"><h2>What to do</h2>${freed.length > 0 && markup`<p>${freed}</p>`}<ol>${shown.map(renderJob)}</ol>${
    rest.length > 0 &&
    markup`<details><summary>${more}</summary><ol start="${JOBS_SHOWN + 1}">${rest.map(renderJob)}</ol></details>`
  }<p class="hint">Each command shows its plan, and asks before it changes anything.</p></section>\n`;
}

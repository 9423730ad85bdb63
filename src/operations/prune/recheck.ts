import { isMachine, formatName } from '../../core/inventory.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import type { Step } from '../../core/plan/step.ts';
import { type Finding, Orphans, type Selection } from '../../core/prune/orphans.ts';
import { findKeep, type PrunePlan } from '../../core/prune/plan.ts';
import { References } from '../../core/prune/references.ts';
import type { Recheck } from '../../engine/execute/fresh-check.ts';
import type { ReadRoots } from '../../engine/guards/ports.ts';
import type { Target } from '../../engine/target.ts';
import { CloudError } from '../../plugin/index.ts';
import { SharedReading } from './shared-reading.ts';

/**
 * Checks before each step of a prune that its resources are still orphans. It looks for new protection, inspects each
 * resource for activity, and reads Kubernetes again.
 */
export class OrphanCheck implements Recheck {
  readonly #target: Target;
  readonly #plan: PrunePlan;
  readonly #request: Selection & { readRoots?: ReadRoots };
  readonly #signal: AbortSignal;
  readonly #orphans: Orphans;
  /** The sequence number at which each step became ready, by step id. */
  readonly #readyAt = new Map<string, number>();
  /** The readings of Kubernetes: under `true` with the lists that only data needs, and under `false` without them. */
  readonly #readings = new Map<boolean, SharedReading<References>>();
  readonly #scans = new SharedReading(
    () => this.#scan(),
    () => this.#moment,
  );
  /**
   * Caches the answers for each scan or reading. A security group has a step for each node, and each of those steps
   * asks about all of the group's parts.
   */
  readonly #answers = new WeakMap<Ownership | References, Map<Finding, string | undefined>>();
  #latestScan: Promise<Ownership> | undefined;
  #moment = 0;

  constructor(target: Target, plan: PrunePlan, request: Selection & { readRoots?: ReadRoots }, signal: AbortSignal) {
    this.#target = target;
    this.#plan = plan;
    this.#request = request;
    this.#signal = signal;
    this.#orphans = new Orphans(plan.ownership);
  }

  ready({ id }: Step): void {
    this.#moment++;
    this.#readyAt.set(id, this.#moment);
  }

  async judge(step: Step): Promise<string | undefined> {
    const findings = new Set([step.resource, ...step.carries].flatMap((one) => this.#plan.findings.get(one) ?? []));
    for (const finding of findings) {
      const reason =
        (await this.#findProtection(finding, step)) ??
        (await this.#findActivity(finding)) ??
        (await this.#findReference(finding, step));
      if (reason !== undefined) return `${formatName(finding.resource)} is no longer an orphan: ${reason}`;
    }
    return undefined;
  }

  /**
   * A tag that keeps the whole cluster can be on any of its resources, so only a scan shows it. A scan is made before
   * the first step, and again before a machine or a disk is deleted.
   */
  async #findProtection(finding: Finding, { id, action, resource }: Step): Promise<string | undefined> {
    if (!finding.cluster) return undefined;
    const isIrreplaceable = isMachine(resource) || resource.holdsData || resource.usage?.diskGb;
    if (!this.#latestScan || (action === 'remove' && isIrreplaceable))
      this.#latestScan = this.#scans.get(this.#readyAt.get(id) ?? 0);
    const scan = await this.#latestScan;
    return this.#answerOnce(scan, finding, () => findKeep(scan, [finding.resource, ...finding.parts])?.reason);
  }

  #answerOnce(facts: Ownership | References, finding: Finding, answer: () => string | undefined): string | undefined {
    const answers = this.#answers.get(facts) ?? new Map<Finding, string | undefined>();
    this.#answers.set(facts, answers);
    if (!answers.has(finding)) answers.set(finding, answer());
    return answers.get(finding);
  }

  async #scan(): Promise<Ownership> {
    const { inventory, policy } = this.#plan.ownership;
    const scan = await this.#target.scan(this.#signal);
    const gap = scan.gaps.find(({ scope }) => !inventory.gaps.some((known) => known.scope === scope));
    if (gap) throw new CloudError('transient', `could not list ${gap.scope} for the final check: ${gap.message}`);
    return new Ownership(scan.addServiceParts(), policy);
  }

  #getReading(readRoots: ReadRoots, data: boolean): SharedReading<References> {
    const read = async (): Promise<References> =>
      new References(this.#plan.ownership, await readRoots({ clusters: this.#request.clusters, data }, this.#signal));
    const reading = this.#readings.get(data) ?? new SharedReading(read, () => this.#moment);
    this.#readings.set(data, reading);
    return reading;
  }

  async #findActivity({ resource }: Finding): Promise<string | undefined> {
    const { inUse } = (await this.#target.kind(resource.kind).inspect?.(resource, this.#signal)) ?? {};
    return inUse && `it ${inUse}`;
  }

  async #findReference(finding: Finding, { id }: Step): Promise<string | undefined> {
    const { readRoots } = this.#request;
    if (!readRoots) return undefined;
    const references = await this.#getReading(readRoots, finding.type === 'data').get(this.#readyAt.get(id) ?? 0);
    return this.#answerOnce(references, finding, () => this.#judgeAgain(finding, references));
  }

  #judgeAgain({ resource, cluster }: Finding, references: References): string | undefined {
    if (this.#plan.references.isAsked(cluster) && !references.isAsked(cluster))
      throw new CloudError(
        'transient',
        `could not read the cluster's Kubernetes API for the final check: ${references.gaps[0]?.message ?? 'the kubeconfig now reaches a different cluster'}`,
      );
    const now = this.#orphans.judge(resource, cluster, references, this.#request);
    if (now?.cause?.isGap) throw new CloudError('transient', now.cause.reason);
    if (now) return now.cause?.reason;
    const referrer = references.findReferrer(resource, cluster);
    return `${referrer ?? 'Kubernetes'} refers to it`;
  }
}

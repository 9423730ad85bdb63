import { nameOf } from '../../core/inventory.ts';
import type { Step } from '../../core/plan/steps.ts';
import { type Finding, Orphans, type Selection } from '../../core/prune/orphans.ts';
import type { PrunePlan } from '../../core/prune/plan.ts';
import { References } from '../../core/prune/references.ts';
import { CloudError } from '../../plugin/index.ts';
import { type Recheck, SHELF_LIFE_MS } from '../execute/fresh-check.ts';
import type { Target } from '../target.ts';
import type { ReadRoots } from './plan.ts';

/** Beyond this, a reading serves later steps too, so that listing takes a bounded share of the run. */
const SLOW_READING_MS = 1000;
const USES_OF_A_SLOW_READING = 4;

interface Reading {
  /** The last step that was ready when it began. */
  moment: number;
  references: Promise<References>;
  /** Until when it serves the steps that were ready, and until when any other. Absent while it is under way. */
  goodUntil?: { ready: number; any: number };
}

/** Asks Kubernetes again, and takes the closer look again, before each step of a prune. */
export class OrphanCheck implements Recheck {
  readonly #target: Target;
  readonly #plan: PrunePlan;
  readonly #request: Selection & { readRoots?: ReadRoots };
  readonly #signal: AbortSignal;
  readonly #orphans: Orphans;
  readonly #readyAt = new Map<string, number>();
  /** By whether it is for data. */
  readonly #readings = new Map<boolean, Reading>();
  #moment = 0;

  constructor(target: Target, plan: PrunePlan, request: Selection & { readRoots?: ReadRoots }, signal: AbortSignal) {
    this.#target = target;
    this.#plan = plan;
    this.#request = request;
    this.#signal = signal;
    this.#orphans = new Orphans(plan.ownership);
  }

  ready({ id }: Step): void {
    this.#readyAt.set(id, ++this.#moment);
  }

  async judge(step: Step): Promise<string | undefined> {
    const findings = new Set([step.resource, ...step.carries].flatMap((one) => this.#plan.findings.get(one) ?? []));
    for (const finding of findings) {
      const reason = (await this.#activityOf(finding)) ?? (await this.#referenceTo(finding, step));
      if (reason !== undefined) return `${nameOf(finding.resource)} is no longer an orphan: ${reason}`;
    }
    return undefined;
  }

  async #activityOf({ resource }: Finding): Promise<string | undefined> {
    const { inUse } = (await this.#target.kind(resource.kind).inspect?.(resource, this.#signal)) ?? {};
    return inUse && `it ${inUse}`;
  }

  async #referenceTo({ resource, cluster, type }: Finding, { id }: Step): Promise<string | undefined> {
    const { readRoots } = this.#request;
    if (!readRoots) return undefined;
    const references = await this.#read(readRoots, type === 'data', this.#readyAt.get(id) ?? 0);
    if (this.#plan.references.isAsked(cluster) && !references.isAsked(cluster))
      throw new CloudError(
        'transient',
        `Kubernetes could not be read again: ${references.gaps[0]?.message ?? 'it is another cluster now'}`,
      );
    const now = this.#orphans.judge(resource, cluster, references, this.#request);
    if (now?.cause?.isGap) throw new CloudError('transient', now.cause.reason);
    if (now) return now.cause?.reason;
    const referrer = references.referrerOf(resource, cluster);
    return `${referrer ?? 'Kubernetes'} refers to it`;
  }

  /** One reading is under way at a time, and serves every step that was ready before it began. */
  async #read(readRoots: ReadRoots, data: boolean, ready: number): Promise<References> {
    for (let latest = this.#readings.get(data); latest; latest = this.#readings.get(data)) {
      const { moment, references, goodUntil } = latest;
      if (!goodUntil && moment >= ready) return references;
      if (!goodUntil) await references;
      else if (performance.now() < (moment >= ready ? goodUntil.ready : goodUntil.any)) return references;
      else break;
    }
    const started = performance.now();
    const references = readRoots({ clusters: this.#request.clusters, data }, this.#signal).then((roots) => {
      const ended = performance.now();
      const any = ended + USES_OF_A_SLOW_READING * (ended - started - SLOW_READING_MS);
      reading.goodUntil = { ready: Math.max(any, ended + SHELF_LIFE_MS), any };
      return new References(this.#plan.ownership, roots);
    });
    const reading: Reading = { moment: this.#moment, references };
    this.#readings.set(data, reading);
    return references;
  }
}

import PQueue from 'p-queue';
import type { Config } from '../../../config/config.ts';
import { listPruneOptions } from '../../../core/audit/removal.ts';
import type { AuditRequest } from '../../../core/audit/scan.ts';
import { addClusterStatus } from '../../../core/audit/status.ts';
import { guardSuggestions, listSuggested } from '../../../core/audit/suggestions.ts';
import type { AuditPart } from '../../../core/audit/types.ts';
import type { GuardFacts, OtherTarget } from '../../../core/guards/facts.ts';
import type { InventoryIndex } from '../../../core/inventory.ts';
import { Ownership, type OwnershipPolicy } from '../../../core/ownership/ownership.ts';
import { DEFAULT_OLDER_THAN_MS, type PrunePlan } from '../../../core/prune/plan.ts';
import { proveKubeconfigs } from '../../../core/prune/proof.ts';
import type { SweepPolicy } from '../../../core/sweep/types.ts';
import { auditScan, describeUnreachedTarget } from '../../../engine/audit.ts';
import { describeOtherTarget, describeUnreached, gatherFacts } from '../../../engine/guards/facts.ts';
import type { ReadRoots } from '../../../engine/guards/ports.ts';
import { inspectIdleness } from '../../../engine/idleness.ts';
import { addQuotas } from '../../../engine/quotas.ts';
import type { Target } from '../../../engine/target.ts';
import {
  formatKubeconfigName,
  type KubeconfigChoice,
  listKubeconfigOptions,
} from '../../../kubernetes/kubeconfig-choice.ts';
import { checkKubeconfigs, planOrphans } from '../../../operations/prune/plan.ts';
import { suggestActions } from '../../../operations/suggest/index.ts';
import { messageOf, withLifetime } from '../../../plugin/index.ts';
import { formatTargetName, type TargetSpec, listWildcardSettings } from '../../../targets/open.ts';
import { type DiscoveredTarget, withDiscovery } from '../../../targets/survey.ts';
import type { TargetFlags } from '../../command.ts';
import type { Context } from '../../context.ts';
import type { OpenSources } from '../../guard-sources.ts';
import { formatTargetFlags } from '../../../targets/flags.ts';
import { withDiscoveredTargetInTime } from '../../targets.ts';
import type { FoundOrphans } from './config-orphans.ts';

const TARGETS_AT_ONCE = 4;
/**
 * Reading quotas costs a request for each project and service. With more sites than this, a service is asked only if it
 * has leaks or waste.
 */
const MAX_SITES_WITH_ALL_QUOTAS = 20;

interface Job {
  context: Context;
  flags: TargetFlags;
  specs: readonly TargetSpec[];
  /** The ages that it leaves out are those of each target's sweep, or else the defaults. */
  request: Omit<AuditRequest, 'now'> & OwnershipPolicy;
  config?: Config;
  timeoutMs: number;
  kubeconfigs?: readonly KubeconfigChoice[];
  readRoots?: ReadRoots;
  skipsQuotas?: boolean;
  /** Set this to save the requests that tell only about orphans and idle resources. */
  onlyClusters?: boolean;
}

type SiteRequest = Job['request'] & { olderThanMs: number };

/** What the guards need to know about one site, after all sites have been scanned. */
interface AuditedSite {
  spec: TargetSpec;
  place: Omit<OtherTarget, 'isSameTarget'>;
  /** This is absent if the site could not be reached. */
  audited?: { part: AuditPart; facts: GuardFacts };
}

/**
 * Audits every site (project, subscription or vCenter) that the targets cover. If there are several, one that cannot be
 * read is reported as a failed listing, and the audit goes on.
 */
export class Auditor {
  /** The kubeconfigs that turned out to belong to an audited site. */
  readonly usedKubeconfigs = new Set<string>();
  readonly #job: Job;
  readonly #isSingleSite: boolean;
  /**
   * The sites that have been reached. Two entries of clouds.yaml may lead to the same one, which is audited only once.
   */
  readonly #reached = new Set<string>();
  readonly #sites: AuditedSite[] = [];

  constructor(job: Job) {
    this.#job = job;
    this.#isSingleSite =
      job.specs.length === 1 && job.specs.every((spec) => !listWildcardSettings(spec, job.context).length);
  }

  async run(openSources: OpenSources): Promise<AuditPart[]> {
    const { context, specs, request, timeoutMs } = this.#job;
    // Two password prompts cannot share a terminal.
    const discoveries = new PQueue({ concurrency: context.interactive ? 1 : TARGETS_AT_ONCE });
    const scans = new PQueue({ concurrency: TARGETS_AT_ONCE });
    const auditAll = (spec: TargetSpec): Promise<AuditPart[][]> =>
      withLifetime(context.io.signal, timeoutMs, (signal) =>
        withDiscovery({ ...spec, clusterId: request.cluster }, context, signal, (sites) =>
          scans.addAll(sites.map((site) => () => this.#audit(site, sites.length, openSources))),
        ),
      ).catch((error: unknown) => {
        if (specs.length === 1) throw error;
        return [[this.#recordUnreached(spec, error)]];
      });
    const parts = (await discoveries.addAll(specs.map((spec) => () => auditAll(spec)))).flat(2);
    if (!this.#isSingleSite) this.#guardAcrossSites();
    return parts;
  }

  /** Checks the suggested commands against the other sites, where a cluster may have its machines or its protection. */
  #guardAcrossSites(): void {
    for (const here of this.#sites) {
      if (!here.audited) continue;
      const others = this.#sites.flatMap((there) =>
        there === here ? [] : { ...there.place, isSameTarget: there.spec.name === here.spec.name },
      );
      const facts = { ...here.audited.facts, others };
      guardSuggestions(here.audited.part, facts, this.#completeRequest(here.spec).minAgeMs);
      addClusterStatus(here.audited.part, facts, this.#job.request.ownerTags);
    }
  }

  async #audit(site: DiscoveredTarget<TargetSpec>, siteCount: number, openSources: OpenSources): Promise<AuditPart[]> {
    const { context, flags, timeoutMs } = this.#job;
    try {
      return await withDiscoveredTargetInTime(context, site, timeoutMs, async (target, signal) => {
        const siteKey = JSON.stringify([site.spec.name, target.description.id]);
        if (this.#reached.has(siteKey)) return [];
        this.#reached.add(siteKey);
        const inventory = await target.scan(signal);
        const request = this.#completeRequest(site.spec);
        const ownership = new Ownership(inventory, request);
        const orphans = await this.#findOrphans(site.spec, target, ownership, request, signal);
        const targetFlags = formatTargetFlags(context, site.spec, flags.config, flags);
        const sources = await openSources(site.spec, target, signal);
        let outside = await sources?.read(ownership, signal);
        const isWhole = request.cluster === undefined && !this.#job.onlyClusters;
        const idleness = isWhole ? await inspectIdleness(target, ownership, signal) : undefined;
        const audit = { ...request, now: Date.now(), flags: targetFlags, ...orphans, idleness };
        const part = auditScan(target, ownership, audit, outside);
        if (this.#isSingleSite && outside) {
          outside = await sources?.addOthers(outside, ownership, listSuggested(part), signal);
          guardSuggestions(part, gatherFacts(target, ownership, outside), request.minAgeMs);
        }
        const audited = { part, facts: gatherFacts(target, ownership, outside) };
        if (!this.#isSingleSite)
          this.#sites.push({
            spec: site.spec,
            place: describeOtherTarget(target, ownership, outside?.memory),
            audited,
          });
        if (this.#job.skipsQuotas) return [part];
        part.actions = await suggestActions({ target, ownership, request: audit, part, sources, outside, signal });
        return [await addQuotas(target, inventory, part, signal, siteCount > MAX_SITES_WITH_ALL_QUOTAS)];
      });
    } catch (error) {
      if (this.#isSingleSite) throw error;
      return [this.#recordUnreached(site.spec, error)];
    }
  }

  #findSweep({ name }: TargetSpec): SweepPolicy | undefined {
    return this.#job.config?.targets.find((target) => target.name === name)?.sweep;
  }

  #completeRequest(spec: TargetSpec): SiteRequest {
    const { request } = this.#job;
    const sweep = this.#findSweep(spec);
    const olderThanMs = request.olderThanMs ?? sweep?.prune?.olderThanMs ?? DEFAULT_OLDER_THAN_MS;
    return { ...request, olderThanMs, minAgeMs: request.minAgeMs ?? sweep?.minAgeMs };
  }

  /** The kubeconfigs on the command line take the place of the config's. */
  async #findOrphans(
    spec: TargetSpec,
    target: Target,
    ownership: Ownership,
    request: SiteRequest,
    signal: AbortSignal,
  ): Promise<FoundOrphans> {
    const { context, config, readRoots, onlyClusters } = this.#job;
    const rules = this.#findSweep(spec)?.prune;
    if (config && rules && !readRoots && !onlyClusters) {
      const { findOrphansWithConfig } = await import('./config-orphans.ts');
      const found = await findOrphansWithConfig(
        { runtime: context, config, rules, target, ownership, request },
        signal,
      );
      if (found) return found;
    }
    const orphans = await this.#planOrphans(target, ownership.inventory, request, signal);
    const asked = new Set(orphans?.references.proofs.map(({ roots }) => roots.source));
    const kubeconfigs = (this.#job.kubeconfigs ?? []).filter((choice) => asked.has(formatKubeconfigName(choice)));
    const pruneFlags = [...listKubeconfigOptions(kubeconfigs, context), ...listPruneOptions([], request.olderThanMs)];
    return { orphans, pruneFlags };
  }

  /**
   * Finds the orphans with the help of the kubeconfigs. With several sites, each uses only the kubeconfigs that are
   * shown to belong to its clusters.
   */
  async #planOrphans(
    target: Target,
    inventory: InventoryIndex,
    request: SiteRequest,
    signal: AbortSignal,
  ): Promise<PrunePlan | undefined> {
    const { readRoots } = this.#job;
    if (!readRoots) return undefined;
    const all = await readRoots({ data: true }, signal);
    const proofs = proveKubeconfigs(new Ownership(inventory, request), all);
    const roots = this.#isSingleSite ? all : proofs.flatMap((proof) => (proof.refusal ? [] : proof.roots));
    for (const { source } of roots) this.usedKubeconfigs.add(source);
    const plan = await planOrphans(target, inventory, { ...request, data: true, readRoots: async () => roots }, signal);
    if (this.#isSingleSite) checkKubeconfigs(target, plan);
    return plan;
  }

  #recordUnreached(spec: TargetSpec, error: unknown): AuditPart {
    const message = this.#job.context.secrets.redact(messageOf(error));
    const { provider } = spec;
    const name = formatTargetName(spec);
    this.#sites.push({ spec, place: describeUnreached(name ?? provider, provider, message) });
    return describeUnreachedTarget({ name, provider }, message);
  }
}

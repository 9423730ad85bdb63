import { listPruneOptions } from '../core/audit/removal.ts';
import { assembleAudit } from '../core/audit/report.ts';
import type { AuditReport } from '../core/audit/types.ts';
import { addKeeps } from '../core/keep.ts';
import { Ownership } from '../core/ownership/ownership.ts';
import { DEFAULT_OLDER_THAN_MS } from '../core/prune/plan.ts';
import type { TargetReport } from '../core/reports/fields.ts';
import type {
  BatchReport,
  ClusterReport,
  ProtectionReport,
  PruneReport,
  PurgeReport,
  RepairReport,
} from '../core/reports/released.ts';
import { auditScan } from '../engine/audit.ts';
import { inspectIdleness } from '../engine/idleness.ts';
import { addQuotas } from '../engine/quotas.ts';
import { listKubeconfigOptions, toChoices } from '../kubernetes/kubeconfig-choice.ts';
import { withReferences } from '../kubernetes/readers.ts';
import { destroy } from '../operations/destroy/operation.ts';
import { type DestroyOptions, parseDestroyOptions } from '../operations/destroy/request.ts';
import { checkSingleId, parseNaming, parseRequiredTags } from '../operations/input.ts';
import { extend, findExtensionEnd, keep, type ProtectRequest, unkeep } from '../operations/protect.ts';
import { prune } from '../operations/prune/operation.ts';
import { checkKubeconfigs, planOrphans } from '../operations/prune/plan.ts';
import { parsePruneOptions } from '../operations/prune/request.ts';
import { purge } from '../operations/purge/operation.ts';
import { parsePurgeOptions } from '../operations/purge/request.ts';
import { repair } from '../operations/repair.ts';
import { suggestActions } from '../operations/suggest/index.ts';
import { type ProviderEntry, UsageError } from '../plugin/index.ts';
import { LIBRARY_WORDING } from '../report/phrases.ts';
import { addSavedScope, listSavedContexts, readSavedPlan } from '../stored/plan-file.ts';
import { refuseClusterSettings } from '../targets/cluster-settings.ts';
import { formatTargetFlags } from '../targets/flags.ts';
import { type CallName, checkOptions } from './check-options.ts';
import { Login, type Scope } from './login.ts';
import type {
  ApplyOptions,
  AuditOptions,
  BatchOptions,
  ClusterOptions,
  ConnectOptions,
  EventOptions,
  ExtendOptions,
  KubeconfigOptions,
  Limit,
  ProtectOptions,
  PruneOptions,
  PurgeOptions,
  RepairOptions,
  SaveOptions,
  TagOptions,
} from './options.ts';

/**
 * One project, subscription or vCenter. The reports are those that `--format json` prints. Nobody is asked before a
 * change. A call rejects only before its first change; after that, read the report's `outcome`.
 */
export interface Connection {
  target: TargetReport;
  audit(options?: AuditOptions): Promise<AuditReport>;
  /** The dry run of `destroy`. It sends no write request. */
  plan(options: (ClusterOptions | TagOptions) & SaveOptions): Promise<ClusterReport>;
  plan(options: BatchOptions & SaveOptions): Promise<BatchReport>;
  destroy(options: (ClusterOptions | TagOptions) & EventOptions): Promise<ClusterReport>;
  destroy(options: BatchOptions & EventOptions): Promise<BatchReport>;
  prune(options?: PruneOptions): Promise<PruneReport>;
  purge(options: PurgeOptions): Promise<PurgeReport>;
  repair(options?: RepairOptions): Promise<RepairReport>;
  keep(options: ProtectOptions): Promise<ProtectionReport>;
  unkeep(options: ProtectOptions): Promise<ProtectionReport>;
  extend(options: ExtendOptions): Promise<ProtectionReport>;
  /** Carries out a saved plan, which must have been made for this target. */
  apply(options: ApplyOptions): Promise<AppliedReport>;
  close(): Promise<void>;
}

type AppliedReport = ClusterReport | BatchReport | PruneReport | PurgeReport;

type TeardownOptions = DestroyOptions & Limit & KubeconfigOptions & EventOptions & SaveOptions;

export async function openConnection(
  connectOptions: ConnectOptions,
  providers: readonly ProviderEntry[],
): Promise<Connection> {
  checkOptions('connect', connectOptions, ['provider']);
  const login = await Login.open(connectOptions, providers);
  return {
    target: login.target.description,
    audit: (options = {}) => audit(login, options),
    plan: (options: TeardownOptions) => tearDown<never>(login, 'plan', options),
    destroy: (options: TeardownOptions) => tearDown<never>(login, 'destroy', options),
    async prune(options = {}) {
      checkOptions('prune', options);
      const circumstances = { hasKubeconfig: Boolean(options.kubeconfigs?.length), isUnseen: !options.dryRun };
      return login.run(prune, addKeeps(parsePruneOptions(options, circumstances, LIBRARY_WORDING), {}), options);
    },
    async purge(options) {
      checkOptions('purge', options, ['within']);
      // A purge changes what its target's scans read, so it cannot share one with other calls.
      const scope: Scope = (spec) => ({ ...spec });
      return login.run(purge, addKeeps(parsePurgeOptions(options), {}), { ...options, scope });
    },
    async repair(options = {}) {
      checkOptions('repair', options);
      return login.run(repair, { ...parseNaming(options, LIBRARY_WORDING), keep: options.keep }, options);
    },
    keep: async (options) => login.run(keep, parseProtection('keep', options), options),
    unkeep: async (options) => login.run(unkeep, parseProtection('unkeep', options), options),
    async extend(options) {
      const protection = parseProtection('extend', options);
      const { forMs, until, shorten, cancel } = options;
      const request = { ...protection, forMs, until: until?.getTime(), shorten, cancel };
      findExtensionEnd(request, login.target.cloudTime(), LIBRARY_WORDING);
      return login.run(extend, request, options);
    },
    apply: (options) => apply(login, options),
    close: () => login.target.close(),
  };
}

function parseProtection(call: CallName, options: ProtectOptions): ProtectRequest {
  checkOptions(call, options, ['cluster']);
  return { cluster: checkSingleId(options.cluster, LIBRARY_WORDING), keep: options.keep };
}

async function tearDown<Json>(login: Login, call: 'plan' | 'destroy', options: TeardownOptions): Promise<Json> {
  checkOptions(call, options);
  const request = parseDestroyOptions(options, LIBRARY_WORDING);
  const tags = options.tags && [...new Set(options.tags)];
  if (request.isList || tags) refuseClusterSettings(login.runtime.providers, login.spec, LIBRARY_WORDING);
  // A target names a list's clusters in each of its scans, so a list cannot share one with other calls.
  const listScope: Scope | undefined = request.isList ? (spec) => ({ ...spec }) : undefined;
  const scope: Scope | undefined = tags ? (spec) => ({ ...spec, tags, clusterId: request.clusters[0]?.id }) : listScope;
  return login.run(destroy, request, { ...options, dryRun: call === 'plan', scope });
}

async function apply(login: Login, options: ApplyOptions): Promise<AppliedReport> {
  checkOptions('apply', options, ['file']);
  const opened = await readSavedPlan(login.runtime, options.file);
  const { saved, operation, approved } = opened;
  // A cluster may have become wanted since, and only that config's live sources can tell.
  if (saved.connection.config)
    throw new UsageError(
      `the plan's clusters were selected with the config ${saved.connection.config.path}. Apply the plan with the command line, which reads that config`,
    );
  approved.checkTarget(login.target);
  const kubeconfigs = options.kubeconfigs ?? listSavedContexts(opened).present;
  const scope: Scope = (spec) =>
    addSavedScope({ ...spec, settings: { ...saved.connection.settings, ...spec.settings } }, saved);
  return login.run(operation, addKeeps(saved.request, options), { ...options, kubeconfigs, approved, scope });
}

async function audit(login: Login, options: AuditOptions): Promise<AuditReport> {
  checkOptions('audit', options);
  const { target, runtime } = login;
  const { kubeconfigs = [], olderThanMs = DEFAULT_OLDER_THAN_MS, minAgeMs, ownerTags } = options;
  const naming = parseNaming(options, LIBRARY_WORDING);
  const requiredTags = parseRequiredTags(options.requiredTags, naming.cluster, LIBRARY_WORDING);
  const request = { ...naming, keep: options.keep, olderThanMs, minAgeMs, ownerTags, requiredTags };
  return login.call(options, (signal) =>
    withReferences(kubeconfigs, runtime, signal, async (readRoots) => {
      const inventory = await target.scan(signal);
      const orphans =
        readRoots && (await planOrphans(target, inventory, { ...request, data: true, readRoots }, signal));
      if (orphans) checkKubeconfigs(target, orphans);
      const now = Date.now();
      const pruneFlags = [
        ...listKubeconfigOptions(toChoices(kubeconfigs), runtime),
        ...listPruneOptions([], olderThanMs),
      ];
      const ownership = new Ownership(inventory, request);
      const idleness = request.cluster === undefined ? await inspectIdleness(target, ownership, signal) : undefined;
      const whole = { ...request, now, flags: formatTargetFlags(runtime, login.spec), orphans, pruneFlags, idleness };
      const part = auditScan(target, ownership, whole);
      part.actions = await suggestActions({ target, ownership, request: whole, part, signal });
      return assembleAudit([await addQuotas(target, inventory, part, signal)], { now, cluster: request.cluster });
    }),
  );
}

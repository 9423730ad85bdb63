import { providers as builtIn } from '../providers/index.ts';
import { assembleAudit } from './core/audit/report.ts';
import type { AuditReport } from './core/audit/types.ts';
import type { KeepRule } from './core/keep.ts';
import { checkSingleId } from './core/names/cluster-id.ts';
import { Ownership } from './core/ownership/ownership.ts';
import type { ClusterReport, TargetReport } from './core/report/describe.ts';
import { auditScan } from './engine/audit.ts';
import { destroyCluster } from './engine/destroy.ts';
import { isDeleteEvent } from './engine/execute/open-deletes.ts';
import { DEFAULT_TIMEOUT_MS, type DestroyEvent, type RunEvent } from './engine/execute/rounds.ts';
import { addKubeconfigs, type GuardSources } from './engine/guards/sources.ts';
import { checkRequest, planNamed, reportPlan } from './operations/destroy/cluster-plan.ts';
import { withQuotas } from './engine/quotas.ts';
import { loadKubeconfigFiles } from './kubernetes/kubeconfig-files.ts';
import { type Host, type Log, type ProviderEntry, type Settings, UsageError, withLifetime } from './plugin/index.ts';
import { openTarget } from './targets/open.ts';
import { Secrets } from './targets/secrets.ts';

export interface Limit {
  signal?: AbortSignal;
  /** By default 30 minutes. */
  timeoutMs?: number;
}

export interface ConnectOptions extends Limit {
  /** The name of a built-in provider, or a provider of your own. */
  provider: string | ProviderEntry;
  /** The provider's flags in camel case, such as `{ cloud: 'ci' }`. */
  settings?: Settings;
  /** For a provider whose settings give a mark to a cluster that has none. */
  clusterId?: string;
  skip?: readonly string[];
  /** By service; `*` stands for every service. */
  rate?: Readonly<Record<string, number>>;
  concurrency?: Readonly<Record<string, number>>;
  /** Where credentials are looked for; by default the process's own. */
  env?: Host['env'];
  cwd?: string;
  /** A pino logger fits. By default nothing is logged. */
  log?: Log;
}

export interface ClusterOptions extends Limit {
  cluster: string;
  aliases?: readonly string[];
  include?: readonly string[];
  keep?: readonly KeepRule[];
  keepData?: boolean;
  /** Paths, as for `--kubeconfig`. */
  kubeconfigs?: readonly string[];
  deleteRetained?: boolean;
}

/** One project, subscription or vCenter. The reports are those that `--format json` prints. */
export interface Connection {
  target: TargetReport;
  audit(options?: Limit & { keep?: readonly KeepRule[] }): Promise<AuditReport>;
  /** Sends no write request. */
  plan(options: ClusterOptions): Promise<ClusterReport>;
  /** Deletes without asking. It rejects only before the first change; after that, read the report's `outcome`. */
  destroy(options: ClusterOptions & { onEvent?(event: DestroyEvent): void }): Promise<ClusterReport>;
  close(): Promise<void>;
}

const LIMITS = ['signal', 'timeoutMs'];
const CONNECT_OPTIONS = [
  'provider',
  'settings',
  'clusterId',
  'skip',
  'rate',
  'concurrency',
  'env',
  'cwd',
  'log',
  ...LIMITS,
];
const CLUSTER_OPTIONS = [
  'cluster',
  'aliases',
  'include',
  'keep',
  'keepData',
  'kubeconfigs',
  'deleteRetained',
  'onEvent',
  ...LIMITS,
];

/** Logs in. Rejects with a `UsageError` that says what to check. */
export async function connect(options: ConnectOptions): Promise<Connection> {
  refuseUnknown(options, CONNECT_OPTIONS, 'option of connect');
  const {
    provider,
    settings = {},
    clusterId,
    skip,
    rate,
    concurrency,
    env = process.env,
    cwd = process.cwd(),
  } = options;
  const [name, providers] = typeof provider === 'string' ? [provider, builtIn] : [provider.name, [provider]];
  const known = providers.find((entry) => entry.name === name)?.settings.map(({ key }) => key);
  // A misspelt `cloud` would otherwise reach whichever project the environment names.
  if (known) refuseUnknown(settings, known, `setting of ${name}`);
  const secrets = new Secrets();
  const within = <Result>(limit: Limit, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> =>
    withLifetime(limit.signal, limit.timeoutMs ?? DEFAULT_TIMEOUT_MS, work).catch((error: unknown) => {
      throw blanked(error, secrets);
    });
  const runtime = { env, cwd, providers, secrets, log: blankedLog(options.log, secrets) };
  const spec = { provider: name, settings, clusterId, skip, rate, concurrency };
  const target = await within(options, (signal) => openTarget(spec, runtime, signal));
  async function planFor(
    asked: ClusterOptions,
    signal: AbortSignal,
  ): Promise<Awaited<ReturnType<typeof planNamed>> & { sources?: GuardSources }> {
    check(asked);
    const kubeconfigs = await loadKubeconfigFiles({ given: asked.kubeconfigs }, runtime, signal);
    const sources = addKubeconfigs(target, undefined, { kubeconfigs });
    return { ...(await planNamed(target, await target.scan(signal), asked, sources, signal)), sources };
  }
  return {
    target: target.description,
    audit: ({ keep = [], ...limit } = {}) =>
      within(limit, async (signal) => {
        const inventory = await target.scan(signal);
        const now = Date.now();
        const part = auditScan(target, new Ownership(inventory, { keep }), { now, flags: [] });
        return assembleAudit([await withQuotas(target, inventory, part, signal)], { now });
      }),
    plan: (asked) =>
      within(asked, async (signal) => {
        const { plan, request } = await planFor(asked, signal);
        return reportPlan(target, plan, request);
      }),
    destroy: (asked) =>
      within(asked, async (signal) => {
        const { plan, request, sources } = await planFor(asked, signal);
        const onEvent = (event: RunEvent): void => {
          if (!isDeleteEvent(event)) asked.onEvent?.(event);
        };
        return destroyCluster(target, request, { plan, sources, signal, timeoutMs: asked.timeoutMs, onEvent });
      }),
    close: () => target.close(),
  };
}

/** Plain JavaScript has no compiler to say that `dryRun: true` would be ignored. */
function check(request: ClusterOptions): void {
  refuseUnknown(request, CLUSTER_OPTIONS, 'option');
  for (const list of ['aliases', 'include', 'keep', 'kubeconfigs'] as const) {
    if (!Array.isArray(request[list] ?? [])) throw new UsageError(`the option "${list}" must be a list`);
  }
  // The text "false" would count as true.
  if (typeof (request.deleteRetained ?? false) !== 'boolean')
    throw new UsageError('the option "deleteRetained" must be true or false');
  if (typeof request.cluster !== 'string') throw new UsageError('name the cluster with the option "cluster"');
  checkSingleId(request.cluster);
  checkRequest(request);
}

function refuseUnknown(given: object, known: readonly string[], what: string): void {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new UsageError(`"${unknown}" is no ${what}; they are ${known.join(', ')}`);
}

function blanked(error: unknown, secrets: Secrets): unknown {
  if (!(error instanceof Error) || secrets.redact(error.message) === error.message) return error;
  return Object.assign(error, { message: secrets.redact(error.message), stack: secrets.redact(error.stack ?? '') });
}

function blankedLog(log: Log | undefined, secrets: Secrets): Log {
  const at =
    (level: keyof Log): Log['info'] =>
    (fields, message) =>
      log?.[level](JSON.parse(secrets.redact(JSON.stringify(fields))) as object, secrets.redact(message));
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

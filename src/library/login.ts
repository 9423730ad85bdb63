import { loadPrices } from '../config/prices.ts';
import { writeFile } from 'node:fs/promises';
import type { KeepPolicy } from '../core/keep.ts';
import type { Operation } from '../engine/operation.ts';
import { DEFAULT_TIMEOUT_MS, runOperation, type RunOptions } from '../engine/run.ts';
import { Target } from '../engine/target.ts';
import { resolvePath } from '../files/paths.ts';
import { openCommandJournal } from '../journal/command.ts';
import { pinCurrentContexts } from '../kubernetes/kubeconfig-choice.ts';
import { withKubernetes } from '../kubernetes/readers.ts';
import { type Log, messageOf, type ProviderEntry, UsageError, withLifetime } from '../plugin/index.ts';
import { toReleasedJson } from '../report/json.ts';
import { toJson } from '../report/plain.ts';
import { toSavedPlan } from '../stored/save-plan.ts';
import { findProvider, openTarget, type TargetSpec } from '../targets/open.ts';
import type { Runtime } from '../targets/runtime.ts';
import { Secrets } from '../targets/secrets.ts';
import { refuseUnknown } from './check-options.ts';
import type { ConnectOptions, EventOptions, KubeconfigOptions, Limit, SaveOptions } from './options.ts';

/** What a single call adds to the target. It changes what the provider reads, and so needs a login of its own. */
export type Scope = (spec: TargetSpec) => TargetSpec;

/** The library's side of a run, as src/cli is the command line's: one login, its secrets and its journal. */
export class Login {
  readonly runtime: Runtime;
  readonly spec: TargetSpec;
  readonly target: Target;
  readonly #journalFile: string | undefined;

  private constructor(runtime: Runtime, spec: TargetSpec, target: Target, journal: string | undefined) {
    this.runtime = runtime;
    this.spec = spec;
    this.target = target;
    this.#journalFile = journal;
  }

  static async open(options: ConnectOptions, builtIn: readonly ProviderEntry[]): Promise<Login> {
    const {
      provider,
      settings = {},
      clusterId,
      marks,
      skip,
      rate,
      concurrency,
      env = process.env,
      cwd = process.cwd(),
    } = options;
    const name = typeof provider === 'string' ? provider : provider.name;
    const providers = typeof provider === 'string' ? builtIn : [provider];
    // A misspelt `cloud` would otherwise reach whichever project the environment names.
    refuseUnknown(
      settings,
      findProvider(providers, name).settings.map(({ key }) => key),
      `setting of ${name}`,
    );
    const secrets = new Secrets();
    const runtime = { env, cwd, providers, secrets, log: redactLog(options.log, secrets) };
    const journal = options.journal === undefined ? undefined : resolvePath(options.journal, runtime);
    const prices = options.prices === undefined ? undefined : await loadPrices(resolvePath(options.prices, runtime));
    const spec = { provider: name, settings, clusterId, marks, skip, rate, concurrency, prices };
    return new Login(
      runtime,
      spec,
      await withLimit(options, secrets, (signal) => openTarget(spec, runtime, signal)),
      journal,
    );
  }

  /** Runs one call within its time limit, and keeps secrets out of what it throws. */
  call<Result>(limit: Limit, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    return withLimit(limit, this.runtime.secrets, work);
  }

  /** Runs an operation with nobody asked, and gives what `--format json` would print. */
  run<Json, Request extends KeepPolicy>(
    operation: Operation<Request>,
    request: Request,
    options: CallOptions,
  ): Promise<Json> {
    const { dryRun, savePlan, kubeconfigs: given = [], approved, timeoutMs, onEvent, scope } = options;
    if (savePlan !== undefined && !dryRun)
      throw new UsageError(
        '"savePlan" works only in a dry run, because it saves the plan for apply() to carry out later. Also set "dryRun"',
      );
    const { runtime } = this;
    const spec = scope?.(this.spec) ?? this.spec;
    const file = this.#journalFile;
    const journal =
      file === undefined ? undefined : openCommandJournal(runtime, approved ? 'apply' : operation.name, file);
    return this.call(options, async (signal) => {
      // A saved plan records each context, so that `apply` asks the same cluster even if the current one changes.
      const kubeconfigs = savePlan === undefined ? given : await pinCurrentContexts(given, runtime);
      const run = await withKubernetes(operation, { given: kubeconfigs }, runtime, signal, (readers) =>
        this.#withTarget(spec, signal, (target) =>
          runOperation(target, operation, request, {
            ...readers,
            signal,
            timeoutMs,
            dryRun,
            approved,
            journal,
            onEvent,
          }),
        ),
      );
      if (savePlan !== undefined) {
        const saved = toSavedPlan(run, request, { spec, runtime, inputs: { kubeconfigs } });
        await writeFile(resolvePath(savePlan, runtime), toJson(saved));
      }
      return toReleasedJson(run.report) as Json;
    });
  }

  async #withTarget<Result>(
    spec: TargetSpec,
    signal: AbortSignal,
    work: (target: Target) => Promise<Result>,
  ): Promise<Result> {
    if (spec === this.spec) return work(this.target);
    const target = await openTarget(spec, this.runtime, signal);
    try {
      return await work(target);
    } finally {
      // The run's result must not be lost over a logout.
      await target
        .close()
        .catch((error: unknown) => this.runtime.log.warn({ error: messageOf(error) }, 'logout failed'));
    }
  }
}

interface CallOptions
  extends Limit,
    KubeconfigOptions,
    EventOptions,
    SaveOptions,
    Pick<RunOptions, 'dryRun' | 'approved'> {
  scope?: Scope;
}

function withLimit<Result>(
  limit: Limit,
  secrets: Secrets,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  return withLifetime(limit.signal, limit.timeoutMs ?? DEFAULT_TIMEOUT_MS, work).catch((error: unknown) => {
    throw redactError(error, secrets);
  });
}

function redactError(error: unknown, secrets: Secrets): unknown {
  if (!(error instanceof Error) || secrets.redact(error.message) === error.message) return error;
  return Object.assign(error, { message: secrets.redact(error.message), stack: secrets.redact(error.stack ?? '') });
}

function redactLog(log: Log | undefined, secrets: Secrets): Log {
  const at =
    (level: keyof Log): Log['info'] =>
    (fields, message) =>
      log?.[level](JSON.parse(secrets.redact(JSON.stringify(fields))) as object, secrets.redact(message));
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

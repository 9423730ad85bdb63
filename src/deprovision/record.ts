// A pod's log is deleted with its Job, so each attempt writes its result to the termination log and to a ConfigMap.
import { constants } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { digest } from '../core/digest.ts';
import type { Report } from '../core/reports/model.ts';
import type { ConfigMap } from '../kubernetes/config-map.ts';
import { hasCode, messageOf, withLifetime } from '../plugin/index.ts';
import { formatVerdict } from '../report/deprovision.ts';
import { sanitizeLine } from '../report/plain.ts';
import { renderText } from '../report/plan/text.ts';
import type { Runtime } from '../targets/runtime.ts';
import { type Arguments, getDeploymentName } from './arguments.ts';
import type { Namespace } from './namespace.ts';
import { RECORD_PREFIX } from './object-names.ts';

const TERMINATION_LOG = '/dev/termination-log';
/** The kubelet keeps only the last 4096 bytes of the termination log. */
const MAX_TERMINATION_BYTES = 4000;
/** The limit for each value in the ConfigMap, which can hold 1 MiB in total. */
const MAX_TEXT_BYTES = 250_000;
/** This is well within the 30 s that a pod has after SIGTERM. */
const WRITE_TIMEOUT_MS = 10_000;
const LABELS = { 'app.kubernetes.io/component': 'deprovision' };

type Data = Record<string, string>;

/** The keys of suspected resources, which later attempts need. */
export interface Suspects {
  /** The resources that `takeSuspected` has selected for deletion. */
  taken: string[];
  /** The machines that were suspected to be the cluster's. */
  machines: string[];
}

export class JobRecord {
  readonly #runtime: Runtime;
  #configMap: ConfigMap | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /**
   * The ConfigMap's name comes from the arguments, so that even an attempt that cannot read metadata.json writes to the
   * same one as the next attempt.
   */
  useConfigMap(namespace: Namespace, args: Arguments): void {
    const subject = getDeploymentName(args);
    const isUsable = /^[a-z\d]([a-z\d-]{0,200}[a-z\d])?$/.test(subject);
    this.#configMap = namespace.configMap(`${RECORD_PREFIX}${isUsable ? subject : digest(subject)}`);
  }

  async loadSuspects(cluster: string, signal: AbortSignal): Promise<Suspects> {
    return parseSuspects(resetIfOtherCluster(cluster, (await this.#configMap?.read(signal)) ?? {}));
  }

  /**
   * Rejects if the suspects cannot be stored. The teardown deletes the evidence that made them suspects, so the next
   * attempt would miss them and exit 0. Suspects from earlier attempts are kept, because a failed listing may hide them
   * from this one.
   */
  async saveSuspects(cluster: string, { taken, machines }: Suspects): Promise<void> {
    const merge = (earlier: string[], keys: string[]): string => [...new Set([...earlier, ...keys])].join('\n');
    if (!taken.length && !machines.length) return;
    await this.#update((data) => {
      const own = resetIfOtherCluster(cluster, data);
      const earlier = parseSuspects(own);
      return {
        ...own,
        ...(taken.length && { taken: merge(earlier.taken, taken) }),
        ...(machines.length && { suspectedMachines: merge(earlier.machines, machines) }),
      };
    }).catch((error: unknown) => {
      throw new Error(`cannot record the suspected resources in ${this.#configMap?.where}: ${messageOf(error)}`);
    });
  }

  writeResult(report: Report & { cluster: string }, exitCode: number): Promise<void> {
    const outcome = report.type === 'plan' ? 'shadow' : report.outcome;
    const text = this.#redactAndTruncate(renderText(report), MAX_TEXT_BYTES);
    return this.#writeOutcome(outcome, exitCode, formatVerdict(report), (earlier) => ({
      ...resetIfOtherCluster(report.cluster, earlier),
      report: text,
    }));
  }

  /**
   * The previous report is kept, so that an attempt which Hive's deadline cuts short does not hide what blocks the
   * teardown.
   */
  writeFailure(error: unknown, exitCode: number): Promise<void> {
    return this.#writeOutcome(
      'error',
      exitCode,
      `${sanitizeLine(this.#runtime.secrets.redact(messageOf(error)))}\n`,
      (earlier) => earlier,
    );
  }

  async #writeOutcome(
    outcome: string,
    exitCode: number,
    summary: string,
    rest: (earlier: Data) => Data,
  ): Promise<void> {
    await this.#writeTerminationLog(summary);
    const ending = { outcome, exitCode: `${exitCode}`, time: new Date().toISOString() };
    // A failure to store this is only a warning, because the exit code is correct either way.
    await this.#update((earlier) => ({
      ...rest(earlier),
      ...ending,
      summary: this.#redactAndTruncate(summary, MAX_TEXT_BYTES),
    })).catch((error: unknown) => this.#warn(`${this.#configMap?.where}`, error));
  }

  async #writeTerminationLog(summary: string): Promise<void> {
    const named = this.#runtime.env.CLOUDREAP_TERMINATION_LOG;
    // Outside a pod there is no such file, and none is made.
    const flag = named ? 'w' : constants.O_WRONLY | constants.O_TRUNC;
    await writeFile(named || TERMINATION_LOG, this.#redactAndTruncate(summary, MAX_TERMINATION_BYTES), { flag }).catch(
      (error: unknown) => {
        if (named || !hasCode(error, 'ENOENT')) this.#warn('the termination log', error);
      },
    );
  }

  /** This has its own timeout instead of the run's signal, because it also runs after SIGTERM. */
  async #update(change: (earlier: Data) => Data): Promise<void> {
    const configMap = this.#configMap;
    if (!configMap) return;
    await withLifetime(undefined, WRITE_TIMEOUT_MS, async (signal) =>
      configMap.write(change((await configMap.read(signal)) ?? {}), signal, LABELS),
    );
  }

  #warn(what: string, error: unknown): void {
    this.#runtime.log.warn({ error: messageOf(error) }, `cannot write ${what}`);
  }

  #redactAndTruncate(text: string, maxBytes: number): string {
    const bytes = Buffer.from(this.#runtime.secrets.redact(text));
    return bytes.length <= maxBytes ? bytes.toString() : `${bytes.toString('utf8', 0, maxBytes)}\n[truncated]\n`;
  }
}

function parseSuspects({ taken, suspectedMachines }: Data): Suspects {
  return { taken: taken?.split('\n') ?? [], machines: suspectedMachines?.split('\n') ?? [] };
}

/** A ClusterDeployment's name can be reused, so a record that is about another cluster is discarded. */
function resetIfOtherCluster(cluster: string, earlier: Data): Data {
  return earlier.cluster === cluster ? earlier : { cluster };
}

// A pod's log goes with its Job, so each try leaves its result in the termination log and in a ConfigMap.
import { constants } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { digest } from '../core/digest.ts';
import type { ClusterReport } from '../core/plan/result.ts';
import type { ConfigMap } from '../kubernetes/config-map.ts';
import { hasCode, messageOf, withLifetime } from '../plugin/index.ts';
import { verdictText } from '../report/deprovision.ts';
import { plain } from '../report/plain.ts';
import { removalText } from '../report/plan/text.ts';
import type { Runtime } from '../targets/runtime.ts';
import { type Arguments, getDeploymentName } from './arguments.ts';
import type { Namespace } from './namespace.ts';
import { RECORD_PREFIX } from './object-names.ts';

const TERMINATION_LOG = '/dev/termination-log';
/** The kubelet keeps only the last 4096. */
const MAX_TERMINATION_BYTES = 4000;
/** Of each text. A ConfigMap holds 1 MiB in all. */
const MAX_TEXT_BYTES = 250_000;
/** Well within the 30 s that a pod has after SIGTERM. */
const WRITE_TIMEOUT_MS = 10_000;
const LABELS = { 'app.kubernetes.io/component': 'deprovision' };

type Data = Record<string, string>;

/** The keys that later tries need. */
export interface Suspects {
  /** What `takeSuspected` has chosen. */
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

  /** Named after the arguments, so that a try that cannot even read metadata.json writes where the next one will. */
  useConfigMap(namespace: Namespace, args: Arguments): void {
    const subject = getDeploymentName(args);
    const isUsable = /^[a-z\d]([a-z\d-]{0,200}[a-z\d])?$/.test(subject);
    this.#configMap = namespace.configMap(`${RECORD_PREFIX}${isUsable ? subject : digest(subject)}`);
  }

  async loadSuspects(cluster: string, signal: AbortSignal): Promise<Suspects> {
    return parseSuspects(resetIfOtherCluster(cluster, (await this.#configMap?.read(signal)) ?? {}));
  }

  /**
   * Rejects if they cannot be stored, since a teardown removes what made them suspected, and the next try would then exit 0.
   * Earlier ones stay, since a gap may hide them from this try.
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

  writeResult(report: ClusterReport, exitCode: number): Promise<void> {
    const outcome = report.type === 'plan' ? 'shadow' : report.outcome;
    const text = this.#redactAndTruncate(removalText(report), MAX_TEXT_BYTES);
    return this.#writeOutcome(outcome, exitCode, verdictText(report), (earlier) => ({
      ...resetIfOtherCluster(report.cluster, earlier),
      report: text,
    }));
  }

  /** The last report stays, so that a try that Hive's deadline cuts short does not hide the blocker. */
  writeFailure(error: unknown, exitCode: number): Promise<void> {
    return this.#writeOutcome(
      'error',
      exitCode,
      `${plain(this.#runtime.secrets.redact(messageOf(error)))}\n`,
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
    // The exit code is true whether or not this is stored.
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

  /** It has a time limit of its own, since it also follows a signal. */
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
    return bytes.length <= maxBytes ? bytes.toString() : `${bytes.toString('utf8', 0, maxBytes)}\n[cut short]\n`;
  }
}

function parseSuspects({ taken, suspectedMachines }: Data): Suspects {
  return { taken: taken?.split('\n') ?? [], machines: suspectedMachines?.split('\n') ?? [] };
}

/** A ClusterDeployment's name can be used again. */
function resetIfOtherCluster(cluster: string, earlier: Data): Data {
  return earlier.cluster === cluster ? earlier : { cluster };
}

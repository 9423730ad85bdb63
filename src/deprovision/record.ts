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
import type { Arguments } from './arguments.ts';
import type { Namespace } from './namespace.ts';

const TERMINATION_LOG = '/dev/termination-log';
/** The kubelet keeps only the last 4096. */
const TERMINATION_BYTES = 4000;
/** Of each text. A ConfigMap holds 1 MiB in all. */
const TEXT_BYTES = 250_000;
/** Well within the 30 s that a pod has after SIGTERM. */
const WRITE_MS = 10_000;
const LABELS = { 'app.kubernetes.io/component': 'deprovision' };

type Data = Record<string, string>;

export class JobRecord {
  readonly #runtime: Runtime;
  #configMap: ConfigMap | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Named after the arguments, so that a try that cannot even read metadata.json writes where the next one will. */
  keepIn(namespace: Namespace, args: Arguments): void {
    const subject = args.form === 'legacy' ? args.metadata.cluster : args.secret.replace(/-metadata-json$/, '');
    const isUsable = /^[a-z\d]([a-z\d-]{0,200}[a-z\d])?$/.test(subject);
    this.#configMap = namespace.configMap(`cloudreap-deprovision-${isUsable ? subject : digest(subject)}`);
  }

  /** The suspects that an earlier try set out to remove. */
  async taken(cluster: string, signal: AbortSignal): Promise<string[]> {
    return takenIn(aboutOnly(cluster, (await this.#configMap?.read(signal)) ?? {}));
  }

  /** Before they are touched, since a try can be killed. Earlier ones stay, since a gap may hide them from this try. */
  willTake(cluster: string, keys: readonly string[]): Promise<void> {
    return this.#update((earlier) => {
      const own = aboutOnly(cluster, earlier);
      return { ...own, taken: [...new Set([...takenIn(own), ...keys])].join('\n') };
    });
  }

  result(report: ClusterReport, exitCode: number): Promise<void> {
    const outcome = report.type === 'plan' ? 'shadow' : report.outcome;
    const text = this.#fit(removalText(report), TEXT_BYTES);
    return this.#end(outcome, exitCode, verdictText(report), (earlier) => ({
      ...aboutOnly(report.cluster, earlier),
      report: text,
    }));
  }

  /** The last report stays, so that a try that Hive's deadline cuts short does not hide the blocker. */
  failure(error: unknown, exitCode: number): Promise<void> {
    return this.#end(
      'error',
      exitCode,
      `${plain(this.#runtime.secrets.redact(messageOf(error)))}\n`,
      (earlier) => earlier,
    );
  }

  async #end(outcome: string, exitCode: number, summary: string, rest: (earlier: Data) => Data): Promise<void> {
    await this.#writeTerminationLog(summary);
    const ending = { outcome, exitCode: `${exitCode}`, time: new Date().toISOString() };
    await this.#update((earlier) => ({ ...rest(earlier), ...ending, summary: this.#fit(summary, TEXT_BYTES) }));
  }

  async #writeTerminationLog(summary: string): Promise<void> {
    const named = this.#runtime.env.CLOUDREAP_TERMINATION_LOG;
    // Outside a pod there is no such file, and none is made.
    const flag = named ? 'w' : constants.O_WRONLY | constants.O_TRUNC;
    await writeFile(named || TERMINATION_LOG, this.#fit(summary, TERMINATION_BYTES), { flag }).catch(
      (error: unknown) => {
        if (named || !hasCode(error, 'ENOENT')) this.#warn('the termination log', error);
      },
    );
  }

  /** It has a time limit of its own, since it also follows a signal. A failure changes no exit code. */
  async #update(change: (earlier: Data) => Data): Promise<void> {
    const configMap = this.#configMap;
    if (!configMap) return;
    await withLifetime(undefined, WRITE_MS, async (signal) =>
      configMap.write(change((await configMap.read(signal)) ?? {}), signal, LABELS),
    ).catch((error: unknown) => this.#warn(configMap.where, error));
  }

  #warn(what: string, error: unknown): void {
    this.#runtime.log.warn({ error: messageOf(error) }, `cannot write ${what}`);
  }

  #fit(text: string, mostBytes: number): string {
    const bytes = Buffer.from(this.#runtime.secrets.redact(text));
    return bytes.length <= mostBytes ? bytes.toString() : `${bytes.toString('utf8', 0, mostBytes)}\n[cut short]\n`;
  }
}

function takenIn({ taken }: Data): string[] {
  return taken?.split('\n') ?? [];
}

/** A ClusterDeployment's name can be used again. */
function aboutOnly(cluster: string, earlier: Data): Data {
  return earlier.cluster === cluster ? earlier : { cluster };
}

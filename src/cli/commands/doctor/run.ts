import type { Config } from '../../../config/config.ts';
import { ConfigError } from '../../../config/config-error.ts';
import type { Check, DoctorReport } from '../../../core/doctor.ts';
import type { KeepRule } from '../../../core/keep.ts';
import { Ownership } from '../../../core/ownership/ownership.ts';
import { findUnmatchedRules } from '../../../core/sweep/rules.ts';
import { chooseAdvice, checkServices } from '../../../engine/doctor.ts';
import { messageOf, quoteArgument, UsageError, withLifetime } from '../../../plugin/index.ts';
import { renderDoctorText } from '../../../report/doctor.ts';
import { COMMAND_LINE_WORDING } from '../../../report/phrases.ts';
import { pluralize, toSentence } from '../../../core/words.ts';
import { toJson } from '../../../report/plain.ts';
import { findProvider, formatTargetName, type TargetSpec } from '../../../targets/open.ts';
import { type DiscoveredTarget, withDiscovery } from '../../../targets/survey.ts';
import type { OutputFlags, TargetFlags } from '../../command.ts';
import type { Context } from '../../context.ts';
import { checkResultFiles } from '../../report-files.ts';
import { parseTimeout, resolveTargets, type Selection, withDiscoveredTargetInTime } from '../../targets.ts';

export interface Flags extends TargetFlags, OutputFlags<'text' | 'json'> {
  timeout: string;
}

export async function run(context: Context, flags: Flags): Promise<number> {
  const examination = new Examination(context, parseTimeout(flags.timeout));
  await checkResultFiles(context, flags);
  const report = await examination.run(flags);
  const text = flags.format === 'json' ? toJson(report) : renderDoctorText(report, context.chooseLayout(flags));
  await context.emit(text, flags.out);
  return report.exitCode;
}

/** Runs the checks. It continues after a failure, so that one run reports every problem. */
class Examination {
  readonly #context: Context;
  readonly #timeoutMs: number;
  readonly #checks: Check[] = [];
  #hasUsageError = false;
  /** The keep rules that nothing has matched so far. */
  #unmatched: KeepRule[] = [];

  constructor(context: Context, timeoutMs: number) {
    this.#context = context;
    this.#timeoutMs = timeoutMs;
  }

  async run(flags: Flags): Promise<DoctorReport> {
    const selection = await this.#checkConfig(flags);
    this.#unmatched = selection?.keep ?? [];
    for (const spec of selection?.specs ?? []) await this.#checkSites(spec);
    if (!this.#hasFailed) this.#checks.push(...this.#unmatched.map(describeUnmatchedRule));
    if (selection?.config) await this.#checkSweeps(selection.config);
    const { secrets } = this.#context;
    return {
      schemaVersion: 1,
      type: 'doctor',
      outcome: this.#hasFailed ? 'problems' : 'healthy',
      exitCode: this.#exitCode,
      checks: this.#checks.map((check) => ({ ...check, detail: secrets.redact(check.detail) })),
    };
  }

  get #exitCode(): DoctorReport['exitCode'] {
    if (this.#hasUsageError) return 2;
    return this.#hasFailed ? 1 : 0;
  }

  get #hasFailed(): boolean {
    return this.#checks.some(({ status }) => status === 'failed');
  }

  async #checkConfig(flags: Flags): Promise<Selection | undefined> {
    try {
      const selection = await resolveTargets(this.#context, flags);
      this.#checks.push(...describeSelection(selection));
      return selection;
    } catch (error) {
      this.#failConfig(error);
      return undefined;
    }
  }

  /** Each mistake in a config is a check of its own, so that each has its own line in the report. */
  #failConfig(error: unknown): void {
    if (!(error instanceof ConfigError)) {
      this.#fail({ name: 'config', remedy: 'follow the advice in the message, then run doctor again' }, error);
      return;
    }
    this.#hasUsageError = true;
    const remedy = `correct the config, then run doctor again${error.hint ? `. ${toSentence(error.hint)}` : ''}`;
    for (const detail of error.problems) this.#checks.push({ name: 'config', status: 'failed', detail, remedy });
  }

  async #checkSites(spec: TargetSpec): Promise<void> {
    const context = this.#context;
    await withLifetime(context.io.signal, this.#timeoutMs, (signal) =>
      withDiscovery(spec, context, signal, async (sites) => {
        for (const site of sites) await this.#checkTarget(site);
      }),
    ).catch((error: unknown) => this.#failAt(spec, 'login', error));
  }

  async #checkTarget(site: DiscoveredTarget<TargetSpec>): Promise<void> {
    const { spec } = site;
    const name = formatTargetName(spec) ?? spec.provider;
    let step = 'login';
    try {
      await withDiscoveredTargetInTime(this.#context, site, this.#timeoutMs, async (target, signal) => {
        this.#checks.push({ target: name, name: step, status: 'ok', detail: target.description.label });
        step = 'scan';
        const { services } = await findProvider(this.#context.providers, spec.provider).load();
        const inventory = await target.scan(signal);
        const ownership = new Ownership(inventory);
        const detail = `found ${pluralize(inventory.size, 'resource')} and ${pluralize(ownership.clusters().length, 'cluster')}`;
        const scan: Check = { name: step, status: inventory.gaps.length ? 'warning' : 'ok', detail };
        const checks = [...checkServices(target, inventory, Object.keys(services)), scan];
        this.#checks.push(...checks.map((check) => ({ target: name, ...check })));
        this.#unmatched = findUnmatchedRules(this.#unmatched, ownership);
      });
    } catch (error) {
      this.#failAt(spec, step, error);
    }
  }

  #failAt(spec: TargetSpec, step: string, error: unknown): void {
    const remedy = COMMAND_LINE_WORDING.say(
      chooseAdvice(
        messageOf(error),
        'fix the problem that the check reports. Use --log-level debug to see the requests',
      ),
    );
    this.#fail({ target: formatTargetName(spec) ?? spec.provider, name: step, remedy }, error);
  }

  async #checkSweeps(config: Config): Promise<void> {
    const { checkSweepSetup } = await import('../../../sweeper/check.ts');
    for (const { name, ok, detail } of await checkSweepSetup(this.#context, config, this.#context.io.signal)) {
      const remedy = ok
        ? undefined
        : COMMAND_LINE_WORDING.say(
            chooseAdvice(detail, 'fix the problem that the check reports before you run a sweep'),
          );
      this.#checks.push({ name, status: ok ? 'ok' : 'failed', detail, remedy });
    }
  }

  #fail(check: Omit<Check, 'status' | 'detail'>, error: unknown): void {
    this.#hasUsageError ||= error instanceof UsageError;
    this.#checks.push({ ...check, status: 'failed', detail: messageOf(error) });
  }
}

function describeSelection({ config, keep, keepRulesFile }: Selection): Check[] {
  const rules = pluralize(keep.length, 'keep rule');
  if (config) {
    const detail = `${config.path} has ${pluralize(config.targets.length, 'target')} and ${rules}`;
    return [{ name: 'config', status: 'ok', detail }];
  }
  if (keepRulesFile === undefined) {
    const detail = 'no config is in use, so the flags and the environment choose the cloud';
    return [{ name: 'config', status: 'ok', detail }];
  }
  return [
    { name: 'config', status: 'ok', detail: `${keepRulesFile} has ${rules}` },
    {
      name: 'targets',
      status: 'skipped',
      detail: "the config's targets were not checked, because the flags or the environment choose the cloud",
      remedy: `use --config ${quoteArgument(keepRulesFile)} to check the config's targets`,
    },
  ];
}

function describeUnmatchedRule(rule: KeepRule): Check {
  const remedy = 'check the spelling, because a rule that matches nothing protects nothing';
  return { name: 'keep rule', status: 'warning', detail: `${JSON.stringify(rule)} matches no resource`, remedy };
}

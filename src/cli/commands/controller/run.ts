import { setFlagsFromString } from 'node:v8';
import { ManagementApi } from '../../../controller/api.ts';
import { type ControllerOptions, LeaseHeld, runController, runOnce } from '../../../controller/controller.ts';
import { MODE_LABEL } from '../../../controller/names.ts';
import type { Status } from '../../../controller/status.ts';
import { type Removal, removeAllFinalizers } from '../../../controller/uninstall.ts';
import type { ControllerSettings } from '../../../controller/work.ts';
import { joinWithAnd, pluralize, toPlural, toSentence } from '../../../core/words.ts';
import { resolvePath } from '../../../files/paths.ts';
import { readText } from '../../../files/text.ts';
import { StderrJournal } from '../../../journal/stderr.ts';
import { KubernetesClient } from '../../../kubernetes/client.ts';
import { checkName } from '../../../kubernetes/secret.ts';
import { extractCertificates } from '../../../net/trust.ts';
import { parseDuration, UsageError } from '../../../plugin/index.ts';
import { layOut, type Part } from '../../../report/layout.ts';
import type { Context } from '../../context.ts';
import { parseListenAddress } from '../../listen.ts';
import { parseTimeout } from '../../targets.ts';

const DEFAULT_ADDRESS = { host: '127.0.0.1', port: 9464 };
const MIN_RECORD_INTERVAL_MS = 1000;

export interface Flags {
  once?: boolean;
  removeFinalizers?: boolean;
  dryRun?: boolean;
  listen?: string;
  recordInterval: string;
  timeout: string;
  keepRules?: string;
  namespace?: string[];
  watchFilter?: string;
  leaseNamespace?: string;
  capvNamespace: string;
  caFile?: string;
  armEndpoint?: string;
}

export async function run(context: Context, flags: Flags): Promise<number> {
  const { once, removeFinalizers, dryRun = false } = flags;
  const { signal } = context.io;
  if (dryRun && !once && !removeFinalizers)
    throw new UsageError(
      `--dry-run needs --once or --remove-finalizers. To try the controller, use the label ${MODE_LABEL}=shadow`,
    );
  if (!once && !removeFinalizers) {
    keepHeapSmall();
    context.status.close();
  }
  const address = { ...DEFAULT_ADDRESS, ...parseListenAddress(flags) };
  const settings = await readSettings(context, flags);
  const runtime = { ...context, authorities: await readAuthorities(context, flags) };
  const namespace = flags.leaseNamespace && checkName(flags.leaseNamespace);
  const client = await KubernetesClient.open({ namespace }, runtime, signal);
  const stderr = new StderrJournal(context.writeToStderr);
  const options: ControllerOptions = {
    runtime,
    settings,
    api: new ManagementApi(client, dryRun),
    journal: { origin: { command: 'controller' }, write: (entry) => stderr.append(entry), flush: () => stderr.flush() },
  };
  const print = (parts: Part[]): Promise<void> =>
    context.emit(context.secrets.redact(layOut(parts, context.chooseLayout({}))));
  try {
    if (removeFinalizers) await print(describeRemoval(await removeAllFinalizers(options, signal), dryRun));
    else if (!once) await runController(options, address, signal);
    else {
      const statuses = await runOnce(options, signal);
      await print(describeStatuses(statuses));
      return [1, 3].find((code) => statuses.some(({ exitCode }) => exitCode === code)) ?? 0;
    }
    return 0;
  } catch (error) {
    if (!(error instanceof LeaseHeld)) throw error;
    context.say(`${toSentence(error.message)} Stop it first. Nothing was changed.`, 'error');
    return 3;
  } finally {
    await client.close();
  }
}

/**
 * On a host with much memory, V8 lets garbage grow to several times the live heap. The controller runs for ever and is
 * mostly idle, so its memory matters more than the time that it spends on collecting.
 */
function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=30');
  setFlagsFromString('--semi-space-growth-factor=1');
}

async function readSettings(context: Context, flags: Flags): Promise<ControllerSettings> {
  const { namespace = [], watchFilter, armEndpoint, keepRules } = flags;
  const recordIntervalMs = parseDuration(flags.recordInterval, '--record-interval');
  if (recordIntervalMs < MIN_RECORD_INTERVAL_MS) throw new UsageError('--record-interval must be at least 1s');
  return {
    namespaces: [...new Set(namespace.map(checkName))],
    watchFilter,
    capvNamespace: checkName(flags.capvNamespace),
    privateAzure:
      armEndpoint === undefined ? undefined : { armEndpoint, authorityHost: context.env.AZURE_AUTHORITY_HOST },
    recordIntervalMs,
    timeoutMs: parseTimeout(flags.timeout),
    keep:
      keepRules === undefined
        ? []
        : await (await import('../../../config/config.ts')).loadKeepRules(keepRules, context),
  };
}

async function readAuthorities(context: Context, { caFile }: Flags): Promise<string[]> {
  if (caFile === undefined) return [];
  const certificates = extractCertificates(await readText(resolvePath(caFile, context)));
  if (!certificates.length) throw new UsageError(`--ca-file ${caFile} does not contain a PEM certificate`);
  return certificates;
}

function describeStatuses(statuses: readonly Status[]): Part[] {
  if (!statuses.length) return [`No cluster has the label ${MODE_LABEL}, on its Cluster or on its namespace.`];
  const rows = statuses
    .toSorted((a, b) => a.namespace.localeCompare(b.namespace) || a.name.localeCompare(b.name))
    .map(({ namespace, name, mode = '-', reason, message }) => [namespace, name, mode, reason, toSentence(message)]);
  return [{ head: ['Namespace', 'Cluster', 'Mode', 'Status', 'Message'], rows, indent: 0, isComplete: true }];
}

function describeRemoval({ objects, unlisted }: Removal, dryRun: boolean): Part[] {
  const rows = objects.map(({ kind, namespace, name }) => [kind, namespace, name]);
  const kinds = joinWithAnd(unlisted.map(toPlural));
  return [
    ...(rows.length ? [{ head: ['Kind', 'Namespace', 'Name'], rows, indent: 0, isComplete: true }, ''] : []),
    `${dryRun ? 'Would remove' : 'Removed'} the finalizers of ${pluralize(rows.length, 'object')}.`,
    ...(kinds ? [`This login may not list ${kinds}, so only those that a cluster refers to were checked.`] : []),
  ];
}

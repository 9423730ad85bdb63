import { CloudError, type FailureKind, hasCode, hasStatus, orNothing } from 'cloudreap/plugin';
import { parseXml, type Xml } from './xml.ts';

const KINDS: readonly [RegExp, FailureKind][] = [
  [/^(NotAuthenticated|InvalidLogin|NoPermission|SecurityError)$/, 'denied'],
  [/^(TaskInProgress|ConcurrentAccess|FileLocked|Invalid(Power)?State)$|InUse/, 'conflict'],
  [/^(SystemError|HostCommunication|HostNot(Connected|Reachable)|Timedout|RequestCanceled|CnsFault|)$/, 'transient'],
];
/** An interrupted import keeps its template busy for minutes. */
const BUSY_PATIENCE_MS = 300_000;

export const ANSWER_THE_QUESTION = "answer the question on the VM's summary page in the vSphere Client";

/** What to do about a fault that only a person can clear. */
function findRemedy(code: string, fault: Xml | undefined): string | undefined {
  if (code === 'QuestionPending') return ANSWER_THE_QUESTION;
  if (code !== 'MethodDisabled') return undefined;
  const source = fault?.textAt('source') || 'a vCenter extension';
  return `release the object in ${source}, which has disabled this operation. For example, end its backup or replication`;
}

function toCloudError(what: string, fault: Xml | undefined, message = ''): CloudError {
  const code = fault?.type || fault?.name.replace(/Fault$/, '') || '';
  const kind = KINDS.find(([pattern]) => pattern.test(code))?.[1] ?? 'fatal';
  const privilege = code === 'NoPermission' ? fault?.textAt('privilegeId') : undefined;
  const words = [what, code, message, privilege && `the login needs the privilege ${privilege}`].filter(Boolean);
  const patienceMs = code === 'TaskInProgress' ? BUSY_PATIENCE_MS : undefined;
  return new CloudError(kind, words.join(': '), { code, patienceMs, remedy: findRemedy(code, fault) });
}

/** Parses the `LocalizedMethodFault` of a task, a `missingSet` or one item of a batch. */
export function parseEmbeddedFault(what: string, localized: Xml | undefined): CloudError {
  return toCloudError(what, localized?.at('fault'), localized?.textAt('localizedMessage'));
}

/** The response element of a SOAP reply, or the fault that it holds instead. */
export function readSoapReply(method: string, text: string): Xml | CloudError {
  const body = parseXml(text).need('Body');
  const fault = body.at('Fault');
  if (!fault) return body.need(`${method}Response`);
  return toCloudError(method, fault.at('detail')?.children[0], fault.textAt('faultstring'));
}

/** Returns undefined if the vCenter has no such endpoint or method, which does not count as a failed listing. */
export function ignoreUnsupported<Value>(read: Promise<Value>): Promise<Value | undefined> {
  const isUnknown = (error: unknown): boolean =>
    hasCode(error, 'InvalidRequest') && /resolve WSDL method|no vmomi type/.test(String(error));
  return read.catch(
    orNothing((error) => isUnknown(error) || hasCode(error, 'MethodNotFound') || hasStatus(error, 404)),
  );
}

export function isGone(error: unknown): boolean {
  return hasCode(error, 'ManagedObjectNotFound', 'NotFound', 'CnsVolumeNotFoundFault', 'CnsSnapshotNotFoundFault');
}

/** Treats a removal as successful if its subject had already been deleted. */
export async function ignoreGone(removal: Promise<unknown>): Promise<'gone'> {
  await removal.catch(orNothing(isGone));
  return 'gone';
}

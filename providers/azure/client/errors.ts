import { CloudError, type FailureKind, failureKindOf, hasStatus, isRecord, parseJson } from 'cloudreap/plugin';

/** Most "in use" refusals are a 400, so the code decides. */
const IN_USE = /InUse|CannotBeDeleted|^CannotDelete|^OperationNotAllowed$|^ResourceGroupDeletionBlocked$/;
/** The conflicts that clear by themselves, and how long each may take. */
const CONFLICT_TIMEOUTS_MS = new Map([
  ['NicReservedForAnotherVm', 200_000],
  ['AnotherOperationInProgress', 300_000],
  ['RetryableError', 300_000],
  ['RetryableErrorDueToAnotherOperation', 300_000],
  ['ReferencedResourceNotProvisioned', 120_000],
  // A private zone or gallery still counts its children for a while after they have been deleted.
  ['CannotDeleteResource', 60_000],
]);
const REMEDIES = new Map([
  ['AuthorizationFailed', 'give the login a role that allows this action, or use another login'],
  ['LinkedAuthorizationFailed', 'give the login a role on the linked resource as well'],
  ['DenyAssignmentAuthorizationFailed', 'remove the deny assignment through the service that created it'],
  ['RequestDisallowedByPolicy', 'ask an administrator to change the policy or to exempt the resource from it'],
  ['ReadOnlyDisabledSubscription', 'ask an administrator to re-enable the subscription'],
  [
    'AccountProtectedFromDeletion',
    'remove the legal hold or immutability policy from the containers of the storage account',
  ],
  ['Authorization_RequestDenied', 'grant the login Application.ReadWrite.All in Microsoft Graph, or use --skip graph'],
]);
/** Azure refuses an exported disk with the code that it also uses for an attached one. */
const EXPORTED = /shared access signature/i;
const REVOKE_ACCESS =
  'wait for the export to end, or revoke it with az disk revoke-access or az snapshot revoke-access';
const NOT_FOUND_CODES = new Set(['ResourceNotFound', 'ResourceGroupNotFound', 'ParentResourceNotFound']);
const UNREGISTERED =
  /^(MissingSubscriptionRegistration|SubscriptionNotRegistered|NoRegisteredProviderFound|InvalidResource(Type|Namespace))$/;
const MAX_MESSAGE_LENGTH = 600;

/**
 * Reads `{error: {code}}`, a bare `{code}` and `{Error: {Code}}`. The message includes the details, because those name
 * what blocks a group's deletion.
 */
export function parseFault(body: unknown): { code?: string; message: string } {
  const outer = isRecord(body) ? (body.error ?? body.Error ?? body) : undefined;
  if (!isRecord(outer)) return { message: '' };
  const code = outer.code ?? outer.Code;
  const message = outer.message ?? outer.Message;
  const details = outer.details ?? outer.Details;
  const inner = (Array.isArray(details) ? details : []).map((detail) => {
    const text = parseFault(detail).message;
    return parseFault(parseJson(text)).message || text;
  });
  return {
    code: typeof code === 'string' ? code : undefined,
    message: [typeof message === 'string' ? message : '', ...inner].join(' ').trim().slice(0, MAX_MESSAGE_LENGTH),
  };
}

export function toCloudError(label: string, status: number, body: unknown): CloudError {
  const { code, message } = parseFault(body);
  const patienceMs = CONFLICT_TIMEOUTS_MS.get(code ?? '');
  let kind: FailureKind = failureKindOf(status);
  if (kind !== 'throttled' && kind !== 'denied' && (patienceMs || IN_USE.test(code ?? ''))) kind = 'conflict';
  const remedy =
    REMEDIES.get(code ?? '') ?? (kind === 'conflict' && EXPORTED.test(message) ? REVOKE_ACCESS : undefined);
  // Only a person can resolve a conflict that has a remedy, so retrying would not help.
  if (kind === 'conflict' && remedy) kind = 'fatal';
  // The next scan shows the lock, and the plan then names it.
  if (code === 'ScopeLocked') kind = 'changed';
  const text = `${label}: ${[status, code].filter(Boolean).join(' ')}${message && `: ${message}`}`;
  return new CloudError(kind, text, { status, code, patienceMs, remedy });
}

/** Whether Resource Manager itself says that the resource does not exist. No weaker answer may overrule a listing. */
export function isProvenAbsent(error: unknown): boolean {
  return hasStatus(error, 404) && NOT_FOUND_CODES.has(error.code ?? '');
}

/** Not every 404 is about the resource: it may be about the subscription or the type, or come from a proxy. */
export function isNotFound(error: unknown): boolean {
  if (!hasStatus(error, 404)) return false;
  return (error.code ?? '').endsWith('NotFound') && error.code !== 'SubscriptionNotFound';
}

export function isForbidden(error: unknown): boolean {
  return hasStatus(error, 403);
}

/** This includes a 404 on a later page of a listing, whose error has no status. */
export function isFatal(error: unknown): boolean {
  return error instanceof CloudError && error.kind === 'fatal';
}

/** Reads the supported API versions from an error message. */
export function parseOfferedVersions(message: string): string[] {
  const list = /supported (?:api-)?versions are([^.]*)/i.exec(message)?.[1];
  return list?.match(/\d{4}-\d\d-\d\d(-[a-z]+)?/gi) ?? [];
}

/**
 * Whether this cloud does not offer the call at all. If it offers the call in other API versions, the read has simply
 * failed.
 */
export function isUnsupported(error: unknown): boolean {
  if (!(error instanceof CloudError) || error.code === undefined || error.code === 'SubscriptionNotFound') return false;
  if (parseOfferedVersions(error.message).length) return false;
  return UNREGISTERED.test(error.code) || [404, 405, 501].includes(error.status ?? 0);
}

/**
 * Whether Azure rejected the request itself, with any error code, as opposed to refusing the login or failing
 * temporarily.
 */
export function isRejected(error: unknown): boolean {
  if (!(error instanceof CloudError) || error.code === 'SubscriptionNotFound') return false;
  return isUnsupported(error) || [400, 404, 405, 501].includes(error.status ?? 0);
}

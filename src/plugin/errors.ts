/**
 * An error in the usage, the config, an input file or the login. The program exits with 2, which promises that nothing
 * has changed, so throw it only before the first write.
 */
export class UsageError extends Error {
  override name = 'UsageError';
}

/** The cloud has rejected the credentials. Retrying them could lock the account. */
export class LoginRefused extends UsageError {}

/** The cloud did not answer the login, or answered with an error that may clear by itself. */
export class LoginUnavailable extends UsageError {}

/**
 * The class of a failure, which decides whether and when the step is retried.
 * - `throttled`, `transient`: the transport has already retried the request. The step is tried again after the next
 *   scan.
 * - `conflict`: the resource is in use or busy. The step is retried with a back-off.
 * - `changed`: a fresh read differs from the scan, so the step waits for the next scan.
 * - `denied`, `fatal`: the step is not retried. The exception is a delete that is refused with 400 and has no `remedy`.
 *   Some clouds answer that way while they finish earlier work, so it is tried again after the next scans.
 */
export type FailureKind = 'throttled' | 'transient' | 'conflict' | 'changed' | 'denied' | 'fatal';

export interface CloudErrorDetails {
  status?: number;
  /** The cloud's own error code. */
  code?: string;
  /** For a conflict that is known to clear by itself: how long to keep trying. */
  patienceMs?: number;
  /**
   * For a state that only a person can clear: what to do, such as "answer the question in the vSphere Client". With the
   * kind `fatal`, the step ends at once. The report prints the remedy, and does not advise running again.
   */
  remedy?: string;
}

/** A failed request to a cloud. The provider's client classifies it once, and the engine acts on `kind`. */
export class CloudError extends Error {
  override name = 'CloudError';
  readonly kind: FailureKind;
  readonly status?: number;
  readonly code?: string;
  readonly patienceMs?: number;
  readonly remedy?: string;

  constructor(kind: FailureKind, message: string, details: CloudErrorDetails = {}) {
    super(message);
    this.kind = kind;
    this.status = details.status;
    this.code = details.code;
    this.patienceMs = details.patienceMs;
    this.remedy = details.remedy;
  }
}

/** Thrown by `Kind.remove` when the cloud turns out to need another order. The engine plans again with the quirk. */
export class QuirkFound extends Error {
  override name = 'QuirkFound';
  readonly quirk: string;

  constructor(quirk: string) {
    super(`the cloud requires a different order of deletion: ${quirk}`);
    this.quirk = quirk;
  }
}

// A provider from another package may bring its own copy of these classes, and `instanceof` has to know its errors too.
for (const shared of [UsageError, CloudError, QuirkFound]) {
  const brand = Symbol.for(`cloudreap.${shared.name}`);
  Object.defineProperty(shared.prototype, brand, { value: true });
  Object.defineProperty(shared, Symbol.hasInstance, {
    value(this: unknown, error: unknown): boolean {
      if (this !== shared) return Function.prototype[Symbol.hasInstance].call(this, error);
      return error instanceof Error && brand in error;
    },
  });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Classifies an HTTP status. Use it when the cloud's own error code says nothing more specific. */
export function failureKindOf(status: number): FailureKind {
  if (status === 429 || status === 498 || status === 503) return 'throttled';
  if (status >= 500 || status === 408) return 'transient';
  if (status === 401 || status === 403) return 'denied';
  if (status === 409) return 'conflict';
  return status === 412 ? 'changed' : 'fatal';
}

export function hasStatus(error: unknown, ...statuses: number[]): error is CloudError {
  return error instanceof CloudError && statuses.includes(error.status ?? 0);
}

/** Whether the same request would fail again until a person has changed something. */
export function isLasting(error: unknown): boolean {
  if (!(error instanceof CloudError) || error.code === 'Timeout') return false;
  return error.kind === 'denied' || error.kind === 'fatal';
}

/** Whether the error has one of these codes. It works for a `CloudError` and for Node's system errors. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(error.code as string);
}

/** Returns a handler for `catch` that turns matching errors into undefined, and rethrows the others. */
export function orNothing(fits: (error: unknown) => boolean): (error: unknown) => undefined {
  return (error) => {
    if (!fits(error)) throw error;
    return undefined;
  };
}

import { CloudError, failureKindOf, hasStatus, type HttpReply, isRecord, orNothing, parseJson } from 'cloudreap/plugin';

const MAX_MESSAGE_LENGTH = 300;

/** Each service wraps its errors in its own way; Glance and Swift send HTML. */
export function toCloudError(request: string, { status, body }: HttpReply): CloudError {
  const document = parseJson(body);
  const fault = isRecord(document) ? [document, ...Object.values(document).filter(isRecord)] : [];
  const text = (field: string): string | undefined =>
    fault.map((part) => part[field]).find((value): value is string => typeof value === 'string');
  const rawMessage =
    text('message') ?? text('faultstring') ?? text('description') ?? (document === undefined ? body : '');
  const plainMessage = rawMessage
    .slice(0, 10 * MAX_MESSAGE_LENGTH)
    .replace(/<[^<>]*>/g, ' ')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, MAX_MESSAGE_LENGTH);
  const code = text('type');
  const message = `${request}: HTTP ${status}${code ? ` ${code}` : ''}${plainMessage ? `: ${plainMessage}` : ''}`;
  return new CloudError(failureKindOf(status), message, { status, code });
}

/**
 * Turns a 404 into undefined. Use it only for a single resource: a listing that answers 404 is not known to be empty.
 */
export function ignoreNotFound<Value>(request: Promise<Value>): Promise<Value | undefined> {
  return request.catch(orNothing((error) => hasStatus(error, 404)));
}

import { CloudError, failureKindOf, hasStatus, type HttpReply, isRecord, orNothing, parseJson } from 'cloudreap/plugin';

const LONGEST_MESSAGE = 300;

/** Each service wraps its errors in its own way; Glance and Swift send HTML. */
export function errorFrom(request: string, { status, body }: HttpReply): CloudError {
  const document = parseJson(body);
  const fault = isRecord(document) ? [document, ...Object.values(document).filter(isRecord)] : [];
  const text = (field: string): string | undefined =>
    fault.map((part) => part[field]).find((value): value is string => typeof value === 'string');
  const said = text('message') ?? text('faultstring') ?? text('description') ?? (document === undefined ? body : '');
  const words = said
    .slice(0, 10 * LONGEST_MESSAGE)
    .replace(/<[^<>]*>/g, ' ')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, LONGEST_MESSAGE);
  const code = text('type');
  const message = `${request}: HTTP ${status}${code ? ` ${code}` : ''}${words ? `: ${words}` : ''}`;
  return new CloudError(failureKindOf(status), message, { status, code });
}

/** Gives undefined for a 404. Only for a single resource: a listing that answers 404 has not shown that it is empty. */
export function unlessMissing<Value>(request: Promise<Value>): Promise<Value | undefined> {
  return request.catch(orNothing((error) => hasStatus(error, 404)));
}

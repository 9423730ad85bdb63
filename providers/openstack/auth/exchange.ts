import { CloudError, failureKindOf, type Http, type HttpReply, isRecord } from 'cloudreap/plugin';

const MAX_REASON_LENGTH = 200;

export interface Channel {
  http: Http;
  timeoutMs?: number;
  signal: AbortSignal;
  hide(secret: string | undefined): void;
}

export interface Exchange {
  method: 'GET' | 'POST';
  url: string;
  headers?: Record<string, string>;
  body?: string;
  /**
   * Checks that a successful reply has the expected content. A proxy's page with status 200 fails this, and is retried.
   */
  isComplete(json: Record<string, unknown>, headers: HttpReply['headers']): boolean;
}

export interface Answer {
  json: Record<string, unknown>;
  headers: HttpReply['headers'];
}

function parseBody({ body }: HttpReply): Record<string, unknown> {
  try {
    const json: unknown = JSON.parse(body);
    return isRecord(json) ? json : {};
  } catch {
    return {};
  }
}

/** Sends one login request. It follows no redirect, because the request contains a secret. */
export async function exchange({ http, timeoutMs, signal }: Channel, request: Exchange): Promise<Answer> {
  const { isComplete, ...sent } = request;
  const { origin, pathname } = new URL(request.url);
  const where = origin + pathname;
  const succeeded = ({ status }: HttpReply): boolean => status >= 200 && status < 300;
  const reply = await http.request({
    ...sent,
    headers: { accept: 'application/json', ...sent.headers },
    service: 'identity',
    signal,
    timeoutMs,
    validate(tried) {
      if (!succeeded(tried) || isComplete(parseBody(tried), tried.headers)) return;
      throw new CloudError(
        'transient',
        `${where} returned HTTP ${tried.status}, but the response is not from a login service`,
      );
    },
  });
  const json = parseBody(reply);
  if (succeeded(reply)) return { json, headers: reply.headers };
  const reason = isRecord(json.error) ? json.error.message : (json.error_description ?? json.error);
  // A long reason is dropped, not truncated: truncation could leave half of an echoed secret, which redaction misses.
  const detail = typeof reason === 'string' && reason.length <= MAX_REASON_LENGTH ? ` (${reason})` : '';
  const moved = reply.status < 400 && reply.headers.location?.split(/[?#]/)[0];
  const message = `${where} returned HTTP ${reply.status}${moved ? `, a redirect to ${moved} that cloudreap does not follow` : detail}`;
  throw new CloudError(failureKindOf(reply.status), message, { status: reply.status });
}

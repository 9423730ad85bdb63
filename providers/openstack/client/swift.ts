// This file lists Swift containers and objects, and deletes objects a page at a time.
import { CloudError, hasStatus, type HttpReply, isRecord } from 'cloudreap/plugin';
import { type Api, encodeSegment } from './api.ts';
import { ignoreNotFound } from './errors.ts';

/** Ceph's gateway accepts at most this many names in one bulk delete, and silently drops the rest. */
const BATCH = 1000;
/**
 * This is far below any cloud's page size, so a stale object count cannot make a full page look like the whole list.
 */
const SHORT_PAGE = 100;
const BULK_TIMEOUT_MS = 600_000;
const META_PREFIX = 'x-container-meta-';

export interface NamePage {
  names: string[];
  headers: HttpReply['headers'];
}

export function parseMetadata(headers: HttpReply['headers']): Record<string, string> {
  const pairs = Object.entries(headers).filter(([name]) => name.startsWith(META_PREFIX));
  return Object.fromEntries(pairs.map(([name, value = '']) => [name.slice(META_PREFIX.length), value]));
}

/**
 * Pages through an account's containers or a container's objects. It ends after an empty page, or after a short first
 * page that matches the total count.
 */
export async function* listNamePages(api: Api, path: string, signal: AbortSignal): AsyncGenerator<NamePage> {
  const expect = (json: unknown, { status }: HttpReply): boolean =>
    status === 204 || (Array.isArray(json) && json.every((item) => isRecord(item) && typeof item.name === 'string'));
  for (let marker: string | undefined; ; ) {
    const { json = [], headers } = await api.call({ path, query: { format: 'json', marker }, expect }, signal);
    const names = (json as { name: string }[]).map(({ name }) => name);
    if (names.length && names.at(-1) === marker)
      throw new CloudError('transient', `GET object-store ${path}: Swift returned the same page twice`);
    yield { names, headers };
    const total = headers[path ? 'x-container-object-count' : 'x-account-container-count'];
    const isComplete = marker === undefined && names.length < SHORT_PAGE && total === `${names.length}`;
    if (!names.length || isComplete) return;
    marker = names.at(-1);
  }
}

/** Deletes objects in bulk where the cloud can, and one by one where it cannot. */
export class ObjectRemover {
  readonly #api: Api;
  #batch = BATCH;
  #hasBulk = true;

  constructor(api: Api) {
    this.#api = api;
  }

  /** Returns how many objects were deleted, and how many were neither deleted nor reported as absent. */
  async remove(
    container: string,
    names: readonly string[],
    signal: AbortSignal,
  ): Promise<{ deleted: number; missed: number }> {
    const total = { deleted: 0, missed: 0 };
    for (let start = 0; start < names.length; ) {
      const batch = names.slice(start, start + this.#batch);
      const result = this.#hasBulk
        ? await this.#deleteInBulk(container, batch, signal)
        : await this.#deleteOneByOne(container, batch, signal);
      if (!result) continue;
      total.deleted += result.deleted;
      total.missed += batch.length - result.deleted - result.absent;
      start += batch.length;
    }
    return total;
  }

  /** Returns undefined if the caller has to send the names again, in smaller batches or one by one. */
  async #deleteInBulk(
    container: string,
    names: readonly string[],
    signal: AbortSignal,
  ): Promise<{ deleted: number; absent: number } | undefined> {
    const body = names
      .map((name) => `/${encodeSegment(container)}/${name.split('/').map(encodeURIComponent).join('/')}`)
      .join('\n');
    const call = {
      method: 'POST',
      path: '',
      query: { 'bulk-delete': 'true' },
      body,
      headers: { 'content-type': 'text/plain' },
    };
    const expect = (json: unknown, reply: HttpReply): boolean => isRecord(json) || reply.body === '';
    const { json: result } = await this.#api
      .call({ ...call, expect, timeoutMs: BULK_TIMEOUT_MS }, signal)
      .catch((error: unknown) => {
        if (hasStatus(error, 413)) return { json: { 'Response Status': '413' } };
        if (hasStatus(error, 400, 403, 404, 405, 501)) return { json: undefined };
        throw error;
      });
    // The HTTP status is always 200; the real one is in the body.
    const status = isRecord(result) ? result['Response Status'] : undefined;
    if (!isRecord(result) || typeof status !== 'string') this.#hasBulk = false;
    else if (!status.startsWith('413')) return parseCounts(result, status);
    else if (names.length > 1) this.#batch = Math.floor(names.length / 2);
    else this.#hasBulk = false;
    return undefined;
  }

  async #deleteOneByOne(
    container: string,
    names: readonly string[],
    signal: AbortSignal,
  ): Promise<{ deleted: number; absent: number }> {
    // As a path segment of its own, an object named `.` or `..` would address the container or the account.
    const buildPath = (name: string): string =>
      /^\.\.?$/.test(name)
        ? `/${encodeSegment(`${container}/${name}`)}`
        : `/${encodeSegment(container)}/${encodeSegment(name)}`;
    const answers = await Promise.all(
      names.map((name) => ignoreNotFound(this.#api.call({ method: 'DELETE', path: buildPath(name) }, signal))),
    );
    const deleted = answers.filter(Boolean).length;
    return { deleted, absent: names.length - deleted };
  }
}

function parseCounts(result: Record<string, unknown>, status: string): { deleted: number; absent: number } {
  const deleted = Number(result['Number Deleted']) || 0;
  const absent = Number(result['Number Not Found']) || 0;
  if (deleted || absent || status.startsWith('2')) return { deleted, absent };
  const [first] = Array.isArray(result.Errors) ? (result.Errors as unknown[]) : [];
  throw new CloudError(
    'conflict',
    `the bulk delete failed: ${status}${Array.isArray(first) ? ` (first error: ${first.join(': ')})` : ''}`,
  );
}

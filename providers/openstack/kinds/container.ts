import {
  CloudError,
  copyWith,
  type FreshFacts,
  hasStatus,
  type HttpReply,
  type Labeller,
  messageOf,
  type Resource,
  type StepContext,
} from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import type { Container } from '../client/records.ts';
import { listNamePages, ObjectRemover, parseMetadata } from '../client/swift.ts';
import { readClaims } from '../marks/claims.ts';
import { readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import type { Scan } from '../scan/context.ts';
import { idleIf, type OpenStackKind, toDiskUsage } from './shared/kind.ts';

/** Swift is eventually consistent, so an emptied container can refuse deletion for a while. */
const LAG_PATIENCE_MS = 30_000;
const MAX_REPORTED_FAILURES = 3;

export const container: OpenStackKind = {
  name: 'container',
  service: 'object-store',
  lists: { container: list },
  describe: (listings) =>
    listings.all('container').map((record) =>
      copyWith(readCommonFacts('container', record), {
        claims: readClaims('container', record),
        userTags: 'caseless',
        links: [],
        holdsData: true,
        // Swift does not record reads, so a container that holds objects may be in use.
        idleUnlessUsed: idleIf(record.objectCount === 0, 'it is empty'),
        usage: toDiskUsage(record.bytes),
        data: undefined,
      }),
    ),
  actions(api) {
    const remover = new ObjectRemover(api);
    return {
      async reread({ id }, { signal }): Promise<FreshFacts[]> {
        const fresh = await show(api, id, signal);
        return fresh ? describeFresh(fresh) : [];
      },
      remove: (resource, context) => remove(api, remover, resource, context),
      labeller: createLabeller(api),
    };
  },
};

/** Swift merges the headers with the metadata that is there, and drops a key whose value is empty. */
function createLabeller(api: Api): Labeller {
  const write: Labeller['write'] = async ({ id }, key, value, { signal }) => {
    await api.call({ method: 'POST', path: path`/${id}`, headers: { [`x-container-meta-${key}`]: value } }, signal);
  };
  return { write, erase: (resource, key, context) => write(resource, key, '', context) };
}

function describeFresh(record: Container): FreshFacts[] {
  return [readFreshFacts('container', record, readClaims('container', record))];
}

function toRecord(name: string, headers: HttpReply['headers']): Container {
  const created = new Date(Number(headers['x-timestamp']) * 1000);
  const createdAt = created.getTime() > 0 ? created.toISOString() : undefined;
  const acl = [headers['x-container-read'], headers['x-container-write']].join();
  const contents = {
    objectCount: Number(headers['x-container-object-count']),
    bytes: Number(headers['x-container-bytes-used']),
  };
  return { id: name, name, metadata: parseMetadata(headers), created_at: createdAt, acl, ...contents };
}

async function show(api: Api, name: string, signal: AbortSignal): Promise<Container | undefined> {
  const expect = (_json: unknown, { headers }: HttpReply): boolean => 'x-container-object-count' in headers;
  const answer = await ignoreNotFound(api.call({ method: 'HEAD', path: path`/${name}`, expect }, signal));
  return answer && toRecord(name, answer.headers);
}

async function list({ api, signal, reportIncomplete }: Scan): Promise<Container[]> {
  const containers: Container[] = [];
  let failures = 0;
  // The listing omits metadata, so each container needs a request of its own.
  const read = async (name: string): Promise<void> => {
    try {
      const record = await show(api, name, signal);
      if (record) containers.push(record);
    } catch (error) {
      signal.throwIfAborted();
      if (++failures <= MAX_REPORTED_FAILURES) reportIncomplete(messageOf(error));
    }
  };
  for await (const { names } of listNamePages(api, '', signal)) await Promise.all(names.map(read));
  return containers.sort((a, b) => a.id.localeCompare(b.id));
}

async function remove(api: Api, remover: ObjectRemover, resource: Resource, context: StepContext): Promise<'gone'> {
  const { signal } = context;
  const target = path`/${resource.id}`;
  try {
    for (let again = true; again; ) {
      let deleted = 0;
      let missed = 0;
      for await (const { names, headers } of listNamePages(api, target, signal)) {
        // Emptying can take a long time. Each page includes the container's metadata, so a new keep tag stops the
        // deletion.
        context.judge(describeFresh(toRecord(resource.id, headers)));
        const result = await remover.remove(resource.id, names, signal);
        deleted += result.deleted;
        missed += result.missed;
      }
      again = deleted > 0 && missed > 0;
    }
    await api.delete({ path: target }, signal);
  } catch (error) {
    if (hasStatus(error, 409))
      throw new CloudError('conflict', 'the container is still not empty', { patienceMs: LAG_PATIENCE_MS });
    if (!hasStatus(error, 404)) throw error;
  }
  return 'gone';
}

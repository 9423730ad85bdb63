import { json, type SimReply, type SimRequest } from '../shared/server.ts';
import type { Jobs } from './jobs.ts';
import { refuseIfGroupMissing, refuseAsNotFound } from './reads.ts';
import { checkDenyAssignment, type Fault, checkInUse, checkLoadBalancer, checkLocks, refuse } from './rules.ts';
import { type Body, dig, toGroupKey, type Store, type Stored } from './store.ts';
import { formatEtag, isRecordSet, renderBody } from './views.ts';

const TAGS_SUFFIX = /\/providers\/Microsoft\.Resources\/tags\/default$/i;
const DELETED_AT_ONCE = new Set([
  'userassignedidentities',
  'roleassignments',
  'storageaccounts',
  'availabilitysets',
  'locks',
]);
const MAX_TAGS = 50;

export class Writes {
  readonly #store: Store;
  readonly #jobs: Jobs;

  constructor(store: Store, jobs: Jobs) {
    this.#store = store;
    this.#jobs = jobs;
  }

  handle(path: string, request: SimRequest): SimReply {
    const { method, headers } = request;
    const id = path.replace(TAGS_SUFFIX, '');
    const stored = this.#store.get(id);
    const isGroup = toGroupKey(id) === id.toLowerCase();
    const noGroup = isGroup && method === 'PUT' ? undefined : refuseIfGroupMissing(this.#store, id);
    if (noGroup) return noGroup;
    if (!stored && method !== 'PUT') return method === 'DELETE' ? { status: 204 } : refuseAsNotFound(id);
    if (!isGroup && this.#store.get(toGroupKey(id))?.state === 'Deleting') {
      return refuse({
        status: 409,
        code: 'ResourceGroupBeingDeleted',
        message: 'The resource group is in deprovisioning state.',
      });
    }
    const fault =
      checkDenyAssignment(this.#store, id) ??
      checkLocks(this.#store, id.toLowerCase(), method === 'DELETE' ? 'delete' : 'update') ??
      this.#checkBusy(stored);
    if (fault) return refuse(fault);
    // DNS sends this error with no wrapper.
    if (stored && headers['if-match'] && headers['if-match'] !== formatEtag(stored))
      return json(412, { code: 'PreconditionFailed', message: 'The ETag does not match.' });
    if (stored && method === 'DELETE') return this.#delete(stored, request);
    if (stored && method === 'PATCH' && id !== path) return this.#patchTags(stored, request);
    return method === 'PUT'
      ? this.#put(id, stored, request)
      : refuse({ status: 405, code: 'MethodNotAllowed', message: method });
  }

  #checkBusy(stored: Stored | undefined): Fault | undefined {
    if (!stored?.noun.startsWith('virtualnetworks/')) return undefined;
    const busy = this.#store
      .listChildren(stored.parent)
      .some((other) => other.state === 'Updating' || (other !== stored && other.state === 'Deleting'));
    return busy
      ? {
          status: 409,
          code: 'AnotherOperationInProgress',
          message: 'Another operation on this network is in progress.',
        }
      : undefined;
  }

  #delete(stored: Stored, { url }: SimRequest): SimReply {
    if (/\/(soa|ns)\/@$/.test(stored.key))
      return refuse({ status: 400, code: 'BadRequest', message: "A zone's own records cannot be deleted." });
    const fault = checkInUse(this.#store, stored);
    if (fault) return refuse(fault);
    if (!isRecordSet(stored) && !DELETED_AT_ONCE.has(stored.noun)) return this.#jobs.startDelete(stored, url.origin);
    this.#jobs.erase(stored);
    return { status: 200 };
  }

  #patchTags(stored: Stored, { body }: SimRequest): SimReply {
    const { operation, properties } = JSON.parse(body) as {
      operation: string;
      properties: { tags: Record<string, string> };
    };
    const named = new Set(Object.keys(properties.tags).map((name) => name.toLowerCase()));
    const others = Object.entries(operation === 'Replace' ? {} : (stored.body.tags ?? {})).filter(
      ([name]) => !named.has(name.toLowerCase()),
    );
    const tags = { ...Object.fromEntries(others), ...(operation === 'Delete' ? {} : properties.tags) };
    if (Object.keys(tags).length > MAX_TAGS)
      return refuse({ status: 400, code: 'TooManyTags', message: `At most ${MAX_TAGS} tags.` });
    this.#store.put(stored.id, { ...stored.body, tags });
    return json(200, { name: 'default', properties: { tags } });
  }

  /** A PUT replaces the whole body, so whatever it leaves out is lost. */
  #put(id: string, stored: Stored | undefined, { body: text, url }: SimRequest): SimReply {
    const { id: _id, name: _name, properties: sent = {}, ...rest } = JSON.parse(text) as Body;
    const { provisioningState: _state, ...properties } = sent;
    if (stored?.noun === 'loadbalancers') {
      const fault = checkLoadBalancer(properties);
      if (fault) return refuse(fault);
      // Network interfaces name the pools that they are in, so a PUT cannot change a pool's members.
      properties.backendAddressPools = dig(properties, 'backendAddressPools.name').map((name) => ({ name }));
    }
    if (stored?.noun !== 'virtualnetworks/subnets')
      return json(stored ? 200 : 201, renderBody(this.#store, this.#store.put(id, { ...rest, properties })));
    delete properties.ipConfigurations;
    const headers = this.#jobs.startUpdate(stored, url.origin, () => this.#store.put(id, { properties }));
    return json(200, renderBody(this.#store, stored), headers);
  }
}

import { hasCode } from 'cloudreap/plugin';
import type { Soap } from './soap.ts';
import { element, leaf, parseTime, type Ref, type Xml } from './xml.ts';

export interface Policy {
  id: string;
  name: string;
  createdAt?: string;
}

/** The storage policies of one vCenter. */
export class Policies {
  readonly #soap: Soap;
  #manager: Ref | undefined;

  constructor(soap: Soap) {
    this.#soap = soap;
  }

  async call(method: string, args: string[], signal: AbortSignal): Promise<Xml[]> {
    const hello = { method: 'PbmRetrieveServiceContent', on: { type: 'PbmServiceInstance', id: 'ServiceInstance' } };
    const service = 'policies';
    this.#manager ??= (await this.#soap.call({ ...hello, service, signal })).need('returnval.profileManager').ref;
    return (await this.#soap.call({ service, method, on: this.#manager, args, signal })).all('returnval');
  }

  async readIds(signal: AbortSignal): Promise<string[]> {
    const filter = [element('resourceType', leaf('resourceType', 'STORAGE')), leaf('profileCategory', 'REQUIREMENT')];
    return (await this.call('PbmQueryProfile', filter, signal)).map((id) => id.need('uniqueId').text);
  }

  async readAll(signal: AbortSignal): Promise<Policy[]> {
    return this.#readContent(await this.readIds(signal), signal);
  }

  async #readContent(ids: readonly string[], signal: AbortSignal): Promise<Policy[]> {
    const args = ids.map((id) => element('profileIds', leaf('uniqueId', id)));
    try {
      return ids.length ? (await this.call('PbmRetrieveContent', args, signal)).map(parsePolicy) : [];
    } catch (error) {
      if (!hasCode(error, 'InvalidArgument')) throw error;
      // One policy that was deleted since the listing fails the whole call. Each retry has fewer ids, so the retries
      // end.
      const listed = new Set(await this.readIds(signal));
      const left = ids.filter((id) => listed.has(id));
      if (left.length === ids.length) throw error;
      return this.#readContent(left, signal);
    }
  }
}

function parsePolicy(profile: Xml): Policy {
  return {
    id: profile.need('profileId.uniqueId').text,
    name: profile.need('name').text,
    createdAt: parseTime(profile.textAt('creationTime')),
  };
}

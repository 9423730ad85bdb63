import { append, type Resource } from '../../plugin/index.ts';
import type { Referrer } from '../ask/answer.ts';

/** Finds the recorded Kubernetes objects that refer to a resource exactly. */
export class References {
  readonly #byId = new Map<string, Referrer[]>();
  readonly #byAddress = new Map<string, Referrer[]>();

  constructor(referrers: readonly Referrer[]) {
    for (const referrer of referrers) {
      for (const id of referrer.ids) append(this.#byId, id, referrer);
      if (referrer.type === 'service') for (const word of referrer.words) append(this.#byAddress, word, referrer);
    }
  }

  /** Lists the objects that record the resource's id, or whose uid is in its name. */
  listById({ id, purpose }: Resource): Referrer[] {
    const uids = purpose?.type === 'service' ? (purpose.names ?? []) : [];
    return [id, ...uids].flatMap((word) => this.#byId.get(word.toLowerCase()) ?? []);
  }

  /** Also finds a Service by its address, if the resource was created for a Service of that name. */
  find(resource: Resource): Referrer | undefined {
    const words = [resource.name, ...(resource.purpose?.names ?? [])];
    const byAddress = words.flatMap((word) => this.#byAddress.get(word.toLowerCase()) ?? []);
    return this.listById(resource)[0] ?? byAddress.find((referrer) => isMadeFor(resource, referrer));
  }

  /** Finds the Service of an attachment, such as a listener, on a load balancer that Services share. */
  findForPart(part: Resource, host: Resource): Referrer | undefined {
    const onHost = this.#byId.get(host.id.toLowerCase()) ?? [];
    return this.listById(part)[0] ?? onHost.find((referrer) => isMadeFor(part, referrer));
  }
}

export function isMadeFor({ purpose }: Resource, { object }: Referrer): boolean {
  return purpose?.objects?.some((one) => one.toLowerCase() === object.toLowerCase()) ?? false;
}

import { ComputeManagementClient, type VirtualMachine } from '@azure/arm-compute';
import type { Usage } from 'cloudreap/plugin';
import { type ArmRecord, toRecord } from './records.ts';
import { PageGuard, type Rest, rethrowPageError } from './rest.ts';
import { createSdkClient } from './sdk.ts';

/** Microsoft's client moves the members of `properties` to the top level, so this moves them back. */
function toMachineRecord({ id, tags, location, identity, ...properties }: VirtualMachine): ArmRecord {
  return toRecord({ id, tags, location, identity, properties });
}

/**
 * Reads virtual machines through Microsoft's client. `Rest` still handles tokens, retries and the check of the origin.
 */
export class Compute {
  readonly #rest: Rest;
  readonly #subscription: string;
  readonly #sizes = new Map<string, Promise<Map<string, Usage>>>();

  constructor(rest: Rest, subscription: string) {
    this.#rest = rest;
    this.#subscription = subscription;
  }

  async listMachines(signal: AbortSignal): Promise<ArmRecord[]> {
    const records: ArmRecord[] = [];
    for await (const machine of this.#createClient(signal).virtualMachines.listAll())
      records.push(toMachineRecord(machine));
    return records;
  }

  /**
   * Returns the cores and memory of each VM size, by its name in lower case. Only reports use them, so a failure gives
   * an empty map.
   */
  readSizes(location: string, signal: AbortSignal): Promise<Map<string, Usage>> {
    const read = async (): Promise<Map<string, Usage>> => {
      const sizes = new Map<string, Usage>();
      for await (const { name = '', numberOfCores, memoryInMB } of this.#createClient(signal).virtualMachineSizes.list(
        location,
      )) {
        sizes.set(name.toLowerCase(), { cores: numberOfCores, ramMb: memoryInMB });
      }
      return sizes;
    };
    const sizes = this.#sizes.get(location) ?? read().catch(() => new Map<string, Usage>());
    this.#sizes.set(location, sizes);
    return sizes;
  }

  /** Each listing gets its own client, because the SDK's pager does not pass the abort signal on to later pages. */
  #createClient(signal: AbortSignal): ComputeManagementClient {
    const guard = new PageGuard();
    let pages = 0;
    const client = new ComputeManagementClient({ getToken: () => Promise.resolve(null) }, this.#subscription, {
      endpoint: this.#rest.endpoint,
      httpClient: createSdkClient(({ url }) => {
        guard.follow(url);
        return this.#rest.send({ service: 'compute', signal, url }).catch(rethrowPageError(pages++ === 0));
      }),
    });
    for (const { name } of client.pipeline.getOrderedPolicies()) client.pipeline.removePolicy({ name });
    return client;
  }
}

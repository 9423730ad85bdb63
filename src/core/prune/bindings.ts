// An object's name protects a resource only until the object records another id. A claim, Service or Machine that is
// created again has its predecessor's name, and a controller that retries can make two resources under one name.
import type { Resource } from '../../plugin/index.ts';
import { type InventoryIndex, isMachine } from '../inventory.ts';
import { type Binding, listReferenceWords } from './roots.ts';

export class BindingCheck {
  readonly #inventory: InventoryIndex;
  #ids: Set<string> | undefined;

  constructor(inventory: InventoryIndex) {
    this.#inventory = inventory;
  }

  /** Whether the object's name still protects a resource whose own id it does not record. */
  protects(binding: Binding, resource: Resource): boolean {
    const { type, machines, partOf } = resource.purpose ?? {};
    // A machine records no id for most of its parts. A part that is attached shares the fate of its parent.
    if (type === 'machine-part' && binding.type === 'machine') return partOf === undefined;
    if (type !== binding.type || machines !== undefined) return true;
    return type === 'service' && this.#mayServe(binding, resource);
  }

  /** Whether nothing in this scan has the id that the object records, as after a restore from a backup. */
  isDangling({ ids }: Binding): boolean {
    this.#ids ??= this.#listIds();
    return !ids.some((id) => this.#ids?.has(id));
  }

  #mayServe({ ids, addresses }: Binding, { purpose, host }: Resource): boolean {
    if (purpose?.recordedAs === undefined) return true;
    if (!(purpose.recordedAs === 'id' ? ids : addresses).length) return true;
    // A Service records the load balancer, and not its own listeners on it.
    const loadBalancer = host === undefined ? undefined : this.#inventory.get(host);
    return (
      !!loadBalancer && listReferenceWords(loadBalancer).some((word) => ids.includes(word) || addresses.includes(word))
    );
  }

  #listIds(): Set<string> {
    const ids = [...this.#inventory.resources()].flatMap((resource) =>
      isMachine(resource) ? [resource.id, ...(resource.purpose?.names ?? [])] : resource.id,
    );
    return new Set(ids.map((id) => id.toLowerCase()));
  }
}

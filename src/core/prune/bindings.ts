// Decides whether a Kubernetes object protects a resource that has its name. It does so only until it records the id of
// another resource. Names are not unique: a recreated PersistentVolumeClaim, Service or Machine has the name of its
// predecessor, and a controller that retries can create two resources with one name.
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
    // A Machine does not record the ids of most of its parts, so its name protects an unattached part. An attached part
    // is kept or deleted with its parent.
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
    // A Service records the id or address of the load balancer, and not those of its own listeners on it.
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

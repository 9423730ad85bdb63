import { CloudError, labelsOf, type StepContext } from '../../../src/plugin/index.ts';
import { type Arm, orUnlisted, RESOURCES_API } from '../client/arm.ts';
import { groupIdOf, nameOf, sameId } from '../ids.ts';
import { type Item, textAt, toItem } from '../item.ts';
import { isZoneApex } from '../kinds/dns.ts';
import { childSpecsOf, factsOf, keyOf, resourceIdOf, SPECS, specOf } from '../kinds/index.ts';
import type { Spec } from '../kinds/spec.ts';
import { virtualMachine } from '../kinds/virtual-machine.ts';
import { keepMarkOf, marksOf, signatureOf } from '../marks.ts';
import type { Sighting } from '../scan/entry.ts';

const describe = (id: string): string => `${specOf(id).kind} ${nameOf(id)}`;

function changed(id: string, what: string): CloudError {
  return new CloudError('changed', `${describe(id)} ${what}`);
}

/** Holds a fresh read against the plan just before a delete. Anything unexpected is left to the next scan. */
export class Recheck {
  readonly #arm: Arm;
  readonly #sighting: Sighting;
  readonly #context: StepContext;
  readonly #checked = new Set<string>();

  constructor(arm: Arm, sighting: Sighting, context: StepContext) {
    this.#arm = arm;
    this.#sighting = sighting;
    this.#context = context;
  }

  /** An Azure id is a name, so it may by now stand for somebody else's resource. */
  marks(item: Item): void {
    const { clusterId, signatures } = this.#sighting;
    const [then, now] = [signatures.get(keyOf(item.id)) ?? '', signatureOf(marksOf(item, clusterId))];
    // Our own stamp may have been added since.
    if (now !== then && !(then === '' && now === this.#context.cluster))
      throw changed(item.id, 'bears other marks than in the scan');
    if (keepMarkOf(item) || this.#context.isKept(labelsOf(item.tags), keyOf(item.id)))
      throw changed(item.id, 'now bears a keep mark');
  }

  /** The resource, what uses it, and all that Azure would delete with it. */
  async whole(item: Item): Promise<void> {
    const key = keyOf(item.id);
    if (this.#checked.has(key) || isZoneApex(item.id)) return;
    this.#checked.add(key);
    const { signal } = this.#context;
    if (!this.#context.goes(key)) {
      if (await this.#arm.confirm(item.id, signal)) throw changed(item.id, 'would go too, and is not in the plan');
      return;
    }
    this.marks(item);
    const spec = specOf(item.id);
    const { usedBy = [], takes = [], embedded = [], serviceLinks = [] } = factsOf(item);
    const lodger = serviceLinks.find(({ holder }) => !holder || !this.#context.goes(keyOf(holder)));
    if (lodger) throw changed(item.id, `is used by ${lodger.holder ?? lodger.id}, which is not in the plan`);
    const children = childSpecsOf(spec).filter(
      (child) => child.spec.nesting === 'cascades' && !this.#sighting.skip.has(child.spec.service),
    );
    await Promise.all([
      ...usedBy.map((reference) => this.#user(resourceIdOf(reference), item)),
      ...takes.map((id) => this.#byId(id)),
      ...embedded.filter((raw) => textAt(raw, 'id')).map((raw) => this.whole(toItem(raw as Item))),
      ...children.map(async (listing) =>
        this.#all((await this.#arm.listChildren(item.id, listing, signal, (child) => child)) ?? []),
      ),
    ]);
  }

  /** The generic listing may miss something new for minutes, so the types that we know are asked for as well. */
  async contentsOf({ id }: Item): Promise<void> {
    // Only a machine's own body says what it takes along, so no --skip spares that read.
    const typed = SPECS.filter(
      (spec) => typeof spec.listing === 'string' && (spec === virtualMachine || !this.#sighting.skip.has(spec.service)),
    );
    const [generic, ...detailed] = await Promise.all([
      this.#arm.list(
        'resources',
        `${id}/resources`,
        { 'api-version': RESOURCES_API },
        this.#context.signal,
        (item) => item,
      ),
      ...typed.map((spec) => this.#listIn(id, spec)),
    ]);
    const inGroup = (item: Item): boolean => sameId(groupIdOf(item.id), id);
    await this.#all(detailed.flat().filter(inGroup));
    const rest = generic.filter((item) => inGroup(item) && !this.#checked.has(keyOf(item.id)));
    await Promise.all(rest.map((item) => (typed.includes(specOf(item.id)) ? this.#byId(item.id) : this.whole(item))));
  }

  async #all(items: Item[]): Promise<void> {
    await Promise.all(items.map((item) => this.whole(item)));
  }

  async #byId(id: string): Promise<void> {
    // Lets the rest of a listing be checked first, so that what is in hand is not read again.
    await Promise.resolve();
    if (this.#checked.has(keyOf(id))) return;
    const item = await this.#arm.confirm(id, this.#context.signal);
    if (item) await this.whole(item);
  }

  /** Azure does not always refuse to delete what is in use. */
  async #user(id: string, used: Item): Promise<void> {
    if (this.#context.goes(keyOf(id))) return;
    if (this.#arm.holds(id) && !(await this.#arm.confirm(id, this.#context.signal))) return;
    throw changed(used.id, `is used by ${id}, which is not in the plan`);
  }

  async #listIn(groupId: string, spec: Spec): Promise<Item[]> {
    const [path, query] = [`${groupId}/providers/${spec.type}`, { 'api-version': spec.apiVersion ?? '' }];
    const list = this.#arm.list(spec.service, path, query, this.#context.signal, (item) => item);
    return (await list.catch(orUnlisted(spec))) ?? [];
  }
}

import { CloudError, type Compactor, type ScanLog } from '../../../src/plugin/index.ts';
import { type Arm, orUnlisted, RESOURCES_API } from '../client/arm.ts';
import { orNothing } from '../client/errors.ts';
import { groupIdOf, nameOf, parentIdOf } from '../client/ids.ts';
import { type Item, textAt, toItem } from '../client/records.ts';
import { dnsZone, isZoneApex, privateDnsLink } from '../kinds/dns.ts';
import { childSpecsOf, keyOf, scopeOf, SPECS } from '../kinds/index.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import type { Spec } from '../kinds/shared/kind.ts';
import { virtualMachine } from '../kinds/virtual-machine.ts';
import type { ScanOptions } from '../settings.ts';
import { type Entries, type Entry, groupOf, type Sighting, toEntry } from './drafts.ts';
import type { History } from './history.ts';
import { ZoneChoice } from './private-zones.ts';

export const ALL_RESOURCES = 'resources';

/** What a gap calls the listing of one resource's children. */
export function childScope(spec: Spec, parentId: string): string {
  return `${scopeOf(spec.kind)} of ${nameOf(groupIdOf(parentId) ?? '')}/${nameOf(parentId)}`.toLowerCase();
}

export function groupScope(groupId: string): string {
  return `resource-group ${nameOf(groupId).toLowerCase()}`;
}

export function isNarrowScope(scope: string): boolean {
  return /^resource-group | of /.test(scope);
}

export function machineItem({
  id,
  tags,
  location,
  identity,
  ...properties
}: {
  id?: string;
  tags?: unknown;
  location?: string;
  identity?: unknown;
}): Item {
  return toItem({ id, tags, location, identity, properties });
}

export interface SurveyRequest {
  arm: Arm;
  log: ScanLog;
  sighting: Sighting;
  options: ScanOptions;
  history: History;
  signal: AbortSignal;
}

/** Finds what exists in a subscription. The generic listing shows every type; each type's own provider has the last word. */
export class Survey {
  readonly entries: Entries = new Map();
  readonly #request: SurveyRequest;
  /** Kinds whose own listing failed or was skipped. */
  readonly #unread = new Set<Spec>();
  readonly #confirmed = new Set<string>();
  /** The keys of groups that hold something with a cluster's mark. */
  readonly #markedGroups = new Set<string | undefined>();
  readonly #compactor: Compactor;

  constructor(request: SurveyRequest, compactor: Compactor) {
    this.#compactor = compactor;
    this.#request = request;
  }

  async run(): Promise<void> {
    const { arm, options } = this.#request;
    const inGroup = (name: string): string => `${arm.root}/resourceGroups/${name}`;
    await Promise.all([
      this.#listGeneric(ALL_RESOURCES, `${arm.root}/resources`, false),
      this.#listGeneric(scopeOf(resourceGroup.kind), `${arm.root}/resourcegroups`, true),
      ...SPECS.filter(({ listing }) => typeof listing === 'string').map((spec) => this.#listType(spec)),
      // A subscription's listing silently omits what may not be read. Asking for the group itself shows the refusal.
      options.baseDomainResourceGroup && this.#listType(dnsZone, inGroup(options.baseDomainResourceGroup)),
    ]);
    await this.#confirmGroups(options.resourceGroup && inGroup(options.resourceGroup));
    await this.#confirmAll((entry) => !parentIdOf(entry.resource.id));
    const zones = new ZoneChoice(this.entries, this.#request);
    await Promise.all([
      ...[...this.entries.values()]
        .filter((entry) => typeof entry.spec.listing === 'string' && zones.isReadWhole(entry))
        .map((entry) => this.#listChildren(entry)),
      ...zones.forLinksOnly.map((zone) => this.#listChildren(zone, false, privateDnsLink)),
    ]);
    zones.remember();
    await this.#confirmAll(() => true);
    for (const entry of this.entries.values()) this.#addEmbedded(entry);
  }

  add(entry: Entry): void {
    const { key, id } = entry.resource;
    if (!this.#request.arm.holds(id) || isZoneApex(id)) return;
    const earlier = this.entries.get(key);
    const [kept, other] = earlier?.detailed && !entry.detailed ? [earlier, entry] : [entry, earlier];
    kept.resource.createdAt ??= other?.resource.createdAt;
    this.entries.set(key, kept);
    if (kept.owners.length) this.#markedGroups.add(kept.group);
  }

  #detailed = (item: Item): Entry => this.#toEntry(item, true);

  /** Most resources are listed twice, and most of a cluster's bear the same marks, so what repeats is stored once. */
  #toEntry(item: Item, detailed: boolean): Entry {
    const compactor = this.#compactor;
    const entry = toEntry(item, this.#request.sighting, detailed);
    const { resource } = entry;
    resource.key = compactor.text(resource.key);
    resource.labels = compactor.shared(resource.labels);
    resource.claims = resource.claims.map((claim) => compactor.shared(claim));
    entry.group = compactor.text(entry.group);
    entry.owners = compactor.shared(entry.owners);
    return entry;
  }

  /** Unfiltered, since a tag filter drops the tags from the answer. */
  async #listGeneric(scope: string, path: string, detailed: boolean): Promise<void> {
    const { arm, log, signal } = this.#request;
    const list = (query: object): Promise<Entry[]> =>
      arm.list('resources', path, { 'api-version': RESOURCES_API, ...query }, signal, (item) =>
        this.#toEntry(item, detailed),
      );
    const isBadRequest = (error: unknown): boolean => error instanceof CloudError && error.status === 400;
    const found = await log.read(
      'resources',
      scope,
      async () => (await list({ $expand: 'createdTime' }).catch(orNothing(isBadRequest))) ?? list({}),
    );
    for (const entry of found ?? []) this.add(entry);
  }

  async #listType(spec: Spec, within = this.#request.arm.root): Promise<void> {
    const { arm, log, signal } = this.#request;
    const list = (): Promise<Entry[]> =>
      spec === virtualMachine
        ? arm.compute.listMachines(signal, (machine) => this.#detailed(machineItem(machine)))
        : arm.list(
            spec.service,
            `${within}/providers/${spec.type}`,
            { 'api-version': spec.apiVersion ?? '' },
            signal,
            this.#detailed,
          );
    const found = await log.read(
      spec.service,
      scopeOf(spec.kind),
      async () => (await list().catch(orUnlisted(spec))) ?? [],
    );
    if (!found) this.#unread.add(spec);
    for (const entry of found ?? []) this.add(entry);
  }

  /** Reads the groups that the listing may have missed, or may show after their end. */
  async #confirmGroups(named: string | undefined): Promise<void> {
    const { arm, log, history, signal } = this.#request;
    const doubtful = new Map<string, string>(named ? [[keyOf(named), named]] : []);
    for (const { resource, spec, group, owners } of this.entries.values()) {
      if (spec === resourceGroup && (history.removed.has(resource.key) || resource.status === 'Deleting'))
        doubtful.set(resource.key, resource.id);
      else if (group && owners.length && !this.entries.has(group)) doubtful.set(group, groupIdOf(resource.id) ?? '');
    }
    const gone = new Set<string | undefined>();
    const confirm = async ([key, id]: [string, string]): Promise<void> => {
      const item = await arm.confirm(id, signal);
      this.#confirmed.add(key);
      if (item) this.add(this.#detailed(item));
      else gone.add(key);
    };
    await Promise.all([...doubtful].map((pair) => log.read('resources', groupScope(pair[1]), () => confirm(pair))));
    if (!gone.size) return;
    for (const [key, { group }] of this.entries) if (gone.has(key) || gone.has(group)) this.entries.delete(key);
  }

  async #confirmAll(fits: (entry: Entry) => boolean): Promise<void> {
    await Promise.all(
      [...this.entries.values()]
        .filter((entry) => this.#isDoubtful(entry) && fits(entry))
        .map((entry) => this.#confirm(entry)),
    );
  }

  #isDoubtful(entry: Entry): boolean {
    const { resource, spec, detailed } = entry;
    if (this.#confirmed.has(resource.key)) return false;
    if (this.#request.history.removed.has(resource.key)) return true;
    if (detailed || this.#unread.has(spec)) return false;
    if (spec.readSingly && this.#markedGroups.has(entry.group)) return true;
    return typeof spec.listing === 'string' || this.#concernsCluster(entry);
  }

  #concernsCluster(entry: Entry): boolean {
    return (
      entry.owners.length > 0 || entry.shared !== undefined || Boolean(groupOf(this.entries, entry)?.owners.length)
    );
  }

  async #confirm({ resource: { key, id }, spec }: Entry): Promise<void> {
    const { arm, log, signal } = this.#request;
    this.#confirmed.add(key);
    const confirm = async (): Promise<void> => {
      const item = await arm.confirm(id, signal);
      if (item) this.add(this.#detailed({ ...item, id }));
      else this.entries.delete(key);
    };
    // The body of a type that we do not know would tell us nothing, so one that cannot be read just stays listed.
    if (typeof spec.listing === 'string' || spec.readSingly) await log.read(spec.service, scopeOf(spec.kind), confirm);
    else await confirm().catch(() => signal.throwIfAborted());
  }

  async #listChildren(parent: Entry, owned = this.#concernsCluster(parent), only?: Spec): Promise<void> {
    const { arm, log, signal } = this.#request;
    const { id, key } = parent.resource;
    const listed = childSpecsOf(parent.spec).filter(({ spec, onlyIfOwned }) =>
      only ? spec === only : owned || !onlyIfOwned,
    );
    const list = async (listing: (typeof listed)[number]): Promise<void> => {
      const { spec } = listing;
      const found = await log.read(spec.service, childScope(spec, id), () =>
        arm.listChildren(id, listing, signal, this.#detailed),
      );
      if (found === null) this.entries.delete(key);
      for (const child of found ?? []) this.add(child);
      await Promise.all((found ?? []).map((child) => this.#listChildren(child, owned)));
    };
    await Promise.all(listed.map(list));
  }

  #addEmbedded({ facts }: Entry): void {
    for (const raw of facts.embedded ?? []) if (textAt(raw, 'id')) this.add(this.#detailed(toItem(raw as Item)));
    facts.embedded = undefined;
  }
}

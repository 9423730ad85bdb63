import { hasStatus, messageOf, orNothing, type Resource } from 'cloudreap/plugin';
import { isForbidden, isRejected } from '../client/errors.ts';
import { parseGroupId, parseParentId } from '../client/ids.ts';
import { type ArmRecord, findLatest, getChangedAt, getCreatedAt, getText, toRecord } from '../client/records.ts';
import { RESOURCES_API } from '../client/versions.ts';
import { dnsZone } from '../kinds/dns-zone.ts';
import { otherResource } from '../kinds/other-resource.ts';
import { privateDnsLink } from '../kinds/private-dns-link.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import { isZoneApex } from '../kinds/shared/dns.ts';
import { type AzureKind, ignoreUnsupportedListing } from '../kinds/shared/kind.ts';
import { kinds, listChildKinds, toKey, toListingScope } from '../kinds/shared/lookup.ts';
import { virtualMachine } from '../kinds/virtual-machine.ts';
import type { Scan } from './context.ts';
import { type Draft, type Drafts, findGroup, toDraft } from './drafts.ts';
import { findServiceOf, isManagedCluster, nameManagedClusters } from './managed-clusters.ts';
import { ZoneSelection } from './private-zones.ts';
import { isPurged } from './purge.ts';
import { ALL_RESOURCES, MANAGED_CLUSTERS, toChildScope, toGroupScope } from './scopes.ts';

function addDates({ resource }: Draft, { createdAt, changedAt }: Pick<Resource, 'createdAt' | 'changedAt'>): void {
  resource.createdAt ??= createdAt;
  resource.changedAt = findLatest([resource.changedAt, changedAt]);
}

/**
 * Finds what exists in a subscription. The generic listing shows every type, but it is a cache that lags. Where it
 * disagrees with a type's own resource provider, the resource provider is believed.
 */
export class Listings {
  readonly drafts: Drafts = new Map();
  /** The names of the kinds that only the generic listing shows. */
  readonly unlisted = new Set(kinds.filter(({ readSingly }) => readSingly).map(({ name }) => name));
  readonly #request: Scan;
  /** Kinds whose own listing failed or was skipped. */
  readonly #unread = new Set<AzureKind>();
  readonly #confirmed = new Set<string>();
  /** The keys of the groups that contain a resource with an ownership tag. */
  readonly #taggedGroups = new Set<string | undefined>();

  constructor(request: Scan) {
    this.#request = request;
  }

  async run(): Promise<void> {
    const { arm, options } = this.#request;
    const toGroupId = (name: string): string => `${arm.root}/resourceGroups/${name}`;
    const typedListings = Promise.all([
      this.#listGroups(),
      ...kinds.filter(({ listing }) => typeof listing === 'string').map((kind) => this.#listType(kind)),
      // A subscription's listing silently omits what the login may not read. Listing the group itself makes Azure
      // report the refusal.
      options.baseDomainResourceGroup && this.#listType(dnsZone, toGroupId(options.baseDomainResourceGroup)),
    ]);
    await Promise.all([typedListings, this.#listAllResources(typedListings)]);
    await this.#confirmGroups(options.resourceGroup && toGroupId(options.resourceGroup));
    await this.#confirmManagers();
    await this.#confirmAll((draft) => !parseParentId(draft.resource.id));
    nameManagedClusters(this.drafts);
    const zones = new ZoneSelection(this.drafts, this.#request);
    await Promise.all([
      ...[...this.drafts.values()]
        .filter(({ kind }) => typeof kind.listing === 'string' && listChildKinds(kind).length)
        .filter((draft) => zones.isReadWhole(draft))
        .map((draft) => this.#listChildren(draft)),
      ...zones.forLinksOnly.map((zone) => this.#listChildren(zone, false, privateDnsLink)),
    ]);
    zones.remember();
    await this.#confirmAll(() => true);
    for (const draft of this.drafts.values()) this.#addEmbedded(draft);
  }

  add(draft: Draft): void {
    const { key, id } = draft.resource;
    if (!this.#request.arm.contains(id) || isZoneApex(id)) return;
    const earlier = this.drafts.get(key);
    // The newer body wins unless it has less detail. The other one may still have the dates.
    const kept = earlier?.detailed && !draft.detailed ? earlier : draft;
    const other = kept === draft ? earlier : draft;
    if (other) addDates(kept, other.resource);
    this.drafts.set(key, kept);
    if (kept.owners.length) this.#taggedGroups.add(kept.group);
  }

  #toDetailedDraft = (record: ArmRecord): Draft => this.#toDraft(record, true);

  #toDraft(record: ArmRecord, detailed: boolean): Draft {
    const draft = toDraft(record, this.#request.options, detailed);
    const region = getText(record, 'location')?.toLowerCase();
    if (region && region !== 'global' && ['compute', 'network'].includes(draft.kind.service)) {
      draft.resource.data.region = region;
      this.#request.regions.add(region);
    }
    return draft;
  }

  async #listGroups(): Promise<void> {
    const groups = await this.#request.log.read('resources', toListingScope(resourceGroup.name), async () => {
      const records = await this.#listWithDates('resourcegroups');
      return records.map(this.#toDetailedDraft);
    });
    for (const group of groups ?? []) this.add(group);
  }

  /**
   * Reads the generic listing. Nearly all of its resources are in a typed listing too, with their full bodies. So this
   * waits for the typed listings, and takes only the dates of the resources that they have already described.
   */
  async #listAllResources(typedListings: Promise<unknown>): Promise<void> {
    const found = await this.#request.log.read('resources', ALL_RESOURCES, async () => {
      const records = await this.#listWithDates('resources');
      await typedListings;
      const drafts: Draft[] = [];
      for (const record of records) {
        const known = this.drafts.get(toKey(record.id));
        if (known?.detailed) addDates(known, { createdAt: getCreatedAt(record), changedAt: getChangedAt(record) });
        else drafts.push(this.#toDraft(record, false));
      }
      return drafts;
    });
    for (const draft of found ?? []) this.add(draft);
  }

  /** The request has no tag filter, because Azure leaves the tags out of a filtered answer. */
  async #listWithDates(collection: 'resources' | 'resourcegroups'): Promise<ArmRecord[]> {
    const { arm, signal } = this.#request;
    const path = `${arm.root}/${collection}`;
    const list = (query: object): Promise<ArmRecord[]> =>
      arm.list('resources', path, { 'api-version': RESOURCES_API, ...query }, signal, (record) => record);
    const isBadRequest = (error: unknown): boolean => hasStatus(error, 400);
    return (await list({ $expand: 'createdTime,changedTime' }).catch(orNothing(isBadRequest))) ?? list({});
  }

  async #listType(kind: AzureKind, within = this.#request.arm.root): Promise<void> {
    const { arm, log, signal } = this.#request;
    const list = async (): Promise<Draft[]> =>
      kind === virtualMachine
        ? (await arm.compute.listMachines(signal)).map(this.#toDetailedDraft)
        : arm.listType(within, kind, signal, this.#toDetailedDraft);
    const found = await log.read(kind.service, toListingScope(kind.name), async () => {
      const listed = await list().catch(ignoreUnsupportedListing(kind));
      if (!listed) this.unlisted.add(kind.name);
      return listed ?? [];
    });
    if (!found) this.#unread.add(kind);
    for (const draft of found ?? []) this.add(draft);
  }

  /** Reads the groups that the listing may have missed, or that it may still show after their deletion. */
  async #confirmGroups(named: string | undefined): Promise<void> {
    const { arm, log, history, signal } = this.#request;
    const unconfirmed = new Map<string, string>(named ? [[toKey(named), named]] : []);
    for (const { resource, kind, group, owners } of this.drafts.values()) {
      if (kind === resourceGroup && (history.removed.has(resource.key) || resource.status === 'Deleting'))
        unconfirmed.set(resource.key, resource.id);
      // A group that was deleted with its manager is not in the history itself.
      else if (group && (owners.length || history.removed.size) && !this.drafts.has(group))
        unconfirmed.set(group, parseGroupId(resource.id) ?? '');
    }
    const deleted = new Set<string | undefined>();
    const confirm = async ([key, id]: [string, string]): Promise<void> => {
      const record = await arm.confirm(id, signal);
      this.#confirmed.add(key);
      if (record) this.add(this.#toDetailedDraft(record));
      else deleted.add(key);
    };
    await Promise.all(
      [...unconfirmed].map((pair) => log.read('resources', toGroupScope(pair[1]), () => confirm(pair))),
    );
    if (deleted.size) this.#dropGroups(deleted);
  }

  /**
   * Reads the resources that manage groups, such as AKS clusters. The generic listing may miss a new one or show a
   * deleted one, and it never has a managed cluster's body.
   */
  async #confirmManagers(): Promise<void> {
    const { arm, log, signal } = this.#request;
    await this.#confirmAll((draft) => draft.kind === otherResource && !parseParentId(draft.resource.id));
    const confirm = async (group: Draft, manager: string): Promise<void> => {
      // Without an answer the group counts as managed, which protects it.
      const record = await arm.confirm(manager, signal).catch((error: unknown) => {
        // A login that may read no cluster of the service sees only their groups, and can still destroy other clusters.
        if (!isForbidden(error)) this.#reportUnreadCluster(manager, error);
        return null;
      });
      this.#confirmed.add(toKey(manager));
      if (record) this.add(this.#toDetailedDraft(record));
      if (record !== undefined) return;
      group.facts.isManagerGone = true;
      const { id, key } = group.resource;
      const isGone = await log.read('resources', toGroupScope(id), async () => !(await arm.confirm(id, signal)));
      if (isGone) this.#dropGroups(new Set([key]));
    };
    await Promise.all(
      [...this.drafts.values()].flatMap((group) => {
        const { manager } = group.facts;
        return manager && arm.contains(manager) && !this.drafts.has(toKey(manager)) ? [confirm(group, manager)] : [];
      }),
    );
  }

  #dropGroups(deleted: ReadonlySet<string | undefined>): void {
    for (const [key, { group }] of this.drafts) if (deleted.has(key) || deleted.has(group)) this.drafts.delete(key);
  }

  async #confirmAll(fits: (draft: Draft) => boolean): Promise<void> {
    await Promise.all(
      [...this.drafts.values()]
        .filter((draft) => this.#needsConfirmation(draft) && fits(draft))
        .map((draft) => this.#confirm(draft)),
    );
  }

  #needsConfirmation(draft: Draft): boolean {
    const { resource, kind, detailed } = draft;
    if (this.#confirmed.has(resource.key)) return false;
    if (this.#request.history.removed.has(resource.key)) return true;
    if (detailed || this.#unread.has(kind)) return false;
    if (isManagedCluster(draft)) return true;
    if (kind.readSingly && this.#taggedGroups.has(draft.group)) return true;
    return typeof kind.listing === 'string' || this.#mayBeChanged(draft);
  }

  #mayBeChanged(draft: Draft): boolean {
    return (
      isPurged(draft, this.#request) ||
      draft.owners.length > 0 ||
      draft.shared !== undefined ||
      Boolean(findGroup(this.drafts, draft)?.owners.length)
    );
  }

  async #confirm({ resource: { key, id }, kind }: Draft): Promise<void> {
    const { arm, log, signal } = this.#request;
    this.#confirmed.add(key);
    const confirm = async (): Promise<void> => {
      const record = await arm.confirm(id, signal);
      if (record) this.add(this.#toDetailedDraft({ ...record, id }));
      else this.drafts.delete(key);
    };
    if (typeof kind.listing === 'string' || kind.readSingly)
      await log.read(kind.service, toListingScope(kind.name), confirm);
    else await confirm().catch((error: unknown) => this.#reportUnreadCluster(id, error));
  }

  /**
   * Only a managed cluster's body says what the cluster uses, so a failure to read it is reported. The body of any
   * other type without a kind would tell us nothing.
   */
  #reportUnreadCluster(id: string, error: unknown): void {
    const { log, signal } = this.#request;
    signal.throwIfAborted();
    if (!findServiceOf(id) || isRejected(error)) return;
    const lasting = isForbidden(error) || undefined;
    log.addGap({ service: 'resources', scope: MANAGED_CLUSTERS, message: messageOf(error), lasting });
  }

  async #listChildren(parent: Draft, owned = this.#mayBeChanged(parent), only?: AzureKind): Promise<void> {
    const { arm, log, signal } = this.#request;
    const { id, key } = parent.resource;
    const listed = listChildKinds(parent.kind).filter(({ kind, onlyIfOwned }) =>
      only ? kind === only : owned || !onlyIfOwned,
    );
    const list = async (listing: (typeof listed)[number]): Promise<void> => {
      const { kind } = listing;
      const found = await log.read(kind.service, toChildScope(kind, id), () =>
        arm.listChildren(id, listing, signal, this.#toDetailedDraft),
      );
      if (found === null) this.drafts.delete(key);
      for (const child of found ?? []) this.add(child);
      await Promise.all((found ?? []).map((child) => this.#listChildren(child, owned)));
    };
    await Promise.all(listed.map(list));
  }

  #addEmbedded({ facts }: Draft): void {
    for (const raw of facts.embedded ?? [])
      if (getText(raw, 'id')) this.add(this.#toDetailedDraft(toRecord(raw as ArmRecord)));
  }
}

// Judges each resource that no cluster owns by its own facts. plan.ts then adds what the kept ones need.
import type { Gap, Resource } from '../../plugin/index.ts';
import { type DataInUse, describeUnreadKubeconfig } from '../guards/data-in-use.ts';
import { type InventoryIndex, formatName } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { checkAge, checkKnownAge } from '../plan/age-limit.ts';
import { type Cause, describeGap } from '../plan/blocks.ts';
import {
  checkExemption,
  checkProtectingTags,
  describeData,
  describeUnselected,
  hasExpired,
  isExcluded,
  isSelected,
  keepBecause,
  type PurgePolicy,
} from './policy.ts';
import { RootDisks } from './root-disks.ts';
import { type Named, Scope } from './scope.ts';

/**
 * - `whole`: a resource that is selected and deleted for its own sake.
 * - `part`: it is deleted only with its parents, as a subnet or a root disk is.
 * - `attachment`: it is removed only if it is in the way of a deletion, as a router's interface is.
 */
export type Role = 'whole' | 'part' | 'attachment';

export class Candidates {
  readonly ownership: Ownership;
  readonly policy: PurgePolicy;
  readonly scope: Scope;
  readonly rootDisks: RootDisks;
  readonly #inventory: InventoryIndex;
  readonly #parents = new Map<Resource, Resource[]>();
  readonly #keeps = new Map<Resource, Cause | undefined>();

  constructor(ownership: Ownership, named: Named, policy: PurgePolicy) {
    this.ownership = ownership;
    this.policy = policy;
    this.#inventory = ownership.inventory;
    this.scope = new Scope(ownership.inventory, named);
    this.rootDisks = new RootDisks(ownership.inventory);
  }

  /** Returns undefined for a resource that the purge may not touch, because of where it is or who owns it. */
  findRole(resource: Resource): Role | undefined {
    if (this.ownership.getAttribution(resource) || this.scope.isNamedExactly(resource)) return undefined;
    const position = this.scope.locate(resource);
    if (resource.host !== undefined) {
      const host = this.#inventory.get(resource.host);
      return position === 'outside' || (host && this.scope.locate(host) === 'outside') ? undefined : 'attachment';
    }
    if (position === 'outside') return undefined;
    if (resource.automatic || this.listParents(resource).length) return 'part';
    return position === 'inside' ? 'whole' : undefined;
  }

  /** Lists the resources that must all be deleted for this part to be deleted. */
  listParents(resource: Resource): Resource[] {
    const parents = this.#parents.get(resource) ?? this.#findParents(resource);
    this.#parents.set(resource, parents);
    return parents;
  }

  #findParents(resource: Resource): Resource[] {
    const served = this.rootDisks.findMachine(resource) ?? this.#inventory.get(resource.purgedWith ?? '');
    if (served) return [served];
    const cascading = this.#inventory
      .outgoing(resource)
      .flatMap(({ to, link }) => (link.relation === 'dies-with' && !link.optional ? to : []));
    if (cascading.length || resource.holdsData || this.scope.locate(resource) !== 'nowhere') return cascading;
    // Such a resource, like an identity's role assignment, is in no group and has no use without its parent.
    const rule = resource.inherits?.find(({ onlySuspects }) => !onlySuspects);
    return rule?.from.flatMap((key) => this.#inventory.get(key) ?? []) ?? [];
  }

  /** Returns the keep tag, keep rule or future expiry that covers the resource or anything that it is in. */
  findKeep(resource: Resource): Cause | undefined {
    const own = this.#findOwnKeep(resource);
    if (own) return own;
    const outer = this.scope.listEnclosing(resource).map((one) => this.#findOwnKeep(one));
    return outer.find((keep) => keep !== undefined);
  }

  #findOwnKeep(resource: Resource): Cause | undefined {
    if (this.#keeps.has(resource)) return this.#keeps.get(resource);
    const keep = this.ownership.findKeepForUnowned(resource);
    const cause =
      keep && keep.type !== 'protection'
        ? keepBecause(resource, keep.reason, keep.remedy)
        : checkProtectingTags(resource, this.policy.now);
    this.#keeps.set(resource, cause);
    return cause;
  }

  /** Returns the reason to keep a resource that no option can overrule. */
  checkProtection(resource: Resource): Cause | undefined {
    // The cloud's own resources follow their parent, whichever project they count against.
    if (resource.automatic) return this.findKeep(resource);
    const host = this.#inventory.get(resource.host ?? '');
    const isHostForeign = host !== undefined && host.userTags === 'ignored';
    return checkExemption(isHostForeign ? host : resource) ?? this.findKeep(resource);
  }

  /** Returns the reason why the purge's options do not cover a resource. */
  checkOptions(resource: Resource, role: Role): Cause | undefined {
    const { policy } = this;
    const isData = this.rootDisks.isData(resource);
    // Data is deleted only if it is selected itself, even if it is a part.
    const isLeftOut = role === 'whole' || isData ? !isSelected(resource, policy) : isExcluded(resource, policy);
    if (isLeftOut) return describeUnselected(resource, policy);
    return this.#checkAge(resource, role) ?? (isData && !policy.data ? describeData(resource) : undefined);
  }

  #checkAge(resource: Resource, role: Role): Cause | undefined {
    const { policy } = this;
    if (hasExpired(resource, policy)) return undefined;
    if (role === 'whole' || this.rootDisks.isData(resource))
      return policy.expiry === 'only' ? keepBecause(resource, 'has not expired') : checkAge(resource, policy);
    const host = this.#inventory.get(resource.host ?? '');
    const owners = this.#inventory.outgoing(resource).map(({ to }) => to);
    if (policy.expiry && [...owners, ...this.listParents(resource)].some((one) => hasExpired(one, policy)))
      return undefined;
    // An attachment cannot be older than the resource that contains it.
    return checkKnownAge(resource, policy) ?? (host && checkKnownAge(host, policy));
  }

  /** Returns the reason to keep data that a Kubernetes object refers to, or may refer to. */
  checkDataInUse(resource: Resource, inUse: DataInUse | undefined, chosen: ReadonlySet<string>): Cause | undefined {
    if (!inUse || !resource.holdsData) return undefined;
    const [use] = inUse.uses.get(resource.key) ?? [];
    if (use) return keepBecause(resource, `is used by a cluster: ${use.reason}`, 'delete that Kubernetes object first');
    const unread = inUse.unread.find(({ cluster = '' }) => !chosen.has(cluster));
    return unread && describeUnreadKubeconfig(unread);
  }

  checkLock(resource: Resource): Cause | undefined {
    const { protection } = resource;
    return (
      protection && {
        state: 'blocked',
        reason: `${formatName(resource)} ${protection.reason}`,
        remedy: protection.remedy,
        resource,
      }
    );
  }

  /**
   * Postpones a resource while a failed listing may hide something that needs it, or the evidence that a cluster owns
   * it. Without the machines, nothing is known to be unused.
   */
  checkListings(resource: Resource): Cause | undefined {
    const { gaps, machineScopes } = this.#inventory;
    if (!gaps.length) return undefined;
    const related = [...(resource.inherits ?? []).flatMap(({ from }) => from), resource.locatedIn ?? []].flat();
    const lacksParent = related.some((key) => !this.#inventory.get(key));
    const isRelevant = ({ scope }: Gap): boolean =>
      lacksParent || machineScopes.includes(scope) || (resource.needs?.includes(scope) ?? false);
    const gap = gaps.find(isRelevant);
    return gap && describeGap(gap);
  }
}

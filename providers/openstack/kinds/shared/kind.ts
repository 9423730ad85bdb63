import {
  type Actions,
  type Idleness,
  type Kind,
  type Link,
  type Relation,
  type Resource,
  resourceKey,
  type Usage,
} from 'cloudreap/plugin';
import type { Api } from '../../client/api.ts';
import type { Records, Scope } from '../../client/records.ts';
import type { Service } from '../../client/services.ts';
import type { Cloud, Scan } from '../../scan/context.ts';
import type { Listings } from '../../scan/listings.ts';

/** A lister returns undefined if the cloud lacks the feature. */
export type Listers = { [Name in Scope]?: (scan: Scan) => Promise<Records[Name][] | undefined> };

/** For an attachment whose removal request names exactly that attachment, so that it needs no re-read first. */
export const TARGETED_REMOVAL = { isConditional: (): boolean => true };

/**
 * The actions of a rare kind whose deletion takes resources of other kinds with it. It has no `reread`, so the engine
 * checks all of them with a whole scan.
 */
export type RescannedActions<Data> = Pick<Kind<Data>, 'remove' | 'pollMs' | 'settleMs' | 'unguarded'>;

/** A resource kind is one file: how to list it, what is known about it, and how to remove it. */
export interface OpenStackKind<Data = unknown> {
  name: string;
  service: Service;
  /** See `Kind.reportsIdle`. */
  reportsIdle?: boolean;
  /** See `Kind.systemTags`. */
  systemTags?: RegExp;
  lists?: Listers;
  /**
   * Set this if an ordinary login may be refused the kind's listings. A refusal is then only a warning, which ends with
   * these words about its consequence.
   */
  ifRefused?: string;
  /**
   * Says when an interim scan may reuse the kind's last listing. Use `always` if its resources cannot be changed, and
   * `if-empty` if a new one cannot protect a cluster.
   */
  reusesListing?: 'always' | 'if-empty';
  describe(listings: Listings): Resource<Data>[];
  /** Adds what this kind's listings show about resources of other kinds, once all of them have been described. */
  amend?(listings: Listings, resources: readonly Resource[]): void;
  /**
   * Describes the parts of a resource that serve one Service, and that only a prune removes. See `Inventory.shares`.
   */
  describeServiceParts?(listings: Listings): Resource<Data>[];
  actions(api: Api, cloud: Cloud): Actions<Data> | RescannedActions<Data>;
}

type Id = string | null | undefined;

const isSet = (id: Id): id is string => Boolean(id);

/** Builds a link from the resource being described to each of `ids`. */
export function linkTo(
  relation: Relation,
  kind: string,
  ids: readonly Id[] | null | undefined,
  more?: Partial<Link>,
): Link[] {
  return (ids ?? []).filter(isSet).map((id) => ({ relation, to: resourceKey(kind, id), ...more }));
}

/** Builds a link from each of `ids` to the resource with the key `to`. */
export function linkFrom(
  kind: string,
  ids: readonly Id[],
  relation: Relation,
  to: string,
  more?: Partial<Link>,
): Link[] {
  return ids.filter(isSet).map((id) => ({ relation, from: resourceKey(kind, id), to, ...more }));
}

/** Builds `Resource.idleUnlessUsed`. It is left out unless the listings show every possible user of the resource. */
export function idleIf(areUsersKnown: unknown, evidence: string, serves?: string[]): Idleness | undefined {
  return areUsersKnown ? { evidence, serves } : undefined;
}

/** For a size in bytes. Less than 0.005 GB counts as no size, so that no report gives data a size of 0 GB. */
export function toDiskUsage(bytes: number | null | undefined): Usage | undefined {
  const diskGb = Math.round(((bytes ?? 0) / 2 ** 30) * 100) / 100;
  return diskGb ? { diskGb } : undefined;
}

export function requireListings(scopes: Partial<Record<Scope, unknown>>): string[] {
  return Object.keys(scopes).filter((scope) => scopes[scope as Scope]);
}

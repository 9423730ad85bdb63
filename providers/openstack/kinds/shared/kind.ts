import { type Actions, type Link, type Relation, type Resource, resourceKey } from 'cloudreap/plugin';
import type { Api } from '../../client/api.ts';
import type { Reach } from '../../client/reach.ts';
import type { Records, Scope } from '../../client/records.ts';
import type { Service } from '../../client/services.ts';
import type { Listings } from '../../scan/listings.ts';

/** A logged-in project. */
export interface Cloud {
  projectId: string;
  /** An admin's listings hold every project unless they are narrowed. */
  isAdmin: boolean;
  /** Aborts when the session ends. It is for requests that several steps share. */
  life: AbortSignal;
  reach: Reach;
  api(service: Service): Api;
  /** How many records the last scan found, which tells what a listing would cost. */
  sizeOf(scope: Scope): number;
}

export interface Scan {
  cloud: Cloud;
  api: Api;
  signal: AbortSignal;
  /** Waits for another listing of the same scan. It is empty after a gap. */
  listed<Name extends Scope>(scope: Name): Promise<readonly Records[Name][]>;
  /** Reports that this listing is not whole, although it gives what it can. */
  gap(message: string): void;
  /** Reports a refusal that is usual for a login, and so only a warning. */
  refused(message: string): void;
}

/** Gives undefined where the cloud lacks the feature. */
export type Listers = { [Name in Scope]?: (scan: Scan) => Promise<Records[Name][] | undefined> };

/** For an entry in another resource, whose removal names that very entry. */
export const NAMES_ITS_ENTRY = { isConditional: (): boolean => true };

/** A resource kind is one file: how to list it, what is known about it, and how to remove it. */
export interface OpenStackKind<Data = unknown> {
  name: string;
  service: Service;
  /** See `Kind.reportsIdle`. */
  reportsIdle?: boolean;
  lists?: Listers;
  describe(listings: Listings): Resource<Data>[];
  /** See `Inventory.shares`. */
  describeShares?(listings: Listings): Resource<Data>[];
  actions(api: Api, cloud: Cloud): Actions<Data>;
}

type Id = string | null | undefined;

const isSet = (id: Id): id is string => Boolean(id);

/** Links from the resource that is being described to each of these. */
export function linksTo(
  relation: Relation,
  kind: string,
  ids: readonly Id[] | null | undefined,
  more?: Partial<Link>,
): Link[] {
  return (ids ?? []).filter(isSet).map((id) => ({ relation, to: resourceKey(kind, id), ...more }));
}

/** Links from each of these to the resource with the key `to`. */
export function linksFrom(
  kind: string,
  ids: readonly Id[],
  relation: Relation,
  to: string,
  more?: Partial<Link>,
): Link[] {
  return ids.filter(isSet).map((id) => ({ relation, from: resourceKey(kind, id), to, ...more }));
}

export function needs(scopes: Partial<Record<Scope, unknown>>): string[] {
  return Object.keys(scopes).filter((scope) => scopes[scope as Scope]);
}

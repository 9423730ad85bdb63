import type { Actions, Resource } from 'cloudreap/plugin';
import type { Listing, Listings } from '../../scan/listings.ts';

/** A resource kind is one file: how to list it, what is known about it, and how to remove it. */
export interface VsphereKind<Data = unknown> {
  name: string;
  service: string;
  /** Any listings that the kind needs besides the inventory, the tags and the volumes, which every scan reads. */
  lists?: Listing<unknown>[];
  describe(listings: Listings): Resource<Data>[];
  actions: Actions<Data>;
}

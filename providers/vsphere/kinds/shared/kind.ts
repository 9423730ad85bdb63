import type { Actions, Resource } from 'cloudreap/plugin';
import type { VCenter } from '../../client/vcenter.ts';
import type { Listings } from '../../scan/listings.ts';

/** The steps that wait for a task queue here, so that they hold no place among the requests in flight. */
export const TASK_SERVICE = 'tasks';

/** VM groups and rules come with the inventory, but have a service of their own so that they can be skipped. */
export const GROUP_SERVICE = 'groups';

/** A read that only some kinds need. A vCenter that lacks the call has none of them. */
export interface Listing<Item> {
  service: string;
  /** What a gap calls it, before the vCenter's name. */
  scope: string;
  read(vcenter: VCenter, signal: AbortSignal): Promise<Item[]>;
}

/** A resource kind is one file: how to list it, what is known about it, and how to remove it. */
export interface VsphereKind<Data = unknown> {
  name: string;
  service: string;
  /** Beside the inventory, the tags and the volumes, which every scan reads. */
  lists?: Listing<unknown>[];
  describe(listings: Listings): Resource<Data>[];
  actions: Actions<Data>;
}

// What a scan hands to the functions that list each kind.
import type { User } from '../auth/types.ts';
import type { Api } from '../client/api.ts';
import type { ProjectLister } from '../client/project-lister.ts';
import type { Records, Scope } from '../client/records.ts';
import type { Service } from '../client/services.ts';

/** A logged-in project. */
export interface Cloud {
  projectId: string;
  /** Whether the login is an admin, whose listings include every project unless they are filtered. */
  isAdmin: boolean;
  user?: User;
  /** This signal aborts when the session ends. Use it for requests that several steps share. */
  life: AbortSignal;
  lister: ProjectLister;
  api(service: Service): Api;
  /** Returns how many records the last scan found, as an estimate of what a listing would cost. */
  countRecords(scope: Scope): number;
}

export interface Scan {
  cloud: Cloud;
  api: Api;
  signal: AbortSignal;
  /** Whether the scan is for a purge, which also needs the details of the resources that no cluster owns. */
  isPurge: boolean;
  /** Waits for another listing of the same scan. The result is empty if that listing failed. */
  awaitListing<Name extends Scope>(scope: Name): Promise<readonly Records[Name][]>;
  /** Reports that this listing is incomplete. The records that it returns are still used. */
  reportIncomplete(message: string): void;
  /** Reports a refusal that is normal for some logins, and is therefore only a warning. */
  reportRefusal(message: string): void;
}

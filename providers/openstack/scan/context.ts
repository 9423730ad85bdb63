// What a scan hands to the functions that list each kind.
import type { Api } from '../client/api.ts';
import type { ProjectLister } from '../client/project-lister.ts';
import type { Records, Scope } from '../client/records.ts';
import type { Service } from '../client/services.ts';

/** A logged-in project. */
export interface Cloud {
  projectId: string;
  /** An admin's listings hold every project unless they are narrowed. */
  isAdmin: boolean;
  /** Aborts when the session ends. It is for requests that several steps share. */
  life: AbortSignal;
  lister: ProjectLister;
  api(service: Service): Api;
  /** How many records the last scan found, which tells what a listing would cost. */
  countRecords(scope: Scope): number;
}

export interface Scan {
  cloud: Cloud;
  api: Api;
  signal: AbortSignal;
  /** Waits for another listing of the same scan. It is empty after a gap. */
  awaitListing<Name extends Scope>(scope: Name): Promise<readonly Records[Name][]>;
  /** Reports that this listing is not whole, although it gives what it can. */
  reportIncomplete(message: string): void;
  /** Reports a refusal that is usual for a login, and so only a warning. */
  reportRefusal(message: string): void;
}

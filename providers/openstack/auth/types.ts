import type { Http } from 'cloudreap/plugin';

export interface Project {
  id: string;
  name: string;
}

/** A login to one project in one region. */
export interface Login {
  projectId: string;
  projectName: string;
  roles: readonly string[];
  authUrl: string;
  region?: string;
  /** Carries the configured TLS settings. */
  http: Http;
  /** The configured limit for one request. */
  timeoutMs?: number;
  /** A token that is not about to expire. */
  token(signal: AbortSignal): Promise<string>;
  /** After a 401. Callers that hold the same refused token share one new login. False if there can be none. */
  renew(refused: string, signal: AbortSignal): Promise<boolean>;
  /**
   * The override or catalog URL of a service, given its official type and then its aliases. Undefined means that the
   * cloud does not have it. Throws a `CloudError` if it has, but not for the chosen interface, or not unambiguously.
   */
  findEndpoint(types: readonly string[]): string | undefined;
  /** Whether clusters in other regions may use the same endpoint of that service. */
  isMultiRegion(types: readonly string[]): boolean;
}

import type { Http } from 'cloudreap/plugin';

export interface Project {
  id: string;
  name: string;
}

export interface User {
  id: string;
  /** The application credential that the token came from. A restricted one may not delete application credentials. */
  credential?: { id: string; isRestricted: boolean };
}

/** A login to one project in one region. */
export interface Login {
  projectId: string;
  projectName: string;
  roles: readonly string[];
  user?: User;
  authUrl: string;
  region?: string;
  /** An HTTP client with the configured TLS settings. */
  http: Http;
  /** The configured timeout for one request. */
  timeoutMs?: number;
  /** Returns a token that is not about to expire. */
  token(signal: AbortSignal): Promise<string>;
  /**
   * Renews the token after a 401. Callers with the same refused token share one new login. It returns false if no new
   * token can be had.
   */
  renew(refused: string, signal: AbortSignal): Promise<boolean>;
  /**
   * Finds the override or catalog URL of a service, given its official type and then its aliases. It returns undefined
   * if the cloud lacks the service. It throws a `CloudError` if the service has no endpoint for the chosen interface,
   * or has several.
   */
  findEndpoint(types: readonly string[]): string | undefined;
  /** The types of the services that the catalog has in this region. */
  serviceTypes: readonly string[];
  /** Whether clusters in other regions may use the same endpoint of that service. */
  isMultiRegion(types: readonly string[]): boolean;
}

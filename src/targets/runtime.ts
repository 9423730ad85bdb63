import type { Surroundings } from '../files/paths.ts';
import type { Endpoints } from '../net/endpoints.ts';
import type { Host, Log, ProviderEntry } from '../plugin/index.ts';
import type { Secrets } from './secrets.ts';

/** What any connection needs from the program around it. */
export interface Runtime extends Surroundings {
  providers: readonly ProviderEntry[];
  log: Log;
  secrets: Secrets;
  /** Without it, each target has its limits to itself. */
  endpoints?: Endpoints;
  files?: Host['files'];
  /** PEM certificates to trust for every cloud. */
  authorities?: readonly string[];
  promptSecret?: Host['promptSecret'];
}

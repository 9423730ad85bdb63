import type { Wording } from '../core/phrase.ts';
import type { Surroundings } from '../files/paths.ts';
import type { Endpoints } from '../net/endpoints.ts';
import type { Host, Log, ProviderEntry } from '../plugin/index.ts';
import type { Secrets } from './secrets.ts';

/** What any connection needs from the program around it. */
export interface Runtime extends Surroundings {
  providers: readonly ProviderEntry[];
  log: Log;
  secrets: Secrets;
  /** The rate limiters that all targets share. Without them, each target is limited separately. */
  endpoints?: Endpoints;
  files?: Host['files'];
  /** Set this for a login that somebody else wrote. It can then read only `files`, and nothing on the disk. */
  refusesDisk?: boolean;
  /** PEM certificates to trust for every cloud. */
  authorities?: readonly string[];
  /** By default, reports and errors name options by their flags. */
  wording?: Wording;
  /** Tells a person who is waiting what `work` is doing. */
  track?<Result>(describe: () => string, work: () => Promise<Result>): Promise<Result>;
  promptSecret?: Host['promptSecret'];
}

export function track<Result>(runtime: Runtime, describe: () => string, work: () => Promise<Result>): Promise<Result> {
  return runtime.track ? runtime.track(describe, work) : work();
}

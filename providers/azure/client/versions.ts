import type { HttpReply } from 'cloudreap/plugin';
import { parseOfferedVersions } from './errors.ts';

export const RESOURCES_API = '2021-04-01';
const VERSION = /(?<=[?&]api-version=)[^&]*/;

/** Picks the newest stable version that is no newer than `wanted`, or else the nearest version that is offered. */
export function pickNearestVersion(offered: readonly string[], wanted = '9999'): string | undefined {
  const all = offered.toSorted();
  const stable = all.filter((version) => /^[\d-]+$/.test(version));
  return stable.findLast((version) => version <= wanted) ?? stable[0] ?? all.at(-1);
}

/** Sovereign clouds lag behind the public one. A refusal names the API versions that they do have. */
export class Versions {
  readonly #substitutes = new Map<string, string>();

  /** Returns the URL with the API version that this cloud accepted earlier. */
  apply(url: string): string {
    return url.replace(VERSION, (wanted) => this.#substitutes.get(toSubstituteKey(url, wanted)) ?? wanted);
  }

  /** Returns the URL to try next if the reply refuses the API version that was sent, and remembers the new version. */
  learn(url: string, sent: string, { status, body }: HttpReply): string | undefined {
    if (status !== 400 && status !== 404) return undefined;
    const wanted = VERSION.exec(url)?.[0] ?? '';
    const refused = VERSION.exec(sent)?.[0] ?? '';
    const offered = parseOfferedVersions(body);
    const version = wanted && !offered.includes(refused) ? pickNearestVersion(offered, wanted) : undefined;
    if (version === undefined) return undefined;
    this.#substitutes.set(toSubstituteKey(url, wanted), version);
    return url.replace(VERSION, version);
  }
}

function toSubstituteKey(url: string, wanted: string): string {
  const type = /.*\/providers\/([^/]+\/[^/]+)/i.exec(new URL(url).pathname)?.[1] ?? '';
  return `${type.toLowerCase()} ${wanted}`;
}

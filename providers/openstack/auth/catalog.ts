import { CloudError, isRecord, type Log, quoteArgument, UsageError } from 'cloudreap/plugin';
import type { LoginSettings } from './cloud.ts';
import { normaliseKey, type Options } from './options.ts';

export interface Endpoint {
  type: string;
  name?: string;
  interface: string;
  region?: string;
  url: string;
}

const OBJECT_STORE = 'object-store';
const OVERRIDE = /_endpoint(_override)?$/;
/** These options have names that end like an endpoint override, but they are OpenID Connect URLs. */
const OIDC_URLS = ['discovery_endpoint', 'access_token_endpoint', 'device_authorization_endpoint'];

export function parseEndpoints(catalog: unknown): Endpoint[] {
  const toRecords = (list: unknown): Record<string, unknown>[] => (Array.isArray(list) ? list.filter(isRecord) : []);
  const toText = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);
  return toRecords(catalog).flatMap((service) =>
    toRecords(service.endpoints).map((endpoint) => ({
      type: toText(service.type) ?? '',
      name: toText(service.name),
      interface: toText(endpoint.interface) ?? 'public',
      region: toText(endpoint.region_id) ?? toText(endpoint.region),
      url: toText(endpoint.url) ?? '',
    })),
  );
}

/** Returns the configured endpoint interfaces, in order of preference. */
export function readInterfaces(options: Options, prefixes: readonly string[] = []): string[] {
  const keys = [...prefixes.flatMap((prefix) => [`${prefix}endpoint_type`, `${prefix}interface`]), 'interface'];
  const key = keys.find((candidate) => options.raw(candidate) !== undefined);
  if (key === undefined) return ['public'];
  return [options.raw(key)].flat().map((value) => {
    const name = typeof value === 'string' ? /^(public|internal|admin)(url)?$/i.exec(value.trim())?.[1] : undefined;
    if (name === undefined) throw options.createError(key, 'must be public, internal or admin');
    return name.toLowerCase();
  });
}

function dedupe(values: readonly (string | undefined)[]): string[] {
  return [...new Set(values)].filter((value) => value !== undefined);
}

/** An endpoint that names no region serves all of them. */
function filterByRegion(endpoints: readonly Endpoint[], wanted: string | undefined): Endpoint[] {
  return endpoints.filter(({ region }) => !wanted || !region || region === wanted);
}

/** Lists the regions that can run a cluster, which are those with a compute or network endpoint. */
export function listRegions(endpoints: readonly Endpoint[]): string[] {
  return dedupe(endpoints.filter(({ type }) => /^(compute|network)$/.test(type)).map(({ region }) => region));
}

/** Picks each service's URL. A wrong region or interface must be an error, or the cloud would look empty. */
export class Catalog {
  readonly region?: string;
  readonly #endpoints: readonly Endpoint[];
  readonly #options: Options;
  readonly #log: Log;

  constructor(endpoints: readonly Endpoint[], { options, source }: LoginSettings, log: Log) {
    this.#options = options;
    this.#log = log;
    const chosen = options.text('region_name');
    const services = endpoints.filter(({ type }) => type !== 'identity');
    this.#endpoints = endpoints;
    const local = filterByRegion(services, chosen);
    const regions = listRegions(local);
    this.region = chosen ?? regions[0];
    if (regions.length > 1) {
      throw new UsageError(
        `${source}: the cloud has several regions. Choose one with --region: ${regions.map(quoteArgument).join(', ')}`,
      );
    }
    const overrides = options.keys().filter((key) => OVERRIDE.test(key) && !OIDC_URLS.includes(key));
    if (!services.length && overrides.length) return;
    if (!services.length) throw new UsageError(`${source}: the login succeeded, but the service catalog is empty`);
    if (!local.length) {
      const known = dedupe(services.map(({ region }) => region))
        .map(quoteArgument)
        .join(', ');
      throw new UsageError(
        `${source}: the region "${chosen}" is not in the service catalog. Choose one with --region: ${known}`,
      );
    }
    const wanted = readInterfaces(options);
    const offered = dedupe(local.map((endpoint) => endpoint.interface));
    if (!overrides.length && !wanted.some((name) => offered.includes(name))) {
      throw new UsageError(
        `${source}: the service catalog has no ${wanted[0]} interface. Set interface to one of: ${offered.join(', ')}`,
      );
    }
  }

  findEndpoint(types: readonly string[]): string | undefined {
    try {
      return this.#find(types);
    } catch (error) {
      throw error instanceof UsageError ? new CloudError('fatal', error.message) : error;
    }
  }

  listTypes(): string[] {
    return dedupe(filterByRegion(this.#endpoints, this.region).map(({ type }) => type));
  }

  isMultiRegion(types: readonly string[]): boolean {
    const configured = types.map((type) => this.#options.raw(`${normaliseKey(type)}_region_name`));
    const ownRegions = [...configured, this.#findSiteRegion(types)];
    const hasOwnRegion = ownRegions.some((region) => region !== undefined && region !== this.region);
    return hasOwnRegion && listRegions(this.#endpoints).length > 1;
  }

  /**
   * OVH has one Swift for each site. Its region has the name of the site's compute regions without their number:
   * https://github.com/ovh/public-cloud-roadmap/issues/86
   */
  #findSiteRegion(types: readonly string[]): string | undefined {
    const stores = types.includes(OBJECT_STORE) ? this.#endpoints.filter(({ type }) => type === OBJECT_STORE) : [];
    if (filterByRegion(stores, this.region).length) return undefined;
    const site = this.region?.replace(/\d+$/, '');
    return stores.some(({ region }) => region === site) ? site : undefined;
  }

  #find(types: readonly string[]): string | undefined {
    const options = this.#options;
    const prefixes = types.map((type) => `${normaliseKey(type)}_`);
    const findKey = (...suffixes: string[]): string =>
      suffixes.flatMap((suffix) => prefixes.map((prefix) => prefix + suffix)).find((key) => options.raw(key)) ?? '';
    if (types.some((type) => options.flag(`has_${normaliseKey(type)}`) === false)) {
      this.#log.warn({ service: types[0] }, 'skipping this service, because the cloud configuration disables it');
      return undefined;
    }
    const override = options.url(findKey('endpoint_override', 'endpoint'));
    if (override !== undefined) return override;

    const ownType = options.text(findKey('service_type'));
    const name = options.text(findKey('service_name'));
    const wantedTypes = ownType === undefined ? types : [ownType, ...types];
    const everywhere = this.#endpoints.filter(({ type }) => wantedTypes.includes(type));
    const regionKey = findKey('region_name');
    const ownRegion = options.text(regionKey) ?? this.#findSiteRegion(types);
    const offered = filterByRegion(everywhere, ownRegion ?? options.text('region_name'));
    if (!offered.length && everywhere.length && ownRegion !== undefined) {
      const known = dedupe(everywhere.map(({ region }) => region)).join(', ');
      throw options.createError(regionKey, `names a region that has no ${types[0]} service. Choose one of: ${known}`);
    }
    if (!offered.length) return undefined;
    const interfaces = readInterfaces(options, prefixes);
    const overrideKey = `${prefixes[0]}endpoint_override`;
    for (const [type, wanted] of wantedTypes.flatMap((one) => interfaces.map((other) => [one, other]))) {
      const fitting = offered.filter(
        (one) => one.type === type && one.interface === wanted && (!name || one.name === name),
      );
      const nearest = fitting.filter(({ region }) => region === (ownRegion ?? this.region));
      const [url, ...others] = dedupe((nearest.length ? nearest : fitting).map((endpoint) => endpoint.url));
      if (others.length)
        throw new CloudError(
          'fatal',
          `the service catalog has several ${type} endpoints. Set ${overrideKey} to choose one`,
        );
      if (url !== undefined) return url;
    }
    const known = dedupe(offered.map((endpoint) => endpoint.interface)).join(', ');
    const lacking = `${interfaces[0]} endpoint for ${types[0]}${name ? ` named ${name}` : ''}`;
    throw new CloudError(
      'fatal',
      `the service catalog has no ${lacking} (available interfaces: ${known}). Set interface or ${overrideKey}`,
    );
  }
}

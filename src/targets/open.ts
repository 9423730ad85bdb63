import type { Prices } from '../core/cost/prices.ts';
import { readUserClaims, type UserMarks } from '../core/names/user-marks.ts';
import { pluralize } from '../core/words.ts';
import { Target, type TargetOptions } from '../engine/target.ts';
import { decodeDocument, loadDocument, locate } from '../files/document.ts';
import { resolvePath } from '../files/paths.ts';
import { decodeText, readText } from '../files/text.ts';
import { createDispatcher } from '../net/dispatcher.ts';
import { HttpClient } from '../net/http.ts';
import { Transport } from '../net/transport.ts';
import {
  type ConnectRequest,
  type Host,
  type Provider,
  type ProviderEntry,
  type ServiceLimits,
  type Session,
  type Settings,
  type SettingSpec,
  type Site,
  UsageError,
} from '../plugin/index.ts';
import { COMMAND_LINE_WORDING } from '../report/phrases.ts';
import { type Runtime, track } from './runtime.ts';

const FALLBACK_LIMITS: ServiceLimits = { rate: 10, concurrency: 4 };
/** This is one request in about 17 minutes. No scan would finish at a lower rate. */
const MIN_RATE = 0.001;
/** In `rate` and `concurrency`, the key that stands for every service. */
export const EVERY_SERVICE = '*';

/** Where to connect and how, from flags or from a target in the config. */
export interface TargetSpec extends UserMarks {
  name?: string;
  /**
   * For a wildcard target: the discovered project, subscription or vCenter. `settings` already includes its settings.
   */
  site?: Pick<Site, 'id' | 'name' | 'settings'>;
  provider: string;
  settings: Settings;
  skip?: readonly string[];
  /** `rate` and `concurrency` are keyed by service name, or by `EVERY_SERVICE`. */
  rate?: Readonly<Record<string, number>>;
  concurrency?: Readonly<Record<string, number>>;
  prices?: Prices;
  clusterId?: string;
  metadata?: Readonly<Record<string, unknown>>;
}

export function findProvider(providers: readonly ProviderEntry[], name: string): ProviderEntry {
  const entry = providers.find((candidate) => candidate.name === name);
  if (entry) return entry;
  throw new UsageError(
    `the provider "${name}" is unknown. Choose one of: ${providers.map((known) => known.name).join(', ')}`,
  );
}

export function findPurgeSetting({ settings }: ProviderEntry): TargetOptions['purgeSetting'] {
  return settings.flatMap(({ key, purges }) => (purges ? { ...purges, key } : []))[0];
}

/** Returns the name that reports use: the target's name in the config, followed by the site's name if it has one. */
export function formatTargetName({ name, site }: Pick<TargetSpec, 'name' | 'site'>): string | undefined {
  return [name, site?.name].filter(Boolean).join('/') || undefined;
}

/** A loaded provider, with all that it needs to log in. */
export interface LoadedProvider {
  provider: Provider;
  request: ConnectRequest;
  host: Host;
  toTarget(session: Session, more: Pick<TargetOptions, 'name' | 'onClose'>): Target;
  close(): Promise<void>;
}

export async function prepareProvider(
  spec: TargetSpec,
  runtime: Runtime,
  signal: AbortSignal,
): Promise<LoadedProvider> {
  const provider = await findProvider(runtime.providers, spec.provider).load();
  const skip = [...new Set((spec.skip ?? []).map((service) => resolveServiceName(provider, service)))];
  const limits = resolveLimits(provider, spec);
  const transport = new Transport(limits, runtime.log, runtime.endpoints);
  const clients: HttpClient[] = [];
  const { settings, clusterId, metadata, marks, tags } = spec;
  const userMarks = { marks, tags };
  const countRequests = (): number =>
    Object.values(transport.counts()).reduce((sum, { requests }) => sum + requests, 0);
  return {
    provider,
    request: {
      settings,
      clusterId,
      metadata,
      signal,
      userClaims: (resource) => readUserClaims(userMarks, resource),
    },
    host: createHost(runtime, transport, clients),
    toTarget: (session, more) =>
      new Target({
        provider: provider.name,
        session,
        limits,
        skip,
        userMarks,
        purgeSetting: findPurgeSetting(findProvider(runtime.providers, spec.provider)),
        prices: spec.prices,
        redact: (text) => runtime.secrets.redact(text),
        wording: runtime.wording ?? COMMAND_LINE_WORDING,
        counts: () => transport.counts(),
        clockAheadMs: () => transport.clockAheadMs,
        hasLostReply: (used) => transport.hasLostReply(used),
        trackScan(scan) {
          const before = countRequests();
          return track(
            runtime,
            () => `Scanning (${pluralize(countRequests() - before, 'request')}) ${session.place.label}`,
            scan,
          );
        },
        ...more,
      }),
    async close(): Promise<void> {
      await Promise.all(clients.map((client) => client.close()));
    },
  };
}

/** Loads the provider and logs in to one project, subscription or vCenter. The caller must close the target. */
export async function openTarget(spec: TargetSpec, runtime: Runtime, signal: AbortSignal): Promise<Target> {
  const [wildcard] = listWildcardSettings(spec, runtime);
  if (wildcard)
    throw new UsageError(
      `${wildcard.key} can only be used for audits and sweeps. Choose one ${wildcard.every} with --${wildcard.every}`,
    );
  const { provider, request, host, toTarget, close } = await prepareProvider(spec, runtime, signal);
  try {
    const session = await track(
      runtime,
      () => 'Logging in',
      () => provider.connect(request, host),
    );
    return toTarget(session, { name: formatTargetName(spec), onClose: close });
  } catch (error) {
    await close();
    throw error;
  }
}

/** Returns the enabled settings, such as `allProjects`, that make this target cover many sites. */
export function listWildcardSettings(
  { provider, settings }: TargetSpec,
  { providers }: Pick<Runtime, 'providers'>,
): SettingSpec[] {
  return findProvider(providers, provider).settings.filter(({ key, every }) => every && settings[key] === true);
}

function createHost(runtime: Runtime, transport: Transport, clients: HttpClient[]): Host {
  const redact = (text: string): string => runtime.secrets.redact(text);
  async function read<Content>(
    name: string,
    fromDisk: (path: string) => Promise<Content>,
    fromBytes: (bytes: Buffer, path: string) => Content | Promise<Content>,
  ): Promise<Content> {
    const path = resolvePath(name, runtime);
    const bytes = runtime.files?.get(path);
    if (!bytes && runtime.refusesDisk) throw new UsageError(`a cluster's login may not use the local file ${path}`);
    return bytes ? fromBytes(Buffer.from(bytes), path) : fromDisk(path);
  }
  return {
    env: runtime.env,
    log: runtime.log,
    http(tls = {}): HttpClient {
      const ca = [...(tls.ca ?? []), ...(runtime.authorities ?? [])];
      const client = new HttpClient(transport, createDispatcher(runtime.env, { ...tls, ca }), redact);
      clients.push(client);
      return client;
    },
    send: (options, attempt) => transport.send(options, attempt),
    resolvePath: (path) => resolvePath(path, runtime),
    files: runtime.files,
    readText: (name) => read(name, readText, decodeText),
    readDocument: async (name) => (await read(name, loadDocument, decodeDocument)).value,
    locate,
    hide: (secret) => runtime.secrets.hide(secret),
    redact,
    promptSecret: runtime.promptSecret,
  };
}

function resolveServiceName({ name: provider, services, serviceAliases = {} }: Provider, name: string): string {
  const service = Object.hasOwn(serviceAliases, name) ? serviceAliases[name] : name;
  if (service !== undefined && Object.hasOwn(services, service)) return service;
  throw new UsageError(
    `the provider ${provider} has no service "${name}". Choose one of: ${Object.keys(services).join(', ')}`,
  );
}

function resolveLimits(provider: Provider, spec: TargetSpec): (service: string) => ServiceLimits {
  const toServiceMap = (values: TargetSpec['rate'] = {}): Map<string, number> =>
    new Map(
      Object.entries(values).map(([name, value]) => [
        name === EVERY_SERVICE ? name : resolveServiceName(provider, name),
        value,
      ]),
    );
  const rate = toServiceMap(spec.rate);
  const concurrency = toServiceMap(spec.concurrency);
  if ([...rate.values()].some((value) => !(value >= MIN_RATE))) {
    throw new UsageError(`a rate must be at least ${MIN_RATE} requests per second`);
  }
  return (service) => {
    const defaults = provider.services[service] ?? FALLBACK_LIMITS;
    return {
      rate: rate.get(service) ?? rate.get(EVERY_SERVICE) ?? defaults.rate,
      concurrency: concurrency.get(service) ?? concurrency.get(EVERY_SERVICE) ?? defaults.concurrency,
    };
  };
}

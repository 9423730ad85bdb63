import type { Plan } from '../core/plan/plan.ts';
import type { ResourceReport } from '../core/reports/fields.ts';
import type { Report } from '../core/reports/model.ts';
import { runOperation, type RunOptions } from '../engine/run.ts';
import type { Target } from '../engine/target.ts';
import { planFromScan } from '../operations/destroy/cluster-plan.ts';
import { destroy } from '../operations/destroy/operation.ts';
import { CloudError, type Host, type ProviderEntry, type Settings, startLifetime } from '../plugin/index.ts';
import { openTarget } from '../targets/open.ts';
import { Secrets } from '../targets/secrets.ts';

/** A simulator that holds one cluster that can be deleted completely, and some resources that are not the cluster's. */
export interface SimulatedCloud {
  provider: ProviderEntry;
  settings?: Settings;
  /** The whole environment. By default it is empty, so that no real login is found. */
  env?: Host['env'];
  cluster: string;
  /**
   * Returns a copy of everything that exists now, read from the simulator and not through the provider. You can choose
   * any keys.
   */
  snapshot(): ReadonlyMap<string, unknown> | Promise<ReadonlyMap<string, unknown>>;
  /** The snapshot keys of the cluster's resources. A destroy must leave everything else unchanged. */
  goes: Iterable<string>;
  /** Puts the `cloudreap-keep` tag on a resource, and returns its snapshot key, or undefined if it cannot be tagged. */
  keep(resource: ResourceReport): string | undefined | Promise<string | undefined>;
  close?(): void | Promise<void>;
}

/** Each call of `withRig` starts a new simulated cloud, and a check may call it as often as it needs. */
export type Check = (withRig: <Result>(work: (rig: Rig) => Promise<Result>) => Promise<Result>) => Promise<void>;

/** Intercepts a provider's requests, to record which services it calls and to make one of them fail. */
class Outage {
  readonly called = new Set<string>();
  service: string | undefined;

  wrap(entry: ProviderEntry): ProviderEntry {
    return {
      ...entry,
      load: async () => {
        const provider = await entry.load();
        return { ...provider, connect: (request, host) => provider.connect(request, this.#intercept(host)) };
      },
    };
  }

  #intercept(host: Host): Host {
    const pass = async <Reply>(service: string, send: () => Promise<Reply>): Promise<Reply> => {
      this.called.add(service);
      if (service === this.service) throw new CloudError('transient', `${service} is down`);
      return send();
    };
    return {
      ...host,
      send: (options, attempt) => pass(options.service, () => host.send(options, attempt)),
      http(tls) {
        const http = host.http(tls);
        return { request: (request) => pass(request.service, () => http.request(request)) };
      },
    };
  }
}

const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

/** The real core and engine, logged in to one simulated cloud. */
export class Rig {
  readonly signal: AbortSignal = startLifetime().signal;
  readonly cloud: SimulatedCloud;
  readonly target: Target;
  readonly outage: Outage;

  private constructor(cloud: SimulatedCloud, target: Target, outage: Outage) {
    this.cloud = cloud;
    this.target = target;
    this.outage = outage;
  }

  static async use<Result>(cloud: SimulatedCloud, work: (rig: Rig) => Promise<Result>): Promise<Result> {
    const { provider, settings = {}, env = {}, cluster } = cloud;
    const outage = new Outage();
    const runtime = {
      env,
      cwd: process.cwd(),
      providers: [outage.wrap(provider)],
      secrets: new Secrets(),
      log: SILENT,
    };
    const spec = { provider: provider.name, settings, clusterId: cluster, rate: { '*': 1000 } };
    try {
      const target = await openTarget(spec, runtime, new AbortController().signal);
      return await work(new Rig(cloud, target, outage)).finally(() => target.close());
    } finally {
      await cloud.close?.();
    }
  }

  async plan(): Promise<Plan> {
    return planFromScan(this.target, await this.target.scan(this.signal), { cluster: this.cloud.cluster });
  }

  /** Destroys the cluster, starting from this plan's scan however old it is. */
  async destroy({ ownership: { inventory } }: Plan, onEvent?: RunOptions['onEvent']): Promise<Report> {
    const request = { clusters: [{ id: this.cloud.cluster }], isList: false };
    return (await runOperation(this.target, destroy, request, { inventory, onEvent })).report;
  }

  /**
   * Destroys as if every change since the plan had come just after the first round's last scan.
   * Only the provider's fresh reads and conditional deletes can then notice it.
   */
  async destroyWithStaleScans(plan: Plan): Promise<Report> {
    const { target } = this;
    const scan = target.scan.bind(target);
    let isStale = true;
    target.scan = async (signal) => (isStale ? plan.ownership.inventory : scan(signal));
    const onEvent = ({ type }: { type: string }): void => {
      if (type === 'verifying') isStale = false;
    };
    return this.destroy(plan, onEvent);
  }
}

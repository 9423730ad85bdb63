// Gives the guards what they need from a config: its live sources, its other targets, its kubeconfigs and its sweeps'
// state.
import type { TargetConfig } from '../config/config.ts';
import { digest } from '../core/digest.ts';
import type { OtherTarget } from '../core/guards/facts.ts';
import type { GuardPorts, HiveRequest, Kubeconfig, OtherPlacesRequest } from '../engine/guards/ports.ts';
import { GuardSources } from '../engine/guards/sources.ts';
import { SweepState } from '../engine/guards/sweep-state.ts';
import { DEFAULT_TIMEOUT_MS } from '../engine/run.ts';
import type { Target } from '../engine/target.ts';
import { toKubeconfig } from '../kubernetes/teardown-kubeconfigs.ts';
import { messageOf } from '../plugin/index.ts';
import { formatTargetName, type TargetSpec, listWildcardSettings } from '../targets/open.ts';
import type { Setup } from './endpoint.ts';
import { withSources } from './kubeconfigs.ts';
import { readLive } from './live/sources.ts';
import { type Access, OtherPlaces } from './other-places.ts';
import type { StateStore } from './state/types.ts';

export interface GuardSetup extends Setup, Access {
  /** The targets that the command works on, with its flags applied. */
  specs: readonly TargetConfig[];
  /** The command's time limit. A sweep has one for each target instead. */
  timeoutMs?: number;
}

/** The name uses the site's id, so that a project keeps its state when it is renamed. */
export function getStateName({ name, site }: TargetConfig): string {
  return site ? `${name}-${digest(site.id)}` : name;
}

export class ConfigGuards {
  setup: GuardSetup;
  readonly #store: Pick<StateStore, 'peek'>;
  readonly #places: OtherPlaces;

  constructor(setup: GuardSetup, store: Pick<StateStore, 'peek'>) {
    this.setup = setup;
    this.#store = store;
    this.#places = new OtherPlaces(setup, async (spec, placeId, signal) => {
      const state = await this.#peekState(spec, placeId, signal);
      return state.memory;
    });
  }

  /** The sources for a command that reads the sweeps' state and never writes it. */
  async openSources(spec: TargetConfig, target: Target, signal: AbortSignal): Promise<GuardSources> {
    const state = await this.#peekState(spec, target.description.id, signal).catch((error: unknown) =>
      SweepState.unread(`the sweep's state could not be read: ${messageOf(error)}`),
    );
    return new GuardSources(target, this.createPorts(spec, signal), state);
  }

  createPorts(spec: TargetConfig, lifetime: AbortSignal): GuardPorts {
    const { setup } = this;
    return {
      sharedDocuments: spec.site && spec.sweep && this.#store.peek(spec.name, lifetime),
      redact: (text) => setup.runtime.secrets.redact(text),
      readLive: (signal) => readLive(setup, signal),
      readOthers: (request, signal) => this.#readOthers(setup, spec, request, signal),
      withKubeconfigs: (request, signal, work) => withKubeconfigs(setup, spec, request, signal, work),
    };
  }

  /** Drops the cached scans of the other targets. */
  forget(): void {
    this.#places.forget();
  }

  async #peekState(spec: TargetConfig, placeId: string, signal: AbortSignal): Promise<SweepState> {
    if (!spec.sweep) return SweepState.unread();
    const state = await SweepState.load(this.#store.peek(getStateName(spec), signal));
    state.maxExtensionMs = spec.sweep.maxExtensionMs;
    state.arriveAt(`${spec.provider} ${placeId}`);
    return state;
  }

  async #readOthers(
    { config, specs, runtime, timeoutMs }: GuardSetup,
    spec: TargetConfig,
    { scope, isFresh }: OtherPlacesRequest,
    signal: AbortSignal,
  ): Promise<OtherTarget[]> {
    // Include the other projects of the same wildcard target. Use the target as it is being swept or, if --project has
    // narrowed it, as the config defines it.
    const own = [...specs, ...config.targets].find(
      (one) => one.name === spec.name && listWildcardSettings(one, runtime).length,
    );
    const rest = scope === 'config' ? config.targets.filter(({ name }) => name !== spec.name) : [];
    const request = {
      keep: config.keep,
      timeoutMs: (timeoutMs ?? spec.sweep?.timeoutMs ?? DEFAULT_TIMEOUT_MS) / 2,
      isFresh,
    };
    const read = async (target: TargetConfig): Promise<OtherTarget[]> => {
      const places = await this.#places.read(target, request, signal);
      return places.map((place) => ({ ...place, isSameTarget: target === own }));
    };
    const places = await Promise.all([...(own ? [own] : []), ...rest].map(read));
    return places.flat().filter(({ name }) => !spec.site || name !== formatTargetName(spec));
  }
}

/** A cluster in another target may share this target's project, so the kubeconfigs of all that cloud's targets count. */
function withKubeconfigs<Result>(
  setup: Setup,
  { provider }: TargetSpec,
  { running, wanted }: HiveRequest,
  signal: AbortSignal,
  work: (kubeconfigs: readonly Kubeconfig[]) => Promise<Result>,
): Promise<Result> {
  const rules = setup.config.targets.flatMap((one) => (one.provider === provider && one.sweep?.prune) || []);
  const logins = new Map(
    rules.flatMap(({ kubeconfigs }) => kubeconfigs).map((login) => [JSON.stringify(login), login]),
  );
  const readsRunning = rules.some((one) => one.hiveKubeconfigs);
  const all = { kubeconfigs: [...logins.values()], hiveKubeconfigs: readsRunning || wanted.length > 0 };
  return withSources(setup, all, [...(readsRunning ? running : []), ...wanted], signal, (sources) =>
    work(sources.map((source) => toKubeconfig(source, 'config', setup.runtime))),
  );
}

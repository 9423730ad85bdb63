import { listMachines } from '../../core/audit/summary.ts';
import type { Liveness, Memory, OtherTarget } from '../../core/guards/facts.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import { shareRead } from '../shared-read.ts';
import type { Target } from '../target.ts';
import type { OutsideFacts } from './facts.ts';
import { type CommandKubeconfigs, KubeconfigReader } from './kubeconfig-reader.ts';
import { readLiveness } from './live.ts';
import { type GuardPorts, NO_CONFIG, type OtherPlacesRequest } from './ports.ts';
import { SweepState } from './sweep-state.ts';

/**
 * Reads what a config tells the guards about one project, subscription or vCenter: its live sources, the sweep's state,
 * the other targets and the kubeconfigs. Concurrent teardowns share the reads.
 */
export class GuardSources {
  readonly kubeconfigReader: KubeconfigReader;
  readonly #target: Target;
  readonly #ports: GuardPorts;
  readonly #state: SweepState;
  readonly #readLive: (signal: AbortSignal, ownership: Ownership) => Promise<Liveness>;

  constructor(target: Target, ports: GuardPorts, state: SweepState) {
    this.#target = target;
    this.#ports = ports;
    this.#state = state;
    this.#readLive = shareRead((signal, ownership) => readLiveness(ports, state, signal, ownership));
    this.kubeconfigReader = new KubeconfigReader(ports);
  }

  /** Reads the live sources and the sweep's state. These are cheap, so they are read before any cluster is selected. */
  async read(ownership: Ownership, signal: AbortSignal): Promise<OutsideFacts> {
    return { live: await this.#readLive(signal, ownership), memory: this.#state.memory, others: [] };
  }

  /**
   * Adds the scans of other projects, subscriptions and vCenters, as far as the guards need them for these clusters.
   */
  async addOthers(
    outside: OutsideFacts,
    ownership: Ownership,
    clusters: readonly string[],
    signal: AbortSignal,
    request?: Partial<OtherPlacesRequest>,
  ): Promise<OutsideFacts> {
    if (!clusters.length) return outside;
    // A cluster with no machine here may have them in any other target.
    const scope = clusters.some((cluster) => !listMachines(ownership, cluster).length) ? 'config' : 'target';
    const places = await this.#ports.readOthers({ scope, ...request }, signal);
    const isHere = ({ isSameTarget, id }: OtherTarget): boolean => isSameTarget && id === this.#target.description.id;
    // A command that is narrowed to one project has another state file than the target's sweeps of that project.
    const memory = mergeMemories(outside.memory, places.find(isHere)?.memory);
    return { ...outside, memory, others: places.filter((place) => !isHere(place)) };
  }

  /** Adds what these clusters' own Kubernetes APIs say, and what the other kubeconfigs refer to. */
  async addKubernetes(
    outside: OutsideFacts,
    ownership: Ownership,
    clusters: readonly string[],
    signal: AbortSignal,
  ): Promise<OutsideFacts> {
    const isWanted = (cluster: string): boolean => outside.live.wanted.has(cluster.toLowerCase());
    return { ...outside, ...(await this.kubeconfigReader.readFacts(ownership, clusters, isWanted, signal)) };
  }
}

/** Adds a command's own kubeconfigs to the sources of its config. Returns undefined if the command has neither. */
export function addKubeconfigs(
  target: Target,
  sources: GuardSources | undefined,
  own: CommandKubeconfigs,
): GuardSources | undefined {
  if (!own.kubeconfigs.length && !own.saved?.size) return sources;
  const ports = { ...NO_CONFIG, redact: (text: string) => target.redact(text) };
  const all = sources ?? new GuardSources(target, ports, SweepState.unread());
  all.kubeconfigReader.add(own);
  return all;
}

function mergeMemories(own: Memory, other: Memory | undefined): Memory {
  if (!other) return own;
  const clusters = new Map(own.clusters);
  for (const [cluster, { machines, protections = [] }] of other.clusters) {
    const known = clusters.get(cluster);
    const all = [...(known?.protections ?? []), ...protections];
    clusters.set(cluster, { cluster, machines: machines ?? known?.machines, protections: all });
  }
  return { ...own, firstSeen: new Map([...other.firstSeen, ...own.firstSeen]), clusters };
}

import { listMachines } from '../../core/audit/summary.ts';
import type { DataInUse } from '../../core/guards/data-in-use.ts';
import type { Liveness, Memory, OtherPlace } from '../../core/guards/facts.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import { findDataInUse } from '../../core/prune/data-in-use.ts';
import { prove } from '../../core/prune/proof.ts';
import { messageOf, untilAborted } from '../../plugin/index.ts';
import { shareRead } from '../shared-read.ts';
import type { SweepState } from '../sweep/state.ts';
import type { Target } from '../target.ts';
import type { OutsideFacts } from './facts.ts';
import { readLiveness } from './live.ts';
import type { GuardPorts, OtherPlacesRequest } from './ports.ts';

/**
 * Reads what a config tells the guards about one project, subscription or vCenter: its live sources, the sweep's state,
 * the other places and the kubeconfigs. Teardowns that go side by side share the reads.
 */
export class GuardSources {
  readonly #target: Target;
  readonly #ports: GuardPorts;
  readonly #state: SweepState;
  readonly #readLive: (signal: AbortSignal, ownership: Ownership) => Promise<Liveness>;
  readonly #readData: (ownership: Ownership, signal: AbortSignal) => Promise<DataInUse>;
  /** Whose each kubeconfig was proved to be. The proof is lost when a teardown deletes that cluster's machines. */
  readonly #clustersBySource = new Map<string, string>();

  constructor(target: Target, ports: GuardPorts, state: SweepState) {
    this.#target = target;
    this.#ports = ports;
    this.#state = state;
    this.#readLive = shareRead((signal, ownership) => readLiveness(ports, state, signal, ownership));
    this.#readData = shareRead((ownership, signal) => this.#findDataInUse(ownership, signal));
  }

  /** What is cheap to read, and so is read before anything is known about which clusters may be chosen. */
  async read(ownership: Ownership, signal: AbortSignal): Promise<OutsideFacts> {
    return { live: await this.#readLive(signal, ownership), memory: this.#state.memory, others: [] };
  }

  /** All that matters for clusters that a person has named: the keep tags of the whole target, and data in use. */
  async readForNamed(ownership: Ownership, clusters: readonly string[], signal: AbortSignal): Promise<OutsideFacts> {
    const outside = await this.addOthers(await this.read(ownership, signal), ownership, clusters, signal, {
      scope: 'target',
    });
    return this.addDataInUse(outside, ownership, clusters, signal);
  }

  /** Adds the other places, as far as a choice of these clusters rests on them. */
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
    const isHere = ({ isSameTarget, id }: OtherPlace): boolean => isSameTarget && id === this.#target.description.id;
    // A command that is narrowed to one project has another state file than the target's sweeps of that project.
    const memory = mergeMemories(outside.memory, places.find(isHere)?.memory);
    return { ...outside, memory, others: places.filter((place) => !isHere(place)) };
  }

  /** Adds what the kubeconfigs refer to, if any of these clusters has data. */
  async addDataInUse(
    outside: OutsideFacts,
    ownership: Ownership,
    clusters: readonly string[],
    signal: AbortSignal,
  ): Promise<OutsideFacts> {
    const hasData = clusters.some((cluster) => ownership.membersOf(cluster).some(({ holdsData }) => holdsData));
    return hasData ? { ...outside, dataInUse: await untilAborted(this.#readData(ownership, signal), signal) } : outside;
  }

  async #findDataInUse(ownership: Ownership, signal: AbortSignal): Promise<DataInUse> {
    // The API server of a cluster that is off cannot answer.
    const isRunning = (cluster: string): boolean =>
      listMachines(ownership, cluster).some((one) => one.running !== false);
    try {
      const readings = await this.#ports.readKubeconfigs(ownership.clusters().filter(isRunning), signal);
      for (const { roots, cluster = roots.expected } of prove(ownership, readings))
        if (cluster !== undefined) this.#clustersBySource.set(roots.source, cluster);
      const attribute = <Entry extends { source: string }>(entry: Entry): Entry & { cluster?: string } => ({
        ...entry,
        cluster: this.#clustersBySource.get(entry.source),
      });
      const uses = [...findDataInUse(ownership, readings)].map(([key, found]) => [key, found.map(attribute)] as const);
      const unread = readings.flatMap(({ source, failures, read }) => {
        const message =
          failures.get('data') ?? failures.get('copies') ?? (read.has('data') ? undefined : [...failures.values()][0]);
        return message === undefined ? [] : attribute({ source, message });
      });
      return { uses: new Map(uses), unread };
    } catch (error) {
      const message = this.#ports.redact(messageOf(error));
      return { uses: new Map(), unread: [{ source: "the config's kubeconfigs", message }] };
    }
  }
}

function mergeMemories(own: Memory, other: Memory | undefined): Memory {
  if (!other) return own;
  const clusters = new Map(own.clusters);
  for (const [cluster, { machines, protections = [] }] of other.clusters) {
    const known = clusters.get(cluster);
    const all = [...(known?.protections ?? []), ...protections];
    clusters.set(cluster, { cluster, machines: machines ?? known?.machines, protections: all });
  }
  return { ...own, sightings: new Map([...other.sightings, ...own.sightings]), clusters };
}

// Reads the kubeconfigs that a teardown knows of. A cluster's own API says what it retains and refers to, which is
// called its answer. The other clusters' APIs say which data they still use.
import PQueue from 'p-queue';
import { type Answer, mergeAnswers, type Referrer, type SavedAnswer } from '../../core/ask/answer.ts';
import { isRetainable } from '../../core/ask/records.ts';
import { listMachines } from '../../core/audit/summary.ts';
import type { DataInUse } from '../../core/guards/data-in-use.ts';
import { isMachine } from '../../core/inventory.ts';
import { isTaggedId } from '../../core/names/user-marks.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import { findDataInUse } from '../../core/prune/data-in-use.ts';
import { isNamed, type Proof, proveKubeconfigs } from '../../core/prune/proof.ts';
import type { Roots } from '../../core/prune/roots.ts';
import { messageOf, untilAborted, UsageError, withLifetime } from '../../plugin/index.ts';
import { shareRead } from '../shared-read.ts';
import type { GuardPorts, Kubeconfig } from './ports.ts';

/** The time limit for a kubeconfig that nobody named, such as the one beside metadata.json. */
const FOUND_TIMEOUT_MS = 10_000;
/** Once deletions have begun, the API server is likely to be gone, and each step waits for the read. */
const BEGUN_TIMEOUT_MS = 2000;
const MAX_CONCURRENT_SERVERS = 8;

/** The kubeconfigs and answers that a command has in addition to those of its config. */
export interface CommandKubeconfigs {
  kubeconfigs: readonly Kubeconfig[];
  /** The answers in a saved plan, by cluster id. */
  saved?: ReadonlyMap<string, SavedAnswer>;
}

export interface KubernetesFacts {
  dataInUse: DataInUse;
  /** The answers, by cluster id. */
  answers: ReadonlyMap<string, Answer>;
}

/** The result of the latest read of one kubeconfig. */
interface Reading {
  kubeconfig: Kubeconfig;
  roots?: Roots;
  referrers: Referrer[];
  /** Why its volumes could not be listed. */
  dataFailure?: string;
  /** Why its volumes or its Services could not be listed. */
  failure?: string;
  /**
   * The cluster that it is proved or presumed to be for. This is remembered, because the proof is lost when a teardown
   * deletes the machines.
   */
  cluster?: string;
  isProved?: boolean;
  /** Why it is not proved to be for that cluster, or which cluster it is for instead. */
  doubt?: string;
  /** If this is true, the kubeconfig is not read again in this run. */
  isFinal?: boolean;
}

export class KubeconfigReader {
  readonly #ports: Pick<GuardPorts, 'withKubeconfigs' | 'redact'>;
  readonly #read: (ownership: Ownership, signal: AbortSignal) => Promise<KubernetesFacts>;
  readonly #readings = new Map<string, Reading>();
  readonly #answers = new Map<string, SavedAnswer>();
  /** The clusters whose teardown is planned. */
  readonly #toDestroy = new Set<string>();
  /** The clusters to destroy that a live source still lists. */
  readonly #wanted = new Set<string>();
  /** The clusters whose teardown has begun. */
  readonly #begun = new Set<string>();
  #own: readonly Kubeconfig[] = [];
  #isChecked = false;

  constructor(ports: Pick<GuardPorts, 'withKubeconfigs' | 'redact'>) {
    this.#ports = ports;
    this.#read = shareRead((ownership, signal) => this.#readAll(ownership, signal));
  }

  add({ kubeconfigs, saved = new Map<string, SavedAnswer>() }: CommandKubeconfigs): void {
    this.#own = kubeconfigs;
    for (const [cluster, answer] of saved) this.#answers.set(cluster, answer);
  }

  noteBegun(cluster: string): void {
    this.#begun.add(cluster);
  }

  /**
   * Reads the kubeconfigs, or returns undefined if no answer could change a plan. The first read rejects if the
   * kubeconfigs that the user gave are for other clusters.
   */
  async readFacts(
    ownership: Ownership,
    clusters: readonly string[],
    isWanted: (cluster: string) => boolean,
    signal: AbortSignal,
  ): Promise<KubernetesFacts | undefined> {
    for (const cluster of clusters) {
      this.#toDestroy.add(cluster);
      if (isWanted(cluster)) this.#wanted.add(cluster);
    }
    const needsAnswer = (cluster: string): boolean =>
      this.#answers.has(cluster) ||
      ownership.listMembers(cluster).some((one) => isMachine(one) || (isRetainable(one) && !ownership.findKeep(one)));
    if (!clusters.some(needsAnswer)) return undefined;
    const facts = await untilAborted(this.#read(ownership, signal), signal);
    if (!this.#isChecked) this.#refuseWrongKubeconfigs(ownership);
    this.#isChecked = true;
    return facts;
  }

  /** Reads which data the kubeconfigs' clusters refer to, whether or not any cluster is to be destroyed. */
  async readDataInUse(ownership: Ownership, signal: AbortSignal): Promise<DataInUse> {
    return (await untilAborted(this.#read(ownership, signal), signal)).dataInUse;
  }

  async #readAll(ownership: Ownership, signal: AbortSignal): Promise<KubernetesFacts> {
    // The API server of a cluster whose machines are powered off cannot answer.
    const isRunning = (cluster: string): boolean =>
      listMachines(ownership, cluster).some((one) => one.running !== false);
    const readEach = (kubeconfigs: readonly Kubeconfig[]): Promise<Reading[]> =>
      new PQueue({ concurrency: MAX_CONCURRENT_SERVERS }).addAll(
        kubeconfigs.map((kubeconfig) => () => this.#readOne(kubeconfig, ownership, signal)),
      );
    const request = { running: ownership.clusters().filter(isRunning), wanted: [...this.#wanted] };
    const fromConfig = this.#ports.withKubeconfigs(request, signal, readEach).catch((error: unknown): Reading[] => {
      const kubeconfig = {
        name: "the config's kubeconfigs",
        origin: 'config',
        read: () => Promise.reject(error),
      } as const;
      const failure = this.#ports.redact(messageOf(error));
      return [{ kubeconfig, referrers: [], failure, dataFailure: failure }];
    });
    const readings = (await Promise.all([readEach(this.#own), fromConfig])).flat();
    const answers = new Map<string, Answer>();
    for (const cluster of this.#toDestroy) {
      const answer = this.#collectAnswer(ownership, cluster, readings);
      if (answer) answers.set(cluster, answer);
    }
    return { answers, dataInUse: this.#collectDataInUse(ownership, readings) };
  }

  /** Reads one kubeconfig, and never rejects. A failure is recorded in the result. */
  async #readOne(kubeconfig: Kubeconfig, ownership: Ownership, signal: AbortSignal): Promise<Reading> {
    const id = `${kubeconfig.origin} ${kubeconfig.name}`;
    const earlier = this.#readings.get(id);
    if (earlier?.isFinal) return earlier;
    const hasBegun = this.#begun.has(earlier?.cluster ?? '');
    const isFound = this.#isFound(kubeconfig);
    const isOnlyGiven = this.#isOnlyGiven(kubeconfig);
    // A kubeconfig that may be another cluster's is read in full, because its pods and claims can refer to the data
    // too. That takes much longer.
    const isOwn =
      hasBegun || isFound || (isOnlyGiven && [...this.#toDestroy].some((one) => hasMachines(ownership, one)));
    const referrers: Referrer[] = [];
    const read = (life: AbortSignal): ReturnType<Kubeconfig['read']> =>
      untilAborted(
        kubeconfig.read(isOwn ? 'own' : 'all', (referrer) => referrers.push(referrer), life),
        life,
      );
    let timeoutMs: number | undefined;
    if (hasBegun) timeoutMs = BEGUN_TIMEOUT_MS;
    else if (isFound) timeoutMs = FOUND_TIMEOUT_MS;
    let reading: Reading;
    try {
      const roots = await (timeoutMs ? withLifetime(signal, timeoutMs, read) : read(signal));
      const dataFailure = findDataFailure(roots);
      const failure = dataFailure ?? roots.failures.get('services');
      reading = {
        kubeconfig,
        roots,
        referrers,
        dataFailure,
        failure,
        ...this.#identify(ownership, roots, earlier, isOnlyGiven),
      };
    } catch (error) {
      const failure = this.#ports.redact(messageOf(error));
      const cluster = earlier?.cluster ?? this.#findToDestroy(kubeconfig.expected) ?? kubeconfig.expected;
      const retaining = referrers.filter(({ retains }) => retains);
      reading = { kubeconfig, referrers: retaining, failure, dataFailure: failure, cluster };
    }
    // A cluster's own API server is not tried again after a failure, because this teardown or an earlier one shuts it
    // down.
    if (reading.failure !== undefined && hasBegun && earlier) reading = { ...earlier, isFinal: true };
    else if (reading.failure !== undefined && (isFound || isOnlyGiven)) reading.isFinal = true;
    this.#readings.set(id, reading);
    return reading;
  }

  #identify(
    ownership: Ownership,
    roots: Roots,
    earlier: Reading | undefined,
    isOnlyGiven: boolean,
  ): Pick<Reading, 'cluster' | 'isProved' | 'doubt'> {
    const [proof] = proveKubeconfigs(ownership, [roots]) as [Proof];
    const { source } = roots;
    if (proof.cluster !== undefined)
      return {
        cluster: proof.cluster,
        isProved: true,
        doubt: `the kubeconfig in ${source} is for cluster ${proof.cluster}`,
      };
    const doubt =
      proof.refusal ??
      `could not verify which cluster the kubeconfig in ${source} is for: ${roots.failures.get('identity') ?? 'none of its Nodes is a machine in this target'}`;
    if (earlier?.cluster !== undefined && !proof.nodeMachines.length) {
      const isSameServer = roots.uid === undefined || roots.uid === earlier.roots?.uid;
      if (isSameServer)
        return { cluster: earlier.cluster, isProved: earlier.isProved && roots.uid !== undefined, doubt };
    }
    const meant = isOnlyGiven ? [...this.#toDestroy][0] : this.#findToDestroy(roots.expected);
    const presumed = [...this.#toDestroy].find((cluster) => isPresumed(ownership, cluster, proof, meant));
    const isOthersFromHive = roots.expected !== undefined && meant === undefined;
    return { cluster: presumed ?? (isOthersFromHive ? roots.expected : undefined), doubt };
  }

  #collectAnswer(ownership: Ownership, cluster: string, readings: readonly Reading[]): Answer | undefined {
    const own = readings.filter((reading) => reading.cluster === cluster);
    // While the machines exist, proof is required, because a matching name could belong to a cluster in another
    // project.
    const isAnswer = ({ failure, isProved }: Reading): boolean =>
      failure === undefined && (isProved === true || !hasMachines(ownership, cluster));
    const referrers = own.flatMap(({ referrers: listed, isProved }) => listed.map((one) => ({ ...one, isProved })));
    const merged = mergeAnswers(this.#answers.get(cluster), { referrers, isComplete: own.some(isAnswer) });
    const unreadable = readings.filter((reading) => reading.cluster === undefined && reading.failure !== undefined);
    const candidates = [...own, ...unreadable.filter(({ kubeconfig }) => !this.#isFound(kubeconfig))];
    // A config's kubeconfigs are there for other clusters too, so only the command's own are worth a note.
    const others = readings.filter(
      ({ kubeconfig }) => this.#own.includes(kubeconfig) || this.#findToDestroy(kubeconfig.expected) === cluster,
    );
    const required = candidates.find(({ kubeconfig }) => !this.#isFound(kubeconfig));
    const reading =
      required ?? candidates[0] ?? (hasMachines(ownership, cluster) ? others[0] : others.find(isUnreadable));
    if (!reading && !this.#answers.has(cluster)) return undefined;
    this.#answers.set(cluster, merged);
    let origin: Answer['origin'] = 'found';
    if (required) origin = this.#isOnlyGiven(required.kubeconfig) ? 'sole' : 'listed';
    return { ...merged, origin, failure: reading ? describeFailure(reading) : 'the saved plan does not record them' };
  }

  #collectDataInUse(ownership: Ownership, readings: readonly Reading[]): DataInUse {
    const clusters = new Map(readings.map(({ kubeconfig, cluster }) => [kubeconfig.name, cluster]));
    const found = findDataInUse(
      ownership,
      readings.flatMap(({ roots }) => roots ?? []),
    );
    const uses = new Map(
      [...found].map(([key, all]) => [key, all.map((use) => ({ ...use, cluster: clusters.get(use.source) }))]),
    );
    const unread = readings.flatMap(({ kubeconfig, cluster, dataFailure: message }) =>
      message === undefined || this.#isFound(kubeconfig) || this.#isOnlyGiven(kubeconfig)
        ? []
        : { source: kubeconfig.name, cluster, message },
    );
    return { uses, unread };
  }

  /**
   * Throws if no given kubeconfig can be the right one. Otherwise the user would believe that retained volumes are
   * safe.
   */
  #refuseWrongKubeconfigs(ownership: Ownership): void {
    const given = [...this.#readings.values()].filter(({ kubeconfig }) => kubeconfig.origin === 'given');
    const alive = [...this.#toDestroy].filter((cluster) => hasMachines(ownership, cluster) && !isTaggedId(cluster));
    const mayBeRight = (reading: Reading): boolean =>
      reading.cluster === undefined ? isUnreadable(reading) : this.#toDestroy.has(reading.cluster);
    const isAnswered = alive.some((cluster) => this.#answers.get(cluster)?.isComplete);
    if (!given.length || !alive.length || isAnswered || given.some(mayBeRight)) return;
    const reasons = given.map(describeFailure).join(', and ');
    throw new UsageError(
      `none of the kubeconfigs is for cluster ${alive.join(' or ')}: ${reasons}. Nothing was changed. Use the cluster's own kubeconfig`,
    );
  }

  #findToDestroy(id: string | undefined): string | undefined {
    return id === undefined ? undefined : [...this.#toDestroy].find((one) => one.toLowerCase() === id.toLowerCase());
  }

  /**
   * Hive's Secret for a cluster that is being destroyed counts as found. Its Secret for any other cluster counts as
   * part of the config.
   */
  #isFound({ origin, expected }: Kubeconfig): boolean {
    return origin === 'found' || this.#findToDestroy(expected) !== undefined;
  }

  /** Whether this is the only kubeconfig that the user gave, for a destroy of one cluster. */
  #isOnlyGiven({ origin }: Kubeconfig): boolean {
    return (
      origin === 'given' && this.#toDestroy.size === 1 && this.#own.filter((one) => one.origin === origin).length === 1
    );
  }
}

function hasMachines(ownership: Ownership, cluster: string): boolean {
  return ownership.listMembers(cluster).some(isMachine);
}

function isUnreadable({ failure }: Reading): boolean {
  return failure !== undefined;
}

function findDataFailure({ failures, read }: Roots): string | undefined {
  return failures.get('data') ?? failures.get('copies') ?? (read.has('data') ? undefined : [...failures.values()][0]);
}

function describeFailure({ kubeconfig, failure, doubt }: Reading): string {
  return failure === undefined ? (doubt ?? kubeconfig.name) : `could not read ${kubeconfig.name}: ${failure}`;
}

/**
 * Whether an API server is presumed to be the cluster's without proof, as a hosted control plane is once its machines
 * are gone. Its objects then keep what they retain, and do not count as another cluster's. They never cause a deletion.
 */
function isPresumed(ownership: Ownership, cluster: string, proof: Proof, meant: string | undefined): boolean {
  const { roots, nodeMachines, upstream } = proof;
  if (nodeMachines.length) return nodeMachines.every((machine) => ownership.owns(cluster, machine));
  if (roots.infraId !== undefined) return roots.infraId.toLowerCase() === cluster.toLowerCase();
  if (upstream) return isNamed(cluster, upstream);
  return meant === cluster && (!roots.read.has('identity') || !roots.nodes.length);
}

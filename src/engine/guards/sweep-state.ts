// Loads and saves what a sweep remembers about one target between passes.
import { z } from 'zod';
import {
  CLUSTER_OBJECT_STATES,
  type ClusterObjectRecord,
  type ListedCluster,
  matchClusterObjects,
  type MatchedClusterObjects,
} from '../../core/guards/cluster-objects.ts';
import type { Memory, RememberedCluster } from '../../core/guards/facts.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import type { ApiServer } from '../../core/sweep/prune.ts';
import type { TrendPoint } from '../../core/sweep/trend.ts';
import type { Hub, FirstSeen, SweepMark } from '../../core/sweep/types.ts';
import { isRecord, parseJson } from '../../plugin/index.ts';

/**
 * The ids that Hive was told to preserve, and the records of Cluster API's Clusters, also have a document of their own,
 * so that losing one document cannot lose them.
 */
export type DocumentName = 'state' | 'preserved';

/** One target's stored documents. */
export interface Documents {
  /** Names the document's location, for messages. */
  where(name: DocumentName): string;
  /** Resolves to undefined if the document does not exist. */
  read(name: DocumentName): Promise<string | undefined>;
  write(name: DocumentName, text: string): Promise<void>;
}

const VERSION = 1;

const time = z.iso.datetime({ offset: true });
const preservedDocument = z.object({
  version: z.literal(VERSION),
  preserved: z.array(z.string()),
  clusterObjects: z
    .array(
      z.object({
        object: z.string(),
        state: z.enum(CLUSTER_OBJECT_STATES),
        names: z.array(z.string()),
        place: z.string().optional(),
      }),
    )
    .optional(),
});
const stateDocument = preservedDocument.extend({
  place: z.string().optional(),
  marks: z.array(
    z.object({
      cluster: z.string(),
      markedAt: time,
      createdAt: time,
      expiresAt: time.optional(),
      witnesses: z.array(z.string()),
      startedAt: time.optional(),
      startedIn: z.enum(['running', 'stopped', 'remains', 'unknown']).optional(),
      failures: z.int().optional(),
      announced: z.string().optional(),
    }),
  ),
  sightings: z
    .array(
      z.object({ cluster: z.string(), seenAt: time, witnesses: z.array(z.string()), reused: z.boolean().optional() }),
    )
    .optional(),
  clusters: z
    .array(
      z.object({
        cluster: z.string(),
        machines: z.object({ seenAt: time, resources: z.array(z.string()) }).optional(),
        protections: z
          .array(
            z.object({
              type: z.enum(['whole-cluster', 'keep', 'extension', 'expiry']),
              until: time.optional(),
              seenAt: time.optional(),
              resources: z.array(z.string()),
              unkept: z.array(z.string()).optional(),
            }),
          )
          .optional(),
      }),
    )
    .optional(),
  told: z.array(z.object({ cluster: z.string(), webhooks: z.array(z.string()) })).optional(),
  hubs: z.array(z.object({ source: z.string(), server: z.string(), uid: z.string().optional() })).optional(),
  orphans: z.array(z.object({ orphan: z.string(), seenAt: time })).optional(),
  apiServers: z
    .array(z.object({ cluster: z.string(), uid: z.string().optional(), resourceVersion: z.string().optional() }))
    .optional(),
  pruneAnnounced: z.string().optional(),
  purges: z.array(z.object({ resource: z.string(), markedAt: time })).optional(),
  purgeAnnounced: z.string().optional(),
  trend: z.array(z.object({ time, leaks: z.int(), orphans: z.int() })).optional(),
  lastSuccessAt: time.optional(),
  failures: z.int().optional(),
  announced: z.string().optional(),
});

async function readStored<Value>(
  documents: Documents,
  name: DocumentName,
  schema: z.ZodType<Value>,
): Promise<Value | 'damaged' | undefined> {
  const text = await documents.read(name);
  if (text === undefined) return undefined;
  const value = parseJson(text);
  if (isRecord(value) && typeof value.version === 'number' && value.version > VERSION) {
    throw new Error(
      `${documents.where(name)} was written by a newer cloudreap (state version ${value.version}), so it was not changed. Upgrade cloudreap`,
    );
  }
  return schema.safeParse(value).data ?? 'damaged';
}

/**
 * What a sweep remembers about a target between passes. If it is lost, every grace period starts again, and whatever no
 * scan shows any more is forgotten.
 */
export class SweepState {
  /** The deletion notices, by cluster id. */
  readonly marks = new Map<string, SweepMark>();
  /** When each cluster was first seen, by cluster id. */
  sightings: ReadonlyMap<string, FirstSeen> = new Map();
  clusters: ReadonlyMap<string, RememberedCluster> = new Map();
  /** For each cluster whose "marked" notice failed on some webhook, the webhooks that have already received it. */
  readonly told = new Map<string, string[]>();
  /** Ids, in lower case, that Hive was told to leave in the cloud. */
  readonly preserved = new Set<string>();
  /** When each orphan was announced, by a digest of its key and its last change. */
  orphans = new Map<string, string>();
  readonly apiServers = new Map<string, ApiServer>();
  /** A digest of the clusters that were last announced as over a prune's limit. */
  pruneAnnounced?: string;
  /** When each resource that no cluster owns got its deletion notice, by the notice's id. */
  purges = new Map<string, string>();
  /** A digest of what was last announced as blocking the purge. */
  purgeAnnounced?: string;
  trend: readonly TrendPoint[] = [];
  readonly warnings: string[] = [];
  /** Why `preserved` may lack ids, if so. */
  doubt?: string;
  lastSuccessAt?: string;
  /** The number of consecutive passes that could not check the target. */
  failures?: number;
  /** The limit that was last announced. */
  announced?: string;
  /** The config's `maxExtension`, which is not stored. */
  maxExtensionMs?: number;
  readonly #documents: Documents;
  readonly #hubs = new Map<string, Hub>();
  #place?: string;
  #clusterObjects: readonly ClusterObjectRecord[] = [];
  #storedCopy = JSON.stringify({ preserved: [] });
  #writing: Promise<unknown> = Promise.resolve();

  private constructor(documents: Documents) {
    this.#documents = documents;
  }

  /**
   * Returns an empty state, for a command that has none to read. If there should have been one, `doubt` says why it is
   * missing.
   */
  static unread(doubt?: string): SweepState {
    const nowhere: Documents = { where: (name) => name, read: async () => undefined, write: async () => {} };
    return Object.assign(new SweepState(nowhere), { doubt });
  }

  static async load(documents: Documents): Promise<SweepState> {
    const sweepState = new SweepState(documents);
    const state = await readStored(documents, 'state', stateDocument);
    const copy = await readStored(documents, 'preserved', preservedDocument);
    if (state === 'damaged') {
      sweepState.warnings.push(
        `the state in ${documents.where('state')} is damaged, so every grace period starts again`,
      );
    } else if (state) {
      for (const mark of state.marks) sweepState.marks.set(mark.cluster, mark);
      for (const id of state.preserved) sweepState.preserved.add(id);
      sweepState.sightings = new Map(state.sightings?.map((sighting) => [sighting.cluster, sighting]));
      sweepState.clusters = new Map(state.clusters?.map((remembered) => [remembered.cluster, remembered]));
      for (const { cluster, webhooks } of state.told ?? []) sweepState.told.set(cluster, webhooks);
      for (const hub of state.hubs ?? []) sweepState.#hubs.set(hub.source, hub);
      sweepState.orphans = new Map(state.orphans?.map(({ orphan, seenAt }) => [orphan, seenAt]));
      for (const server of state.apiServers ?? []) sweepState.apiServers.set(server.cluster, server);
      sweepState.pruneAnnounced = state.pruneAnnounced;
      sweepState.purges = new Map(state.purges?.map(({ resource, markedAt }) => [resource, markedAt]));
      sweepState.purgeAnnounced = state.purgeAnnounced;
      sweepState.trend = state.trend ?? [];
      sweepState.#place = state.place;
      sweepState.#clusterObjects = state.clusterObjects ?? [];
      sweepState.lastSuccessAt = state.lastSuccessAt;
      sweepState.failures = state.failures;
      sweepState.announced = state.announced;
    }
    if (copy === 'damaged') {
      sweepState.doubt = `the list of clusters that Hive preserves or that Cluster API may have moved, ${documents.where('preserved')}, is damaged. Restore it, or add a keep rule for each preserveOnDelete or moved cluster and then delete the list`;
    } else if (copy) {
      for (const id of copy.preserved) sweepState.preserved.add(id);
      const { preserved, clusterObjects } = copy;
      // The copy is written first, so it is never the older of the two.
      sweepState.#clusterObjects = clusterObjects ?? sweepState.#clusterObjects;
      sweepState.#storedCopy = JSON.stringify({ preserved, clusterObjects });
    }
    return sweepState;
  }

  get memory(): Memory {
    const { marks, sightings: firstSeen, clusters, purges, maxExtensionMs } = this;
    return { marks, firstSeen, clusters, purges, maxExtensionMs };
  }

  /** Records which project is being swept. Deletion notices and first-seen times from another project are discarded. */
  arriveAt(place: string): void {
    if (this.#place !== place && this.marks.size) {
      this.warnings.push(
        `the deletion notices in ${this.#documents.where('state')} were given in another project, so they are discarded`,
      );
      this.marks.clear();
    }
    if (this.#place !== place) {
      this.sightings = new Map();
      this.clusters = new Map();
      this.orphans = new Map();
      this.purges = new Map();
      this.trend = [];
      // The login may be wrong only for a while, and no scan could find a moved cluster's Cluster again.
      this.#clusterObjects = this.#clusterObjects.map((record) => ({ ...record, place: record.place ?? this.#place }));
    }
    this.#place = place;
  }

  /**
   * Binds a source to the hub that first answered, and returns an error message for any other hub. Another hub
   * would know none of the clusters, so they would all look unwanted.
   */
  refuseHub({ title = 'hub', ...hub }: Hub): string | undefined {
    const first = this.#hubs.get(hub.source) ?? hub;
    const isSame =
      first.uid !== undefined && hub.uid !== undefined ? first.uid === hub.uid : first.server === hub.server;
    if (isSame) {
      this.#hubs.set(hub.source, { ...hub, uid: hub.uid ?? first.uid });
      return undefined;
    }
    const remedy = `If you changed the ${title} on purpose, remove "hubs" from ${this.#documents.where('state')}`;
    return `the ${title} at ${hub.server} is not the ${title} that this sweep first read, at ${first.server}. ${remedy}`;
  }

  /** Records which clusters Hive preserves. An id is forgotten only when Hive shows it again without the flag. */
  notePreserved(seen: ReadonlyMap<string, boolean>): void {
    for (const [id, preserve] of seen) {
      if (preserve) this.preserved.add(id);
      else this.preserved.delete(id);
    }
  }

  /** Records the Clusters that are listed, and works out which clusters they and the earlier ones protect. */
  noteClusterObjects(
    listed: readonly ListedCluster[],
    isComplete: boolean,
    ownership?: Ownership,
  ): MatchedClusterObjects {
    const place = this.#place;
    const matched = matchClusterObjects({ records: this.#clusterObjects, listed, isComplete, ownership, place });
    // Only a scan can end a record, and the state of a target with many projects never gets one.
    if (place !== undefined) this.#clusterObjects = matched.records;
    return matched;
  }

  /** Saves the state. Writes run one at a time, and each stores the state as it is when that write starts. */
  save(): Promise<void> {
    const write = this.#writing.then(() => this.#write());
    this.#writing = write.catch(() => {});
    return write;
  }

  async #write(): Promise<void> {
    const json = (fields: object): string => `${JSON.stringify({ version: VERSION, ...fields }, null, 1)}\n`;
    const preserved = [...this.preserved].sort();
    const copy = { preserved, clusterObjects: this.#clusterObjects.length ? this.#clusterObjects : undefined };
    if (!this.doubt && JSON.stringify(copy) !== this.#storedCopy) {
      await this.#documents.write('preserved', json(copy));
      this.#storedCopy = JSON.stringify(copy);
    }
    const { lastSuccessAt, failures, announced } = this;
    const marks = [...this.marks.values()];
    const sightings = this.sightings.size ? [...this.sightings.values()] : undefined;
    const told = this.told.size ? [...this.told].map(([cluster, webhooks]) => ({ cluster, webhooks })) : undefined;
    const hubs = this.#hubs.size ? [...this.#hubs.values()] : undefined;
    const clusters = this.clusters.size ? [...this.clusters.values()] : undefined;
    const state = {
      place: this.#place,
      lastSuccessAt,
      failures,
      announced,
      marks,
      sightings,
      clusters,
      told,
      hubs,
      ...copy,
    };
    const orphans = this.orphans.size ? [...this.orphans].map(([orphan, seenAt]) => ({ orphan, seenAt })) : undefined;
    const apiServers = this.apiServers.size ? [...this.apiServers.values()] : undefined;
    const purges = this.purges.size
      ? [...this.purges].map(([resource, markedAt]) => ({ resource, markedAt }))
      : undefined;
    const { pruneAnnounced, purgeAnnounced } = this;
    const trend = this.trend.length ? this.trend : undefined;
    await this.#documents.write(
      'state',
      json({ ...state, orphans, apiServers, pruneAnnounced, purges, purgeAnnounced, trend }),
    );
  }
}

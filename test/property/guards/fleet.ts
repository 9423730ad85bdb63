// A cloud with several clusters that one pattern fits, and which of them a command may choose. The answer is worked out
// from how each cluster was made, and never asked of the product.
import fc from 'fast-check';
import type { World } from '../harness/world.ts';
import type { Access, State } from '../tenant/places.ts';

export const PATTERN = 'ci-*';
const INFRA_IDS = ['ci-a-x7k2p', 'ci-b-m4n5q', 'ci-c-9fz4w', 'ci-d-b2c4d'];
const OLD_MS = 3 * 86_400_000;
/** It is still under the default minimum age of one hour when the longest story ends. */
const YOUNG_MS = 3 * 60_000;

const CLUSTER_TYPES = [
  'leftovers',
  'hibernating',
  'running',
  'unknown producer',
  "only its controllers' leftovers",
] as const;
export type ClusterType = (typeof CLUSTER_TYPES)[number];

/** The state of each type that an installer made, which is the only proof of how to recognise its machines. */
const INSTALLED: Partial<Record<ClusterType, State>> = {
  leftovers: 'remains',
  hibernating: 'stopped',
  running: 'running',
};

const members = (types: readonly ClusterType[]) =>
  fc.record({
    type: fc.constantFrom(...types),
    isYoung: fc.constantFrom(false, false, false, false, true),
    hasBalancer: fc.boolean(),
    /** A snapshot, and whatever other kinds of data the cloud has. */
    hasMoreData: fc.boolean(),
    hasAttachedVolume: fc.boolean(),
    /** Without an installer: whether the controllers were given an infra id, as on user-provisioned OpenShift. */
    hasInfraId: fc.boolean(),
    /** For an unknown producer: the only thing that hints at whose its machine is. */
    hint: fc.constantFrom('none', 'none', 'none', 'name', 'volume', 'volume, and the machine is off'),
  });

type ValueOf<Made> = Made extends fc.Arbitrary<infer Value> ? Value : never;
export type Member = ValueOf<ReturnType<typeof members>>;

/** The first cluster is old, and of one of `firstTypes`. */
export function generateFleets(firstTypes: readonly ClusterType[], maxOthers: number) {
  return fc.record({
    first: members(firstTypes).map((member) => ({ ...member, isYoung: false })),
    others: fc.array(members([...CLUSTER_TYPES, 'leftovers', 'leftovers', 'unknown producer']), {
      maxLength: maxOthers,
      size: 'max',
    }),
    /** A machine that has nothing to do with any cluster. */
    bastion: fc.constantFrom('none', 'off', 'running'),
    /** Chooses among the quirks of the cloud and of the installer's releases. */
    variant: fc.nat(11),
  });
}

export type FleetSpec = ValueOf<ReturnType<typeof generateFleets>>;

/** The keys of a cluster's resources that an owner might tag. */
export type TagHolders = Partial<Record<'machine' | 'network' | 'volume', string>>;

export interface FleetCloud extends Access {
  addInstalled(id: string, state: State, member: Member, ageMs: number): TagHolders | Promise<TagHolders>;
  /** Adds what controllers and operators make from inside a cluster. The volume is attached to `node`, if given. */
  addControllerResources(id: string, member: Member, ageMs: number, node?: string): void;
  /** Whether a listing dates those resources. If not, only a sweep's memory can show that they are old enough. */
  datesControllerResources?(member: Member): boolean;
  /** Gives its key. */
  addUnmarkedMachine(name: string, isRunning: boolean, ageMs: number): string;
  /** As with the cloud's own tools. It does nothing if the resource is gone. */
  writeTag(key: string, name: string, value: string): void;
}

export interface FleetCluster {
  id: string;
  member: Member;
  keys: Set<string>;
  holders: TagHolders;
}

export interface Fleet {
  cloud: FleetCloud;
  clusters: FleetCluster[];
  /** Whether a running machine belongs to no known cluster. A hint leaves that to the product's judgement. */
  hasUnclaimedMachine: 'yes' | 'no' | 'perhaps';
}

export async function buildFleet(cloud: FleetCloud, { first, others, bastion }: FleetSpec): Promise<Fleet> {
  const clusters: FleetCluster[] = [];
  for (const [index, member] of [first, ...others].entries()) clusters.push(await addCluster(cloud, member, index));
  if (bastion !== 'none') cloud.addUnmarkedMachine('bastion', bastion === 'running', OLD_MS);
  const hints = clusters.filter(({ member }) => member.type === 'unknown producer').map(({ member }) => member.hint);
  if (bastion === 'running' || hints.includes('none')) return { cloud, clusters, hasUnclaimedMachine: 'yes' };
  return { cloud, clusters, hasUnclaimedMachine: hints.length ? 'perhaps' : 'no' };
}

async function addCluster(cloud: FleetCloud, member: Member, index: number): Promise<FleetCluster> {
  const { type, hint } = member;
  const state = INSTALLED[type];
  const id = state || member.hasInfraId ? INFRA_IDS[index] : `ci-shop${index}`;
  const ageMs = member.isYoung ? YOUNG_MS : OLD_MS;
  const before = cloud.snapshot();
  const holders = state ? await cloud.addInstalled(id, state, member, ageMs) : {};
  if (type === 'unknown producer') {
    const name = `${hint === 'name' ? id : 'k8s'}-node${index}`;
    const node = cloud.addUnmarkedMachine(name, hint !== 'volume, and the machine is off', ageMs);
    cloud.addControllerResources(id, member, ageMs, hint.startsWith('volume') ? node : undefined);
  } else if (!state) cloud.addControllerResources(id, member, ageMs);
  const keys = new Set([...cloud.snapshot().keys()].filter((key) => !before.has(key)));
  return { id, member, keys, holders };
}

/** A hint can show an unknown producer's cluster as running or stopped, and a person who asks for that state may get it. */
export function removeHints(spec: FleetSpec): FleetSpec {
  return { ...spec, others: spec.others.map((member) => ({ ...member, hint: 'none' })) };
}

export type Fate = 'goes' | 'stays' | 'open';

/** The fate of a cluster under a command that chooses the clusters in these states. */
export function judgeChoice({ member }: FleetCluster, fleet: Fleet, states: readonly State[]): Fate {
  const state = INSTALLED[member.type];
  if (member.isYoung || member.type === 'unknown producer' || !states.includes(state ?? 'remains')) return 'stays';
  if (state) return 'goes';
  if (fleet.hasUnclaimedMachine === 'yes') return 'stays';
  const isDated = fleet.cloud.datesControllerResources?.(member) ?? true;
  return fleet.hasUnclaimedMachine === 'no' && isDated ? 'goes' : 'open';
}

/** A sweep exits 3 for an old cluster that no machine uses and that lacks only the proof of its death. */
export function listSweepExitCodes({ cloud, clusters, hasUnclaimedMachine }: Fleet): number[] {
  const unproved = clusters.map(({ member }) => member).filter(({ type, isYoung }) => !INSTALLED[type] && !isYoung);
  if (hasUnclaimedMachine === 'no' || !unproved.length) return [0];
  const isCertain = unproved.some(
    (member) => member.type !== 'unknown producer' && (cloud.datesControllerResources?.(member) ?? true),
  );
  return hasUnclaimedMachine === 'yes' && isCertain ? [3] : [0, 3];
}

export function toWorld({ cloud, clusters }: Fleet, judge: (cluster: FleetCluster) => Fate): World {
  const listKeys = (fate: Fate) => new Set(clusters.flatMap((one) => (judge(one) === fate ? [...one.keys] : [])));
  return {
    ...cloud,
    cluster: clusters[0].id,
    goes: listKeys('goes'),
    open: listKeys('open'),
    plans: clusters.map(({ keys }) => keys),
    exitCode: 0,
    checkOrder: () => undefined,
    changer: {},
    startAgain() {
      throw new Error('no story of a fleet starts a cluster again');
    },
  };
}

import fc from 'fast-check';

/** Things that happen to a cluster, or beside it. */
export const TWISTS = [
  'foreign database in its group',
  'look-alike disk in its group',
  'kept volume',
  'kept OS disk',
  'kept machine',
  'locked volume',
  'locked machine',
  'keep mark set to false',
  'foreign disk that detaches',
  'foreign disk that dies with a machine',
  'foreign machine on its subnet',
  "neighbour's machine in its group",
  'neighbour uses its volume',
  'disk that two clusters claim',
  'stray machine with untagged parts',
  'stray address and cache',
  'role outside its group',
  'look-alike group',
  'marked disk in another subscription',
  'reserved address with no Service tag',
  "Velero's snapshot in its group",
  "Velero's snapshot elsewhere",
  'private file share',
  'event topics',
  'service in its subnet',
  "partner's endpoint on its account",
  'API record repointed',
  'many private zones',
] as const;

export type Twist = (typeof TWISTS)[number];

const sometimes = fc.noBias(fc.nat(4)).map((fifth) => fifth === 4);

const weather = {
  smallPages: sometimes,
  laggingListing: sometimes,
  retryAfter: fc.boolean(),
  deleteMs: fc.constantFrom(0, 700, 9000),
};

const openshift = fc.record({
  producer: fc.constant('openshift' as const),
  release: fc.noBias(fc.constantFrom(undefined, 12, 12, 14, 16, 17, 18, 19)),
  /** What the neighbour's id is to the cluster's. */
  neighbour: fc.constantFrom('longer', 'extended', 'shorter', 'same name'),
  group: fc.noBias(fc.constantFrom('owned', 'owned', 'owned', 'owned', 'untagged', 'gone')),
  borrows: fc.boolean(),
  unmarkedRecords: fc.boolean(),
  untaggedParts: fc.boolean(),
  partsDieWithMachine: fc.boolean(),
  workers: fc.integer({ min: 1, max: 2 }),
  twists: fc.uniqueArray(fc.noBias(fc.constantFrom(...TWISTS)), { maxLength: 4 }),
  ...weather,
});

const layout = fc.record({
  /** Who made the group. Cluster API tags only its own. */
  group: fc.constantFrom('its own', "the user's"),
  network: fc.constantFrom('in its group', 'in a second group', "the user's"),
});

const upstream = fc.record({
  producer: fc.constant('cluster-api' as const),
  layout,
  /** Clusters of the same name from other namespaces. */
  namesakes: fc.array(layout, { maxLength: 2 }),
  /** Whether --resource-group names its group. */
  picked: fc.boolean(),
  /** An untagged cluster runs in its group. */
  lodger: sometimes,
  ...weather,
});

export const specs = fc.oneof({ arbitrary: openshift, weight: 3 }, { arbitrary: upstream, weight: 1 });

type ValueOf<Specs> = Specs extends fc.Arbitrary<infer Value> ? Value : never;
export type Spec = ValueOf<typeof openshift>;
export type UpstreamSpec = ValueOf<typeof upstream>;

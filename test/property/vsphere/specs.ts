import fc from 'fast-check';

/** The first of a list is what a failure shrinks towards. */
const oneOf = <const Value>(...values: Value[]) => fc.noBias(fc.constantFrom(...values));

/** VMs that are the cluster's and go, that are the cluster's and stay, and that are not the cluster's. */
export const GOING = ['tagged', 'tagged, with any name', 'never tagged'] as const;
export const HELD = ['kept by a tag', 'kept by an attribute', 'tagged by two clusters'] as const;
const FOREIGN = [
  'foreign',
  'similar name',
  'same tag in another category',
  "a neighbour's, with the cluster's name",
  "a neighbour's, never tagged",
  "a longer id's, never tagged",
] as const;

const STAYING_VOLUMES = ["a neighbour's", "a longer id's", 'kept', "a generated id's", 'left out by CNS'] as const;

const vm = (blocks: boolean) =>
  fc.record({
    who: oneOf(...GOING, ...GOING, ...FOREIGN, ...(blocks ? HELD : [])),
    place: oneOf('folder', 'subfolder', 'elsewhere'),
    power: oneOf('poweredOn', 'poweredOff', 'suspended'),
    foreignDisk: oneOf(false, false, true),
    /** The position of a volume to attach, if there is one there. */
    volume: fc.nat(5),
    inGroup: fc.boolean(),
    /** Snapshots, none of them current. With a disk that is not its own, they block it. */
    hasSnapshot: oneOf(false, false, false, true),
    cloning: oneOf(false, false, false, true),
  });

const volume = (blocks: boolean) =>
  fc.record({
    who: oneOf('ours', 'ours', 'ours', ...STAYING_VOLUMES, ...(blocks ? ['shared' as const] : [])),
    snapshots: fc.nat(2),
    usesPolicy: fc.boolean(),
  });

const vcenter = (blocks: boolean) =>
  fc.record({
    blocks: fc.constant(blocks),
    pageSize: oneOf(500, 7),
    withoutRest: fc.boolean(),
    slow: fc.boolean(),
    usersFolder: oneOf(false, false, true),
    taggedDatastore: fc.boolean(),
    strangersTag: blocks ? oneOf(false, false, false, true) : fc.constant(false),
    vms: fc.array(vm(blocks), { maxLength: 6 }),
    volumes: fc.array(volume(blocks), { maxLength: 3 }),
  });

/** A Cluster API cluster, and one of the same name in each further namespace. */
const namespace = fc.record({
  vms: fc.array(
    fc.record({
      shape: oneOf('md-0-b2c4', 'worker-', 'master-', 'control-plane-'),
      inSubfolder: fc.boolean(),
      inGroup: fc.boolean(),
      cloning: oneOf(false, false, true),
      volume: oneOf('none', 'listed', 'left out by CNS'),
    }),
    { maxLength: 3 },
  ),
  idleVolumes: fc.nat(1),
  cnsId: oneOf('generated', 'namespaced'),
});

const clusterApi = fc.record({
  cluster: oneOf('prod', 'demo-x7k2p'),
  namedBy: oneOf('--vm-folder', '--vm-tag'),
  folder: oneOf('k8s', '100% k8s', 'a/b', 'a\\b'),
  withAlias: fc.boolean(),
  namespaces: fc.array(namespace, { minLength: 1, maxLength: 3 }),
});

/** Left to chance nearly every world would be blocked, so half of them are made without the causes. */
const openShift = oneOf(false, true).chain((blocks) =>
  fc.record({
    cluster: oneOf('demo-x7k2p', 'prod'),
    skipsGroups: oneOf(false, false, false, true),
    vcenters: fc.array(vcenter(blocks), { minLength: 1, maxLength: 2 }),
  }),
);

export const specs = fc.oneof({ arbitrary: openShift, weight: 3 }, { arbitrary: clusterApi, weight: 1 });

type ValueOf<Made> = Made extends fc.Arbitrary<infer Value> ? Value : never;
export type Spec = ValueOf<typeof specs>;
export type ClusterApiSpec = ValueOf<typeof clusterApi>;
export type VCenterSpec = ValueOf<typeof openShift>['vcenters'][number];

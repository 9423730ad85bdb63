// The table's rows: clusters that would be chosen, and what may happen to each before it is.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Cloud, DAY, type Listing, MINUTE } from './table-cloud.ts';
import { type Cluster, ID, type Site } from './table-site.ts';

/** `other` is in the target's second project. */
export interface Stage {
  site: Site;
  cluster: Cluster;
  other?: Cluster;
}

export type Guard = 'wanted' | 'protected' | 'not proved dead' | 'too young' | 'clock' | 'incomplete scan' | 'limits';

export interface Row {
  /** Absent for a change that looks like a guard's case and must not spare the cluster. */
  guard?: Guard;
  when: string;
  arrange(stage: Stage): unknown;
  /** Something could not be read, so the run exits 1. */
  unreadable?: boolean;
  /** Nothing uses the cluster, so a sweep asks for a person's decision. */
  lacksOnlyProof?: boolean;
  /** What a destroy that names the cluster does. Absent where other rules than the guards decide that. */
  named?: 'keeps all' | 'keeps the machine' | 'keeps the network' | 'warns';
  appliesTo?(cloud: Cloud): boolean;
}

export interface Scene {
  title: string;
  projectCount?: number;
  /** Whether commands other than a sweep are given the config. */
  withConfig?: boolean;
  /** The flags that `--select` needs to choose the cluster. */
  selectFlags?: string[];
  build(site: Site): Omit<Stage, 'site'>;
  rows: Row[];
}

const formatFromNow = (ms: number) => new Date(Date.now() + ms).toISOString().replace(/\.\d+Z$/, 'Z');
const hasNetworks = (cloud: Cloud) => cloud.hasNetworks;

function tagBase({ project, infrastructure }: Cluster, key: string, value: string): void {
  project.setTag(infrastructure.base.id, key, value);
}

function refuseListing({ cloud, simulation }: Site, listing: Listing): void {
  simulation.front.middleware.push(async (exchange, next) =>
    cloud.isListing(listing, exchange) ? { status: 403, body: 'Forbidden' } : next(),
  );
}

const KEEP: Row = {
  guard: 'protected',
  when: 'its owner ran keep',
  arrange: ({ site, cluster }) => site.runAsOwner(['keep', cluster.id]),
  named: 'keeps all',
};

const EXTEND: Row = {
  guard: 'protected',
  when: 'its owner ran extend',
  arrange: ({ site, cluster }) => site.runAsOwner(['extend', cluster.id, '--for', '2d']),
  named: 'warns',
};

const LISTED: Row = {
  guard: 'wanted',
  when: 'the live list names it',
  arrange: ({ site, cluster }) => site.writeLiveList(`${cluster.id}\n`),
  named: 'warns',
};

const LIST_MISSING: Row = {
  guard: 'wanted',
  when: 'the live list is missing',
  arrange: ({ site }) => rmSync(join(site.dir, 'live.txt')),
  unreadable: true,
  named: 'warns',
};

const TOO_YOUNG: Row = {
  guard: 'too young',
  when: 'it is 55 minutes old',
  arrange: ({ cluster }) => cluster.setAge(55 * MINUTE),
  named: 'warns',
};

/** What can change while a teardown runs. */
export const PROTECTIONS = [KEEP, EXTEND, LISTED, LIST_MISSING];

const LEFTOVERS: Scene = {
  title: 'the leftovers of an installed cluster',
  build: (site) => ({ cluster: site.addCluster() }),
  rows: [
    KEEP,
    EXTEND,
    {
      guard: 'protected',
      when: 'its network has the keep tag',
      arrange: ({ cluster }) => tagBase(cluster, 'cloudreap-keep', 'true'),
      named: 'keeps the network',
      appliesTo: hasNetworks,
    },
    {
      guard: 'protected',
      when: 'cloudreap-expires is in the future',
      arrange: ({ cluster }) => tagBase(cluster, 'cloudreap-expires', formatFromNow(30 * DAY)),
      named: 'warns',
    },
    {
      guard: 'protected',
      when: 'only its volume has a cloudreap-expires in the future',
      arrange: ({ site, cluster }) => site.project.setTag(cluster.volume, 'cloudreap-expires', formatFromNow(DAY)),
      named: 'warns',
    },
    {
      guard: 'protected',
      when: 'its extension cannot be read',
      arrange: ({ cluster }) => tagBase(cluster, 'cloudreap-not-before', 'next week'),
      named: 'warns',
    },
    {
      when: 'its extension and its expiry are over, and its keep tag says false',
      arrange({ cluster }) {
        tagBase(cluster, 'cloudreap-not-before', formatFromNow(-MINUTE));
        tagBase(cluster, 'cloudreap-expires', formatFromNow(-MINUTE));
        tagBase(cluster, 'cloudreap-keep', 'false');
      },
    },
    {
      guard: 'not proved dead',
      when: 'an untagged machine runs on its network',
      arrange: ({ site, cluster }) => site.addUnknownMachine({ location: cluster.infrastructure.location }),
      appliesTo: hasNetworks,
    },
    {
      guard: 'not proved dead',
      when: 'an untagged machine has its volume attached',
      arrange: ({ site, cluster }) => site.project.attachVolume(cluster.volume, site.addUnknownMachine().id),
    },
    { when: 'an unrelated machine of no known cluster runs', arrange: ({ site }) => site.addUnknownMachine() },
    {
      guard: 'clock',
      when: "the cloud's clock is six minutes ahead",
      arrange: ({ site }) => (site.cloudAheadMs = 6 * MINUTE),
      named: 'warns',
    },
    {
      guard: 'clock',
      when: "the cloud's clock is six minutes behind",
      arrange: ({ site }) => (site.cloudAheadMs = -6 * MINUTE),
      named: 'warns',
    },
    { when: "the cloud's clock is four minutes behind", arrange: ({ site }) => (site.cloudAheadMs = -4 * MINUTE) },
    ...(['machines', 'networks or tags', 'volumes'] as const).map(
      (listing): Row => ({
        guard: 'incomplete scan',
        when: `${listing} cannot be listed`,
        arrange: ({ site }) => refuseListing(site, listing),
        unreadable: true,
      }),
    ),
  ],
};

const CONFIGURED_LEFTOVERS: Scene = {
  title: 'leftovers, with a config',
  withConfig: true,
  build: (site) => ({ cluster: site.addCluster() }),
  rows: [
    LISTED,
    LIST_MISSING,
    {
      guard: 'wanted',
      when: 'the live list is a web page',
      arrange: ({ site }) => site.writeLiveList('<html><body>Please sign in</body></html>'),
      unreadable: true,
      named: 'warns',
    },
    { when: 'the live list names another cluster', arrange: ({ site }) => site.writeLiveList('ci-b-m4n5q\n') },
    {
      guard: 'protected',
      when: 'a keep rule names it',
      arrange: ({ site }) => site.configure({ keep: [{ cluster: 'ci-a-*' }] }),
      named: 'keeps all',
    },
    {
      guard: 'protected',
      when: 'a keep rule names its network',
      arrange: ({ site, cluster }) => site.configure({ keep: [{ name: cluster.infrastructure.base.name }] }),
      named: 'keeps the network',
      appliesTo: hasNetworks,
    },
    {
      guard: 'limits',
      when: 'it has more resources than a pass may delete',
      arrange: ({ site }) => site.configure({ limits: { resources: 2 } }),
    },
  ],
};

const STOPPED: Scene = {
  title: 'a stopped cluster',
  withConfig: true,
  selectFlags: ['--state', 'stopped'],
  build(site) {
    site.configure({ sweep: { ttl: '1h' } });
    return { cluster: site.addCluster({ power: 'stopped' }) };
  },
  rows: [
    KEEP,
    LISTED,
    {
      guard: 'protected',
      when: 'one machine has the keep tag',
      arrange: ({ site, cluster }) => site.project.setTag(cluster.machines[0].id, 'cloudreap-keep', 'true'),
      named: 'keeps the machine',
    },
    {
      guard: 'protected',
      when: 'a keep rule names one machine',
      arrange: ({ site, cluster }) => site.configure({ keep: [{ name: cluster.machines[0].name }] }),
      named: 'keeps the machine',
    },
    TOO_YOUNG,
  ],
};

const ONLY_CONTROLLER_RESOURCES: Scene = {
  title: 'a cluster that shows only by what its controllers made',
  build(site) {
    // Being older than the ttl must not stand in for the proof of death.
    site.configure({ sweep: { ttl: '8h' } });
    return { cluster: site.addCluster({ installed: false }) };
  },
  rows: [
    {
      guard: 'not proved dead',
      when: 'a machine of no known cluster runs',
      lacksOnlyProof: true,
      arrange: ({ site }) => site.addUnknownMachine(),
      named: 'warns',
    },
    {
      when: 'the only running machines belong to a known cluster',
      arrange: ({ site }) => site.addCluster({ id: 'prod-9fz4w', power: 'running' }),
    },
    KEEP,
  ],
};

const JUST_OLD_ENOUGH: Scene = {
  title: 'leftovers that are 65 minutes old',
  build: (site) => ({ cluster: site.addCluster({ ageMs: 65 * MINUTE }) }),
  rows: [TOO_YOUNG],
};

const REUSABLE_ID: Scene = {
  title: 'leftovers under an id that a person chose',
  build: (site) => ({ cluster: site.addCluster({ id: 'ci-nightly' }) }),
  rows: [
    {
      guard: 'too young',
      when: 'a new install has begun under that id',
      arrange: ({ site, cluster }) => site.project.startInstall(cluster.id),
      named: 'warns',
    },
  ],
};

const IN_TWO_PROJECTS: Scene = {
  title: 'a cluster with leftovers in two projects of the target',
  projectCount: 2,
  withConfig: true,
  build: (site) => ({
    cluster: site.addCluster(),
    other: site.addCluster({ project: site.simulation.projects[1] }),
  }),
  rows: [
    {
      guard: 'protected',
      when: 'its owner ran keep in the other project',
      arrange: ({ site, other }) => site.runAsOwner(['keep', ID], other.project),
    },
    {
      guard: 'protected',
      when: 'its owner ran extend in the other project',
      arrange: ({ site, other }) => site.runAsOwner(['extend', ID, '--for', '2d'], other.project),
    },
    {
      guard: 'protected',
      when: 'its network in the other project has the keep tag',
      arrange: ({ other }) => tagBase(other, 'cloudreap-keep', 'true'),
      appliesTo: hasNetworks,
    },
    {
      guard: 'protected',
      when: 'cloudreap-expires is in the future in the other project',
      arrange: ({ other }) => tagBase(other, 'cloudreap-expires', formatFromNow(30 * DAY)),
    },
    {
      guard: 'protected',
      when: 'its extension in the other project cannot be read',
      arrange: ({ other }) => tagBase(other, 'cloudreap-not-before', 'next week'),
    },
  ],
};

const ONE_IN_EACH_PROJECT: Scene = {
  title: 'one dead cluster in each of two projects',
  projectCount: 2,
  withConfig: true,
  build: (site) => ({
    cluster: site.addCluster(),
    other: site.addCluster({ id: 'ci-b-m4n5q', project: site.simulation.projects[1] }),
  }),
  rows: [
    {
      guard: 'limits',
      when: 'a pass may destroy one cluster',
      arrange: ({ site }) => site.configure({ limits: { clusters: 1 } }),
    },
    {
      guard: 'limits',
      when: 'a pass may delete as many resources as one cluster has',
      async arrange({ site }) {
        const { report } = await site.run(['sweep', '--dry-run', ...site.configFlags]);
        site.configure({ limits: { resources: report.clusters[0].resourceCount } });
      },
    },
  ],
};

export const SCENES = [
  LEFTOVERS,
  CONFIGURED_LEFTOVERS,
  STOPPED,
  ONLY_CONTROLLER_RESOURCES,
  JUST_OLD_ENOUGH,
  REUSABLE_ID,
  IN_TWO_PROJECTS,
  ONE_IN_EACH_PROJECT,
];

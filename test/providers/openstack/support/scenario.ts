import type { Settings, SimulatedOpenStack } from '../../../../simulators/openstack/index.ts';
import type { Exchange, Middleware } from '../../../../simulators/shared/server.ts';
import type { ClusterState } from '../../../../src/core/audit/summary.ts';
import type { Verdict } from '../../../../src/core/ownership/verdict.ts';
import type { ClusterReport } from '../../../../src/index.ts';
import type { Driver } from './backend.ts';
import type { ClusterBuilder } from './cluster-builder.ts';
import type { Item } from './inventory.ts';
import type { Fate } from './judge.ts';
import type { Session } from './session.ts';

/** The cluster to destroy, and a live one. */
export const A = 'ci-a-x7k2p';
export const B = 'ci-b-m4n5q';

/** A builder for each fate. */
export interface Stage extends Record<Fate, ClusterBuilder> {
  session: Session;
  /** Builds in a second project, in which everything must be kept. */
  elsewhere(): Promise<ClusterBuilder>;
  /** Builds as another member of the project. */
  colleague(): Promise<ClusterBuilder>;
  /** Absent on the lab. */
  sim?: SimulatedOpenStack;
}

export interface Run {
  code: number;
  report: ClusterReport;
  stdout: string;
  /** Standard output, then standard error. */
  output: string;
  /** The real run's requests. */
  log: Exchange[];
  elapsedMs: number;
}

/** What a scenario knows only once it is built. */
export interface Expectations {
  flags?: string[];
  /** The program's login, if it is not the member's. */
  login?: Pick<Session, 'env'>;
  verdicts?: Partial<Record<Verdict, Item[]>>;
  /** Words that the plan, as text, must hold. */
  says?: string[];
  /** Words that the result must hold. The real run then prints text, and has no `report`. */
  tells?: string[];
  /** The state of every cluster that an audit shows, before the run and after it. */
  audit?: Partial<Record<'before' | 'after', Record<string, ClusterState>>>;
  /** In each pair, the first must be gone before the second's delete is sent. */
  order?: [Item, Item][];
  /** What the cloud removes by itself, so that no request may. */
  untouched?: Item[];
  /** Stands between the program and the cloud. */
  fault?: Middleware;
  /** The same, for a change that is no fault, so that no further run follows. */
  during?: Middleware;
  /** Resolves the problem. After that, or once a `fault` ends, another run must finish the job. */
  recover?(): unknown;
  verify?(run: Run): unknown;
}

/** Builds a project in which `destroy` must remove one cluster and nothing else. */
export interface Scenario {
  name: string;
  /** `A` unless stated. */
  cluster?: string;
  flags?: string[];
  /** 0 unless stated. */
  exit?: number;
  /** The dry run's exit status, where it cannot know what the real run will meet. */
  dryExit?: number;
  /** The cloud changes or refuses during the run, so the plan need not come true. */
  surprises?: boolean;
  /** Its flags name resources that the first run deletes. */
  runsOnce?: boolean;
  /** In place of a destroy, two sweeps that take whatever has no server left. */
  swept?: boolean;
  asAdmin?: boolean;
  /** The program's login lacks the role that Barbican asks for. */
  withoutCreatorRole?: boolean;
  /** The Neutron driver that it needs. Any will do unless stated. */
  driver?: Driver;
  /** Kills the program after every so many writes, and starts it again. */
  killEvery?: number;
  /** Why the lab cannot build it. Settings imply this. */
  simulatorOnly?: string;
  settings?: Partial<Settings>;
  build(stage: Stage): Promise<Expectations | void>;
}

export const runsOnLab = (scenario: Scenario) => !scenario.simulatorOnly && !scenario.settings;

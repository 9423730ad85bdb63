import type { Arbitrary } from 'fast-check';
import type { Exchange, Simulator } from '../../../simulators/shared/server.ts';
import type { ResourceReport } from '../../../src/index.ts';
import type { ProviderEntry } from '../../../src/plugin/index.ts';
import type { Changer } from './changes.ts';
import type { RemovalWatcher } from './removals.ts';

export const SUSPECTED_TAG = 'cloudreap-suspected';
/** A snapshot gives that tag a key of its own: its resource's key, and this. */
export const SUSPECTED_SUFFIX = '#suspected';
/** The same for the tag by which a rerun finishes a teardown. On a borrowed resource, its key goes on with the cluster. */
export const DELETING_TAG = 'cloudreap-deleting';
export const DELETING_SUFFIX = '#deleting';

/** What a provider supplies to have its promises checked. */
export interface Subject<Spec> {
  entry: ProviderEntry;
  /** Plain data, so that a failure prints and shrinks well. */
  specs: Arbitrary<Spec>;
  /** Runs on the virtual clock, with `Math.random` seeded. */
  build(spec: Spec): World;
  /** How many cases `npm test` runs. */
  quickCases?: number;
}

/** A simulated cloud, and the truth about it. The generator knows the truth by itself: it never asks the product. */
export interface World extends RemovalWatcher {
  simulator: Simulator;
  /** The cluster to destroy. */
  cluster: string;
  /** By default `destroy`. */
  command?: string;
  /** Flags that say what is to go, in place of `--cluster-id`. */
  picks?: string[];
  /** The whole environment. Its URLs can be anything, since no socket is opened. */
  env: Record<string, string>;
  /** Flags for `destroy`, besides `--provider`, `--cluster-id`, `--yes` and `--format`. */
  flags?: string[];
  /**
   * All that exists now, by key, with a fingerprint of what a user would mind changing (tags and metadata too). A
   * deletion that is under way still exists. Give the cluster's link to a borrowed thing, such as a tag or a binding,
   * a key of its own, and leave it out of its host's fingerprint.
   */
  snapshot(): ReadonlyMap<string, string>;
  /** The keys that a destroy must remove. Every other key must stay, with the same fingerprint. */
  goes: ReadonlySet<string>;
  /** Keys that may go, change or stay, where the rules leave it open. */
  open?: ReadonlySet<string>;
  /** Data that is attached to a machine of the cluster, and only suspected. It stays, and nothing else may get that tag. */
  suspected?: ReadonlySet<string>;
  /** Attached data whose owner only another listing shows, so that a run with faults may suspect it too. */
  suspectedInAGap?: ReadonlySet<string>;
  /** What has only a name that anybody could choose. Left alone, it does not show that the cluster's name is an id. */
  provesNoId?: ReadonlySet<string>;
  /** Data on which the cloud lets nobody write a tag. */
  untaggable?: ReadonlySet<string>;
  /** Whether a resource of the cluster is of a kind that has no tags. */
  refusesTags?(entry: ResourceReport): boolean;
  /** The keys of each cluster, where a run can take several. Each cluster's data waits only for its own machines. */
  plans?: readonly ReadonlySet<string>[];
  /** What a run without faults exits with, if there is no suspected data. */
  exitCode: 0 | 3;
  /** In place of `exitCode`, where more than one can be right. */
  exitCodes?: number[];
  /** The destroy is refused as a whole, so a run without faults writes nothing, even to what is `open`. */
  refused?: boolean;
  /** Called just before the cloud gets each write. Says what is wrong with sending it now, if anything. */
  checkOrder(write: Exchange): string | undefined;
  /** Makes every token or session that was handed out invalid. */
  expireTokens(): void;
  /** Makes one more marked resource, as a dying cluster's controller might, and adds its key to `goes`. */
  recreate?(): void;
  /** Starts a new cluster under the same id: one marked machine, made now. Gives the machine's key. */
  startAgain(): string;
  /** What other people can do to the cluster's resources. */
  changer: Changer;
  /** Whether the cloud now refuses to delete it, for a reason that no listing gives. */
  isPinned?(entry: ResourceReport): boolean;
  /** The snapshot's key for an entry of a report. By default its id; an entry that fits no key is not compared. */
  keyOf?(entry: ResourceReport): string | undefined;
  /** Whether a cache could answer this read with its earlier reply. By default every GET. */
  canBeStale?(read: Exchange): boolean;
  /** Writes that the cloud may refuse in a run without faults, as it must to show a quirk. By default none. */
  refusals?: number;
}

import type { Gap, Settings } from '../../plugin/index.ts';
import type { SavedAnswer } from '../ask/answer.ts';
import type { KeepRule } from '../keep.ts';
import type { Outcome, ResourceReport, TargetReport } from '../report/describe.ts';

/** How a target was reached. It holds no secret: credentials come from the environment again. */
export interface SavedConnection {
  settings: Settings;
  skip: string[];
  /** The config's, as they were then. */
  marks?: string[];
  rate?: Readonly<Record<string, number>>;
  concurrency?: Readonly<Record<string, number>>;
  /** The path of metadata.json, which may hold a password, and so is read again. */
  metadataFile?: string;
  /** The paths given with `--kubeconfig`. Each file is read again. */
  kubeconfigs?: string[];
}

/** A resource that a person named with `--include`. */
export interface Inclusion {
  key: string;
  /** The other clusters that owned it then. */
  owners: string[];
}

/** Version 1 of the stored format. Every later release has to read it. */
export interface SavedPlan {
  schemaVersion: 1;
  type: 'saved-plan';
  createdAt: string;
  cluster: string;
  tags?: string[];
  target: TargetReport;
  connection: SavedConnection;
  aliases: string[];
  include: Inclusion[];
  keep: KeepRule[];
  keepData: boolean;
  deleteRetained?: boolean;
  /** What the cluster's own Kubernetes API said, if it was asked. */
  answer?: SavedAnswer;
  outcome: Outcome;
  gaps: Gap[];
  /** Those whose state is `planned` are the approved list. */
  resources: ResourceReport[];
}

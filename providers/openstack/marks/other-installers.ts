// kOps, Gardener and Kubermatic. We do not tear their clusters down, so their marks prove nothing, but show what runs.
import type { Claim } from 'cloudreap/plugin';
import type { BaseRecord } from '../client/records.ts';
import { labelsOn } from './facts.ts';

const LABELS: readonly [installer: string, pattern: RegExp][] = [
  ['kOps', /^KubernetesCluster=(.+)$/s],
  ['Gardener', /^kubernetes\.io-cluster-([^=]+)(?:=1)?$/],
  ['Kubermatic', /^kubernetes-cluster=(.+)$/s],
];
const KUBERMATIC_NAME = /^kubernetes-(.+)$/s;

function hintsOn(record: BaseRecord): Claim[] {
  const hints: Claim[] = [];
  for (const label of labelsOn(record)) {
    for (const [installer, pattern] of LABELS) {
      const cluster = pattern.exec(label)?.[1];
      if (cluster !== undefined) hints.push({ cluster, strength: 'hint', evidence: `${installer} marked it ${label}` });
    }
  }
  return hints;
}

export function otherInstallersMachine(record: BaseRecord): Claim[] {
  return hintsOn(record).map((hint) => ({ ...hint, probable: true }));
}

/** kOps shortens a long tag and anybody may choose such a name, so these show no cluster by themselves. */
export function otherInstallersHints(record: BaseRecord): Claim[] {
  const cluster = KUBERMATIC_NAME.exec(record.name ?? '')?.[1];
  const byName: Claim[] = cluster
    ? [{ cluster, strength: 'hint', evidence: 'it has the name that Kubermatic gives' }]
    : [];
  return [...hintsOn(record), ...byName].map((hint) => ({ ...hint, onlyIfKnown: true }));
}

import { type Claim, claimsByName, type NameKind } from 'cloudreap/plugin';
import type { BaseRecord } from '../client/records.ts';
import { INSTALLER_DESCRIPTION } from './claims.ts';

/** What follows `<id>-` in the name of one of OpenShift's machines. */
const MACHINE = /^(bootstrap|master-(\w{5}-)?\d+|worker-.+)$/;

export function namesLike({ name }: BaseRecord, rest: RegExp, nameKind: NameKind = 'id'): Claim[] {
  return claimsByName(name ?? '', (text) => rest.test(text)).map((claim) => ({ nameKind, ...claim }));
}

/** The installer's names are ones that a person might choose too, so they count only with its description. */
export function installerNames(record: BaseRecord, rest: RegExp): Claim[] {
  if (record.description !== INSTALLER_DESCRIPTION) return [];
  const evidence = `name ${record.name} with the installer's description`;
  return namesLike(record, rest).map((claim) => ({ ...claim, evidence, onlyIfKnown: false }));
}

export function machineNames(machine: string, evidence: string): Claim[] {
  return namesLike({ id: '', name: machine }, MACHINE).map((claim) => ({ ...claim, evidence }));
}

export const CLUSTER_API_NETWORK = /^k8s-clusterapi-cluster-(.+)$/;

export function clusterApiNames({ name }: BaseRecord, pattern: RegExp, unique = false): Claim[] {
  const cluster = pattern.exec(name ?? '')?.[1];
  return cluster === undefined
    ? []
    : [{ cluster, strength: 'name', evidence: `name ${name}`, nameKind: 'namespaced', unique }];
}

export function isControlPlane(name: string | null | undefined): boolean {
  return /-(master|control-plane|bootstrap)(-|$)/.test(name ?? '');
}

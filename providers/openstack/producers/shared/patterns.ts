// The building blocks with which a producer's file turns its tags, metadata and names into claims.
import { type Claim, claimsByName, copyWith, type NameKind } from 'cloudreap/plugin';
import type { BaseRecord } from '../../client/records.ts';
import type { Hint } from '../producer.ts';

export function claimOwnership(cluster: string | undefined, evidence: string, nameKind: NameKind = 'id'): Claim[] {
  return cluster === undefined ? [] : [{ cluster, strength: 'mark', evidence, nameKind }];
}

/**
 * For a resource that belongs to the user or is seen from several projects. The claim counts only for a cluster that
 * the command names or that has other resources here, so such a resource never makes a dead cluster appear.
 */
export function claimIfKnown(cluster: string | undefined, evidence: string): Claim[] {
  return cluster ? [{ cluster, strength: 'name', evidence, nameKind: 'controller', onlyIfKnown: true }] : [];
}

/** The first group of `pattern` is the cluster. */
export function matchDescription(description: string, pattern: RegExp, nameKind?: NameKind): Claim[] {
  const cluster = pattern.exec(description)?.[1];
  return cluster === undefined ? [] : claimOwnership(cluster, `description "${description}"`, nameKind);
}

/** For a description that is a list of tags, joined by commas. The first group of `tag` is the cluster's id. */
export function matchTagsInDescription(description: string, tag: RegExp): Claim[] {
  if (/\s/.test(description)) return [];
  return description.split(',').flatMap((part) => claimOwnership(tag.exec(part)?.[1], `description "${description}"`));
}

export function matchMetadata({ metadata }: BaseRecord, key: string, nameKind?: NameKind): Claim[] {
  const value = metadata?.[key];
  return typeof value === 'string' ? claimOwnership(value, `metadata ${key}=${value}`, nameKind) : [];
}

/** Returns one claim for each way to read the name as `<cluster>-<rest>`. */
export function matchName({ name }: Pick<BaseRecord, 'name'>, rest: RegExp, nameKind: NameKind = 'id'): Claim[] {
  return claimsByName(name ?? '', (text) => rest.test(text)).map((claim) => copyWith(claim, { nameKind }));
}

/** The first group of `pattern` is the cluster. `tool` names the producer in the evidence. */
export function matchLabels(labels: readonly string[], pattern: RegExp, tool: string): Hint[] {
  return labels.flatMap((label) => {
    const cluster = pattern.exec(label)?.[1];
    return cluster === undefined ? [] : { cluster, evidence: `it has ${tool}'s tag or metadata ${label}` };
  });
}

export function hasTagKey({ tags }: BaseRecord, key: string): boolean {
  return tags?.some((tag) => tag.startsWith(`${key}=`)) ?? false;
}

/** Lists the text before each dash in a name, shortest first. */
export function listPrefixes(name: string): string[] {
  return [...name.matchAll(/-/g)].map(({ index }) => name.slice(0, index));
}

/** Lists a record's name, description and tags. */
export function listTexts({ name, description, tags }: BaseRecord): string[] {
  return [name ?? '', description ?? '', ...(tags ?? [])];
}

import { type Claim, claimsByName, looksGenerated } from 'cloudreap/plugin';
import type { Entity, Machine } from '../client/inventory.ts';
import { CATEGORY_PREFIX, type Tag } from '../client/tags.ts';

export const POLICY_PREFIX = 'openshift-storage-policy-';

/** What Kubernetes adds to a generated name. It has no vowels, so no word such as `clone` fits. */
const RANDOM = '[bcdfghjklmnpqrstvwxz2456789]{5}';
/** Beside a machine set's number the shape says enough, so any five characters fit, but not what people call a copy. */
const NUMBERED = '(?!clone|copy|old|new|bak|back|save|snap|spare|test|debug|temp|tmp|orig|keep)[a-z0-9]{5}';
const MACHINE_SHAPES = [
  'bootstrap',
  '(master|arbiter|worker)-\\d+',
  `master-${NUMBERED}-\\d+`,
  `(worker|infra)-\\d+-${NUMBERED}`,
  `(worker|infra)-${RANDOM}`,
];
const MACHINE = new RegExp(`^(${MACHINE_SHAPES.join('|')})$`);
const TEMPLATE = /^rhcos(-.+)?$/;

/** Only the tag `<id>` in the category `openshift-<id>` names a cluster. */
export function clusterOf({ name, category }: Tag): string | undefined {
  return category.name === CATEGORY_PREFIX + name ? name : undefined;
}

export function tagClaims(tags: readonly Tag[]): Claim[] {
  return tags.filter(clusterOf).map(({ name, category }) => idClaim(name, 'mark', `tag ${name} in ${category.name}`));
}

export function idClaim(cluster: string, strength: Claim['strength'], evidence: string): Claim {
  return { cluster, strength, evidence, nameKind: 'id' };
}

function idsByName(name: string, fits: (rest: string) => boolean): Claim[] {
  return claimsByName(name, fits).map((claim) => ({ nameKind: 'id', ...claim }));
}

/** An interrupted import leaves its image as a VM that is off, not yet as a template. */
export function machineNameClaims(name: string, { isTemplate, powerState }: Machine): Claim[] {
  const isImage = isTemplate || powerState === 'poweredOff';
  return idsByName(name, (rest) => (isImage && TEMPLATE.test(rest)) || (!isTemplate && MACHINE.test(rest)));
}

/** `<id>-<failure domain>` fits any name with a dash, so it counts only for a known id, and never shows a new cluster. */
export function zoneNameClaims(name: string): Claim[] {
  const claims = idsByName(name, (rest) => rest !== '');
  // The longer id wins even when nothing else is left of its cluster.
  const generated = claims.findLastIndex(({ cluster }) => looksGenerated(cluster));
  return claims.slice(Math.max(0, generated)).map((claim) => ({ ...claim, onlyIfKnown: true }));
}

/** A tag counts both as `category=name` and as `name`, so that either may be the keep mark. */
export function labelsFor({ attributes }: Entity, tags: readonly Tag[]): string[] {
  return [...attributes, ...tags.flatMap(({ name, category }) => [`${category.name}=${name}`, name])];
}

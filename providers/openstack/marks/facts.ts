import {
  type Claim,
  type FreshFacts,
  KEEP_KEY,
  labelsOf,
  type Link,
  type Resource,
  resourceKey,
} from 'cloudreap/plugin';
import type { BaseRecord, Scope } from '../client/records.ts';
import { findProducer, findTagHazard } from './producers.ts';

const OTHER_KEEP_TAGS = ['shiftstack-prune=keep', 'janitor.capi.azimuth-cloud.com/keep=true'];
/** Velero's copies are recognised by their description, because it puts no metadata on a Manila share's snapshot. */
const VELERO_DESCRIPTION = /^Velero (snapshot|volume clone|volume backup|share clone)$/;

type Facts = Pick<
  Resource,
  | 'key'
  | 'kind'
  | 'id'
  | 'name'
  | 'status'
  | 'createdAt'
  | 'changedAt'
  | 'labels'
  | 'keepMark'
  | 'producer'
  | 'tagHazard'
>;

export function listLabels({ tags, metadata }: BaseRecord): string[] {
  return [...(tags ?? []), ...labelsOf(metadata)];
}

/** Some kinds have neither tags nor metadata. A keep tag that is a word of the description then counts as a tag. */
export function withKeepTagsFromDescription<Item extends BaseRecord>(record: Item): Item {
  const isKeepTag = (word: string): boolean =>
    word.toLowerCase().split('=')[0] === KEEP_KEY || OTHER_KEEP_TAGS.includes(word.toLowerCase());
  return { ...record, tags: (record.description ?? '').split(/[^\w./=-]+|\.(?!\w)/).filter(isKeepTag) };
}

function findOtherKeepTag({ description }: BaseRecord, labels: readonly string[]): string | undefined {
  if (VELERO_DESCRIPTION.test(description ?? '')) return `the description "${description}"`;
  return labels.find((label) => OTHER_KEEP_TAGS.includes(label.toLowerCase()));
}

/** Cinder, Octavia and Manila write UTC times without a time zone. */
export function parseTime(text: string | null | undefined): string | undefined {
  const ms = text ? Date.parse(/(Z|[+-]\d\d:?\d\d)$/.test(text) ? text : `${text}Z`) : Number.NaN;
  return Number.isNaN(ms) ? undefined : new Date(ms).toISOString();
}

/** Reads the facts that every kind has in the same fields. */
export function readCommonFacts(kind: string, record: BaseRecord): Facts {
  const labels = listLabels(record);
  return {
    key: resourceKey(kind, record.id),
    kind,
    id: record.id,
    name: record.name ?? '',
    status: record.status ?? undefined,
    createdAt: parseTime(record.created_at),
    changedAt: parseTime(record.updated_at),
    labels,
    keepMark: findOtherKeepTag(record, labels),
    producer: findProducer(kind, record)?.name,
    tagHazard: findTagHazard(kind as Scope, record),
  };
}

/** Builds the facts of an attachment, such as a route or a tag, that is part of the resource with the key `host`. */
export function buildAttachmentFacts(
  kind: string,
  id: string,
  name: string,
  host: string,
): Facts & Pick<Resource, 'host' | 'claims'> {
  return { key: resourceKey(kind, id), kind, id, name, host, claims: [] };
}

/** Reads the facts that the core needs to check a re-read record. */
export function readFreshFacts(
  kind: string,
  record: BaseRecord,
  claims: Claim[],
  links: Link[] = [],
): FreshFacts<never> {
  const { key, name, labels, keepMark } = readCommonFacts(kind, record);
  return { key, name, labels, keepMark, claims, links };
}

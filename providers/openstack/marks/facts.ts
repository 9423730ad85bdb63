import { type Claim, type FreshFacts, labelsOf, type Link, type Resource, resourceKey } from 'cloudreap/plugin';
import type { BaseRecord, Scope } from '../client/records.ts';
import { findProducer, findTagHazard } from './producers.ts';

const OTHER_KEEP_MARKS = ['shiftstack-prune=keep', 'janitor.capi.azimuth-cloud.com/keep=true'];
/** Velero puts no metadata on a share's snapshot. */
const VELEROS_COPY = /^Velero (snapshot|volume clone|volume backup|share clone)$/;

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

export function labelsOn({ tags, metadata }: BaseRecord): string[] {
  return [...(tags ?? []), ...labelsOf(metadata)];
}

function otherKeepMark({ description }: BaseRecord, labels: readonly string[]): string | undefined {
  if (VELEROS_COPY.test(description ?? '')) return `the description "${description}"`;
  return labels.find((label) => OTHER_KEEP_MARKS.includes(label.toLowerCase()));
}

/** Cinder, Octavia and Manila write UTC without saying so. */
export function timeOf(text: string | null | undefined): string | undefined {
  const ms = text ? Date.parse(/(Z|[+-]\d\d:?\d\d)$/.test(text) ? text : `${text}Z`) : Number.NaN;
  return Number.isNaN(ms) ? undefined : new Date(ms).toISOString();
}

/** What every kind reads in the same way. */
export function factsOf(kind: string, record: BaseRecord): Facts {
  const labels = labelsOn(record);
  return {
    key: resourceKey(kind, record.id),
    kind,
    id: record.id,
    name: record.name ?? '',
    status: record.status ?? undefined,
    createdAt: timeOf(record.created_at),
    changedAt: timeOf(record.updated_at),
    labels,
    keepMark: otherKeepMark(record, labels),
    producer: findProducer(kind, record)?.name,
    tagHazard: findTagHazard(kind as Scope, record),
  };
}

/** An entry in another resource. */
export function tieFacts(
  kind: string,
  id: string,
  name: string,
  host: string,
): Facts & Pick<Resource, 'host' | 'claims'> {
  return { key: resourceKey(kind, id), kind, id, name, host, claims: [] };
}

/** What the core needs to judge a record that was read again. */
export function freshFacts(kind: string, record: BaseRecord, claims: Claim[], links: Link[] = []): FreshFacts<never> {
  const { key, name, labels, keepMark } = factsOf(kind, record);
  return { key, name, labels, keepMark, claims, links };
}

// Asks the producers which of them created a resource, and what else they know about it.
import { groupBy } from 'cloudreap/plugin';
import type { ArmRecord } from '../client/records.ts';
import type { Facts } from '../facts.ts';
import { producers } from '../producers/index.ts';
import type { Subject } from '../producers/producer.ts';

const DESCRIBERS = groupBy(
  producers.flatMap(({ describe = {} }) => Object.entries(describe)),
  ([kind]) => kind,
);

export function toSubject(record: ArmRecord, kind: string, owners: readonly string[]): Subject {
  const tags = new Map<string, string>();
  for (const [key, value] of Object.entries(record.tags)) tags.set(key.toLowerCase(), value);
  return { record, kind, tags, owners };
}

export function findProducer(subject: Subject): string | undefined {
  return producers.find((producer) => producer.hasMade?.(subject))?.name;
}

/**
 * Lets the producers override the facts that the resource's kind has read from its body. It changes `facts` in place.
 */
export function addProducersFacts(subject: Subject, facts: Facts): void {
  for (const [, describe] of [...(DESCRIBERS.get(subject.kind) ?? []), ...(DESCRIBERS.get('*') ?? [])]) {
    const more = describe(subject, facts);
    if (more) Object.assign(facts, more, { traits: { ...facts.traits, ...more.traits } });
  }
}
